"""Labelling and unlabelling samples beside the table. Edits go to a copy of the label column."""

import re
from itertools import count
from typing import Any

import dash_ag_grid as dag
import numpy as np
from dash import Dash, Input, Output, dcc, html, no_update

from core.analysis.columns import drawn_columns, sample_columns
from core.analysis.record import Record
from core.common.errors import InputError
from core.common.wording import counted
from core.samples.labels import Classes, encode_labels
from dashboard.services import Services
from dashboard.storage.changes import with_columns, written
from dashboard.ui import state
from dashboard.ui.edits import serve_edit
from dashboard.ui.state import Props
from dashboard.ui.undo import save
from dashboard.ui.widgets import button

_EDITED = re.compile(r" \(edited( \d+)?\)$")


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
        cells = zip(analysis.samples.tolist(), analysis.names, _texts(classes), strict=True)
        rows = [{"row": str(row), "sample": name, "label": label} for row, name, label in cells]
        return rows, [html.Option(value=name) for name in classes.names]

    @serve_edit(app, services, "labels")
    def edit(scope: dict[str, Any], rows: list[int], label: str | None) -> Props:
        if not rows or label == "":
            raise InputError("Type or choose a class first." if rows else "Tick samples first.")
        source = target = scope["label"]

        def change(record: Record) -> dict[str, Any]:
            nonlocal target
            target = edited_column(record, source)
            return relabel(record, source, target, rows, label)

        what = f"{'labelling' if label else 'unlabelling'} {counted(len(rows), 'sample')}"
        offer = save(services, scope, what, change)
        if target == source:
            return offer
        said = f"Your edits are kept in the column “{target}”. The original is unchanged."
        return offer | state.label_props(target) | state.toast_props(said)

    state.remember(app, "genes-side")


def edited_column(record: Record, source: str | None) -> str:
    """`source` if it is already a copy; else a new name, so that no earlier edit is overwritten."""
    if source and _EDITED.search(source):
        return source
    names = (f"{source or 'Labels'} (edited{f' {n}' if n > 1 else ''})" for n in count(1))
    return next(name for name in names if name not in record.study.obs)


def relabel(
    record: Record, source: str | None, target: str, rows: list[int], label: str | None
) -> dict[str, Any]:
    """The change that gives the samples at `rows` a label, in `target`, a copy of `source`."""
    if source in drawn_columns(record) and source not in record.derived:
        raise InputError("These labels are groups. Change them in Explore, or pick another column.")
    classes = encode_labels(sample_columns(record).get(source or ""), record.study.n_obs)
    values = written(target, _texts(classes), dict.fromkeys(rows, label or ""))
    copied = {target: record.derived[source]} if source in record.derived else {}
    return with_columns(record, {target: values}) | {"derived": record.derived | copied}


def _texts(classes: Classes) -> list[str]:
    return np.array([*classes.names, ""])[classes.codes].tolist()
