"""Each sample's subtype and confidence, least sure first."""

from typing import Any

import dash_ag_grid as dag
import pandas as pd
from dash import Dash, Input, Output, html, no_update

from core.analysis.partition import UNASSIGNED
from core.common.wording import counted
from dashboard.services import Services
from dashboard.ui import state
from dashboard.ui.downloads import serve_table, table_buttons
from dashboard.ui.widgets import card

MOST_ROWS = 5000
CONFIDENCE = "How sure the search is that the sample is on the right side of every split above it."


def layout() -> Any:
    columns = [
        {"field": "sample", "headerName": "Sample", "filter": True},
        {"field": "subtype", "headerName": "Subtype", "filter": True},
        {
            "field": "confidence",
            "headerName": "Confidence",
            "headerTooltip": CONFIDENCE,
            "cellDataType": "number",
            "valueFormatter": {
                "function": "params.value == null ? '' : d3.format('.0%')(params.value)"
            },
        },
        {"field": "placed_by", "headerName": "Placed by"},
    ]
    grid = dag.AgGrid(
        id="subtypes-grid",
        columnDefs=columns,
        defaultColDef={"flex": 1, "suppressMovable": True, "resizable": False},
        dashGridOptions={"tooltipShowDelay": 200, "enableCellTextSelection": True},
        style={"height": "280px"},
    )
    lead = html.Span(id="subtypes-grid-lead")
    return card("Each sample", grid, lead=lead, tools=table_buttons("subtypes"), wide=True)


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Output("subtypes-grid", "rowData"),
        Output("subtypes-grid-lead", "children"),
        Input("subtypes-ready", "data"),
        prevent_initial_call=True,
    )
    def fill(scope: dict[str, Any] | None) -> tuple[Any, Any]:
        if scope is None:
            return no_update, no_update
        table = services.analysis(scope).subtypes().table.astype({"subtype": object})
        shown = table.sort_values("confidence", kind="stable").head(MOST_ROWS)
        lead = "The least certain come first."
        if len(table) > MOST_ROWS:
            lead = f"The {counted(MOST_ROWS, 'least certain sample')}. The files hold them all."
        return shown.fillna({"subtype": UNASSIGNED}).to_dict("records"), lead

    def whole(scope: dict[str, Any]) -> pd.DataFrame:
        return services.analysis(scope).subtypes().table

    serve_table(app, "subtypes", [state.scope_state()], whole)
