"""The live table. Its rows come from a route, so that it repaints while a slider is dragged."""

from functools import partial
from typing import Any

import dash_ag_grid as dag
import flask
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html

from dashboard.address import View
from dashboard.results.settings import RANKING_CONTROLS
from dashboard.services import Services
from dashboard.tabs.genes.answers import BLOCK_ROWS, answer, saved_table
from dashboard.ui.downloads import serve_table, table_buttons
from dashboard.ui.state import shared
from dashboard.ui.widgets import button, card, segmented

GRID_OPTIONS = {
    "cacheBlockSize": BLOCK_ROWS,
    "maxBlocksInCache": 3,
    "blockLoadDebounceMillis": 0,
    "rowBuffer": 2,
    "rowHeight": 26,
    "headerHeight": 26,
    "groupHeaderHeight": 24,
    "tooltipShowDelay": 300,
    "animateRows": False,
    "hidePaddedHeaderRows": True,
    "suppressFieldDotNotation": True,
    "suppressMovableColumns": True,
    "suppressNoRowsOverlay": True,
    "suppressOverlays": ["noMatchingRows"],
}
COLUMNS = {"main": "Main columns", "all": "All columns"}


def layout(view: View) -> html.Section:
    named: dict[str, Any] = {"aria-label": "Search genes"}
    search = dcc.Input(
        view.get("genes-search", ""), "search", id="genes-search", placeholder="Search genes"
    )
    pasted = dcc.Textarea(
        view.get("genes-pasted", ""),
        id="genes-pasted",
        placeholder="Gene names or identifiers, separated by lines, commas or spaces",
    )
    paste = html.Details(
        [html.Summary("Paste a list", className="button"), pasted], id="genes-paste"
    )
    footer = [
        segmented("genes-columns", COLUMNS, view.get("genes-columns", "main", COLUMNS)),
        html.Span(id="genes-count", role="status"),
        button("Show all", kind="quiet", data_action="showAllGenes"),
        html.Div(["Save these rows:", table_buttons("genes-found")], className="tools"),
    ]
    genes = dag.AgGrid(
        id="genes-grid",
        rowModelType="infinite",
        columnDefs=[],
        dashGridOptions=GRID_OPTIONS,
        style={"height": "100%"},
    )
    return card(
        "Ranked genes",
        html.Div([genes, html.Div(id="genes-message", role="status")], id="genes-table"),
        html.Div(footer, id="genes-footer"),
        html.Ul(id="genes-notes", className="notes"),
        dcc.Store("genes-query"),
        lead=html.Span(id="genes-lead"),
        tools=[html.Label(search, **named), paste, table_buttons("genes")],
    )


def register(app: Dash, services: Services) -> None:
    @app.server.post("/genes/rows")
    def rows() -> Any:
        return answer(services, flask.request.get_json())

    app.clientside_callback(
        ClientsideFunction("genes", "update"),
        Output("genes-asked", "data"),
        shared("genes"),
        *(Input(id, "data" if id == "genes-draw" else "value") for id in RANKING_CONTROLS),
        Input("genes-columns", "value"),
        Input("genes-search", "value"),
        Input("genes-pasted", "value"),
        State("page", "data"),
    )

    export = partial(saved_table, services)
    current = State("genes-asked", "data")
    serve_table(app, "genes", [current], export)
    serve_table(app, "genes-found", [current, State("genes-query", "data")], export)
