"""Labelling and unlabelling samples beside the table."""

from typing import Any

import dash_ag_grid as dag
from dash import Dash, Input, Output, dcc, html, no_update

from core.common.errors import InputError
from dashboard.services import Services
from dashboard.ui import state
from dashboard.ui.edits import serve_edit
from dashboard.ui.labels import label_texts, save_labels
from dashboard.ui.state import Props
from dashboard.ui.widgets import button


def layout() -> html.Div:
    text = {"filter": "agTextColumnFilter", "flex": 1, "minWidth": 70, "cellDataType": False}
    selection = {"mode": "multiRow", "enableClickSelection": True, "selectAll": "filtered"}
    samples = dag.AgGrid(
        id="genes-samples",
        columnDefs=[{"field": "sample"} | text, {"field": "label"} | text],
        getRowId="params.data.row",
        dashGridOptions={
            "rowSelection": selection | {"enableSelectionWithoutKeys": True},
            "selectionColumnDef": {"width": 34},
            "rowHeight": 26,
            "headerHeight": 26,
            "suppressMovableColumns": True,
        },
        style={"height": "100%"},
    )
    named: dict[str, Any] = {"aria-label": "Class"}
    entry = dcc.Input(
        id="genes-class", list="genes-classes", placeholder="Class", autoComplete="off"
    )
    actions = [
        html.Label(entry, **named),
        button("Label", "genes-label", data_action="labelTicked", data_once=""),
        button("Unlabel", "genes-unlabel", data_action="unlabelTicked", data_once=""),
    ]
    parts = [
        html.P(
            "Tick samples, then give them a class or remove it. The genes are ranked again.",
            className="lead",
        ),
        html.Div(samples, id="genes-sample-list"),
        html.Div(actions, className="row"),
        html.Datalist(id="genes-classes"),
    ]
    return html.Div(parts, id="genes-labelling")


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Output("genes-samples", "rowData"),
        Output("genes-classes", "children"),
        state.shared("genes"),
        Input("genes-side", "value"),
    )
    def list_samples(scope: dict[str, Any], side: str) -> Any:
        if side != "labels":
            return no_update
        analysis = services.analysis(scope)
        classes = analysis.classes
        cells = zip(analysis.samples.tolist(), analysis.names, label_texts(classes), strict=True)
        rows = [{"row": str(row), "sample": name, "label": label} for row, name, label in cells]
        return rows, [html.Option(value=name) for name in classes.names]

    @serve_edit(app, services, "labels")
    def edit(scope: dict[str, Any], rows: list[int], label: str | None) -> Props:
        if not rows or label == "":
            raise InputError("Type or choose a class first." if rows else "Tick samples first.")
        return save_labels(services, scope, rows, label)

    state.remember(app, "genes-side")
