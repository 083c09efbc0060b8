"""Every gene's result, in a grid that asks for a block of rows at a time."""

from typing import Any

import dash_ag_grid as dag
import flask
import numpy as np
import pandas as pd
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html

from core.analysis.analysis import Analysis
from core.analysis.differences import Differences
from core.analysis.gene_lists import gene_index
from dashboard.address import View
from dashboard.results import differences as results
from dashboard.services import Services
from dashboard.tabs.genes.answers import BLOCK_ROWS
from dashboard.tabs.genes.differences.asking import answered, limits_of
from dashboard.tabs.genes.query import in_order
from dashboard.tabs.genes.table import GRID_OPTIONS
from dashboard.ui.downloads import serve_table, table_buttons
from dashboard.ui.state import remember
from dashboard.ui.widgets import card, segmented

SHOWN = {"all": "All genes", "passing": "Coloured genes"}
_NARROWING = [f"differences-{name}" for name in ("fdr", "fold", "shown", "search")]
_CLASSES = {"highest": "Highest in", "lowest": "Lowest in"}


def layout(view: View) -> html.Section:
    named: dict[str, Any] = {"aria-label": "Search genes"}
    typed = view.get("differences-search", "")
    search = dcc.Input(typed, "search", id="differences-search", placeholder="Search genes")
    grid = dag.AgGrid(
        id="differences-grid",
        rowModelType="infinite",
        columnDefs=[],
        dashGridOptions=GRID_OPTIONS,
        style={"height": "100%"},
    )
    footer = [
        segmented("differences-shown", SHOWN, view.get("differences-shown", "all", SHOWN)),
        html.Span(id="differences-count", role="status"),
        html.Div(["Save these rows:", table_buttons("differences")], className="tools"),
    ]
    return card(
        "Gene by gene",
        html.Div(grid, id="differences-table"),
        html.Div(footer, id="differences-footer"),
        dcc.Store("differences-listed"),
        tools=html.Label(search, **named),
    )


def register(app: Dash, services: Services) -> None:
    @app.server.post("/genes/differences")
    def difference_rows() -> Any:
        request = flask.request.get_json()
        analysis, found = answered(services, request["question"])
        table = analysis.genes.join(found.table)
        kept = _kept(analysis, found, *(request["narrowing"][id] for id in _NARROWING))
        order = in_order(table, kept, request["sort"])
        block = order[request["start"] : request["start"] + BLOCK_ROWS]
        texts = _rows(analysis, found, table.iloc[block])
        return {"rows": texts, "count": len(order), "columns": _columns(table, found)}

    app.clientside_callback(
        ClientsideFunction("differences", "list"),
        Output("differences-listed", "data"),
        Input("differences-asked", "data"),
        *(Input(id, "value") for id in _NARROWING),
        prevent_initial_call=True,
    )

    def saved(question: dict[str, Any], *narrowing: Any) -> pd.DataFrame:
        analysis, found = answered(services, question)
        table = results.saved_table(analysis, found)
        return table[_kept(analysis, found, *narrowing)[table.index]]

    states = [State("differences-asked", "data"), *(State(id, "value") for id in _NARROWING)]
    serve_table(app, "differences", states, saved)
    remember(app, *_NARROWING[2:])


def _kept(
    analysis: Analysis, found: Differences, fdr: float, fold: float, shown: str, search: str | None
) -> np.ndarray:
    kept = results.passing(found, limits_of(fdr, fold)) | (shown == "all")
    return kept & gene_index(analysis).mentioning(search) if search and search.strip() else kept


def _rows(analysis: Analysis, found: Differences, block: pd.DataFrame) -> list[dict[str, Any]]:
    statistics, untested = results.statistics(found), {found.change: "not tested"}
    words = block.columns.intersection(["id", "name", "description", *_CLASSES])

    def cells(gene: dict[str, Any], position: int) -> dict[str, Any]:
        numbers = {name: results.number_text(gene[name], it) for name, it in statistics.items()}
        texts = {name: "" if pd.isna(gene[name]) else gene[name] for name in words}
        return (untested if np.isnan(gene["rank"]) else numbers) | texts | {"gene": position}

    return [*map(cells, block.to_dict("records"), analysis.prepared.genes[block.index].tolist())]


def _columns(table: pd.DataFrame, found: Differences) -> list[dict[str, Any]]:
    both = "params.value + (params.data.id == params.value ? '' : ' · ' + params.data.id)"
    name = {"field": "name", "headerName": "Gene", "pinned": "left", "cellClass": "genes-name"}
    described = bool(table["description"].any())
    numbers = [
        {"field": field, "headerName": about.title, "headerTooltip": about.definition}
        | {"type": "rightAligned", "width": 58 if field in ("t", "f", "mean") else 80}
        for field, about in results.statistics(found).items()
    ]
    words = [
        {"field": field, "headerName": title, "tooltipField": field, "flex": 1, "minWidth": 90}
        for field, title in (_CLASSES | {"description": "Description"}).items()
        if field in table and (described or field != "description")
    ]
    tooltip = {"tooltipValueGetter": {"function": f"params.data ? {both} : ''"}}
    return [name | tooltip | {"width": 110 if described else 200}, *numbers, *words]
