"""Each sample's class and confidence, with those that need a look first."""

from collections.abc import Callable
from typing import Any

import dash_ag_grid as dag
import numpy as np
import pandas as pd
from dash import ClientsideFunction, Dash, Input, Output, html, no_update

from core.analysis.analysis import Analysis
from core.prediction.within import percent
from dashboard.results.predictions import CONFIDENCE, saved_table
from dashboard.services import Services
from dashboard.ui import state
from dashboard.ui.downloads import serve_table, table_buttons
from dashboard.ui.widgets import card

MOST_ROWS = 5000
_HIDDEN = "For a labelled sample, this is what it looks like when its own label is hidden."


def layout() -> Any:
    columns = [
        {"field": "sample", "headerName": "Sample"},
        {"field": "given", "headerName": "Your label"},
        {"field": "label", "headerName": "Predicted class", "headerTooltip": _HIDDEN},
        {
            "field": "confidence",
            "headerName": "Confidence",
            "headerTooltip": CONFIDENCE,
            "filter": False,
            "cellDataType": "number",
            "valueFormatter": {"function": "params.data.percent"},
        },
        {"field": "runner_up", "headerName": "Second guess"},
        {"field": "remark", "headerName": "Remark"},
    ]
    every = {"flex": 1, "suppressMovable": True, "resizable": False, "cellDataType": False}
    grid = dag.AgGrid(
        id="predictions-grid",
        columnDefs=columns,
        defaultColDef=every | {"filter": "agTextColumnFilter"},
        getRowId="params.data.row",
        dashGridOptions={"tooltipShowDelay": 200, "animateRows": False},
        style={"height": "340px"},
    )
    tools = html.Div(table_buttons("predictions"), id="predictions-saving")
    return card("Each sample", grid, lead=html.Span(id="predictions-lead"), tools=tools, wide=True)


def register(
    app: Dash, services: Services, rows_of: Callable[[Analysis], pd.DataFrame | None]
) -> None:
    @app.callback(
        Output("predictions-grid", "rowData"),
        Output("predictions-lead", "children"),
        Output("predictions-saving", "hidden"),
        Input("predict-ready", "data"),
        prevent_initial_call=True,
    )
    def fill(scope: dict[str, Any] | None) -> Any:
        if scope is None or (rows := rows_of(analysis := services.analysis(scope))) is None:
            return no_update
        predicted = bool(rows["label"].notna().any())
        lead = "Click a row to label its sample."
        if predicted:
            lead = f"Those most in need of a look come first. {lead}"
        if len(rows) > MOST_ROWS:
            lead += f" Only {MOST_ROWS:,} are listed{'; the files hold them all' * predicted}."
        return _records(rows.assign(row=analysis.samples.astype(str))), lead, not predicted

    app.clientside_callback(
        ClientsideFunction("sampleMap", "pickRow"),
        Output("predict-picked", "data", allow_duplicate=True),
        Input("predictions-grid", "cellClicked"),
        prevent_initial_call=True,
    )

    def whole(scope: dict[str, Any]) -> pd.DataFrame:
        return saved_table(services.analysis(scope).predictions())

    serve_table(app, "predictions", [state.scope_state()], whole)


def _records(rows: pd.DataFrame) -> list[dict[Any, Any]]:
    known = rows["given"].notna()
    agrees = rows["given"] == rows["label"]
    rows = rows.iloc[np.lexsort((rows["confidence"], agrees, known, ~rows["doubtful"]))[:MOST_ROWS]]
    remarks = {
        "Its label looks wrong": rows["doubtful"],
        "Like none of the classes": ~rows["familiar"],
        "Label this one next": rows["label_next"].notna(),
    }
    shown = rows.drop(columns=["label_next", "familiar", "doubtful"]).assign(
        sample=rows.index,
        percent=rows["confidence"].map(percent, na_action="ignore"),
        remark=np.select(list(remarks.values()), list(remarks), ""),
    )
    return shown.astype(object).where(shown.notna(), None).to_dict("records")
