"""The volcano plot beside the table of all genes."""

from typing import Any

import dash_ag_grid as dag
import pandas as pd
from dash import Dash, Input, Output, html, no_update

from core.analysis.analysis import Analysis
from core.analysis.gene_lists import GeneIndex, gene_index
from core.common.hashing import fingerprint
from core.groups.markers import Markers
from dashboard.address import View
from dashboard.figures.volcano import volcano
from dashboard.results.wording import STATISTICS, markers_sentence, shown_statistics, statistic
from dashboard.services import Services
from dashboard.tabs.explore.selection.pages.layout import heading, serve_page
from dashboard.tabs.explore.selection.parts import COMPARISON, Question, states
from dashboard.ui import state
from dashboard.ui.downloads import serve_table, table_buttons
from dashboard.ui.widgets import graph, notes

TITLE = "Markers"


def layout(analysis: Analysis, view: View) -> Any:
    return html.Div(id="markers-page", className="selection-page")


def register(app: Dash, services: Services) -> None:
    def table(*values: Any) -> pd.DataFrame:
        question = Question.of(services, *values)
        return question.download(question.analysis.marker_table(question.side, question.other))

    serve_page(app, services, "markers-page", _content)
    serve_table(app, "markers", states(*COMPARISON), table)

    @app.callback(
        Output("markers-grid", "getRowsResponse"),
        Input("markers-grid", "getRowsRequest"),
        *states(*COMPARISON),
        prevent_initial_call=True,
    )
    def rows(request: dict[str, Any] | None, *values: Any) -> Any:
        if not request:
            return no_update
        return _rows(table(*values), gene_index(Question.of(services, *values).analysis), request)

    @app.callback(
        Input("markers-grid", "cellClicked"), state.scope_state(), prevent_initial_call=True
    )
    def colour(cell: dict[str, Any] | None, scope: dict[str, Any]) -> None:
        if cell and cell["colId"] == "name":
            analysis, row = services.analysis(scope), int(cell["rowId"])
            state.apply(state.gene_colour_props(analysis, row))
            state.toast(f"The plot is now coloured by {analysis.genes['name'].iloc[row]}.")


def _markers(question: Question) -> Markers:
    return question.analysis.markers(question.side, question.other)


def _content(question: Question) -> list[Any]:
    found, genes = _markers(question), question.analysis.genes
    # A new key makes a new grid, which asks for its rows afresh.
    key = fingerprint(found.table["effect"].to_numpy())
    grid = html.Div(_grid(found, bool((genes["description"] != "").any())), key=key)
    plot = graph("volcano", "100%", volcano(found, genes["name"]))
    sentence = markers_sentence(found, question.names)
    top = heading(TITLE, question, sentence, table_buttons("markers"))
    return [top, html.Div([plot, grid], className="selection-pair"), notes(found.notes)]


def _grid(found: Markers, described: bool) -> dag.AgGrid:
    search = {"filterOptions": ["contains"], "maxNumConditions": 1, "debounceMs": 200}
    gene = {
        "field": "name",
        "headerName": "Gene",
        "headerTooltip": "Search names and descriptions. Click a gene to colour the plot by it.",
        "flex": 1,
        "minWidth": 112,
        "cellClass": "selection-gene",
        "tooltipField": "name",
        "filter": "agTextColumnFilter",
        "filterParams": search | {"filterPlaceholder": "Search"},
        "floatingFilter": True,
        "floatingFilterComponentParams": {"filterPlaceholder": "Search"},
        "suppressFloatingFilterButton": True,
        "suppressHeaderFilterButton": True,
    }
    columns: list[dict[str, Any]] = [{"field": "rank", "headerName": "#", "width": 56}, gene]
    if described:
        columns.append({"field": "description", "tooltipField": "description", "flex": 2})
    for name in shown_statistics(found):
        title, _, definition = STATISTICS[name]
        column = {"field": name, "headerName": title, "headerTooltip": definition}
        columns.append(
            column
            | {
                "width": 76 if name == "fdr" else max(64, 11 * len(title)),
                "type": "rightAligned",
                "sortingOrder": ["desc", "asc", None],
            }
        )
    return dag.AgGrid(
        id="markers-grid",
        rowModelType="infinite",
        columnDefs=columns,
        getRowId="params.data.row",
        defaultColDef={"suppressMovable": True, "resizable": False},
        dashGridOptions={"tooltipShowDelay": 200, "maxConcurrentDatasourceRequests": 1},
        style={"height": "100%"},
    )


def _rows(table: pd.DataFrame, index: GeneIndex, request: dict[str, Any]) -> dict[str, Any]:
    table = table[table["effect"].notna()]
    if wanted := (request.get("filterModel") or {}).get("name", {}).get("filter"):
        table = table[index.mentioning(wanted)[table.index]]
    for order in request.get("sortModel") or []:
        table = table.sort_values(order["colId"], ascending=order["sort"] == "asc", kind="stable")
    block = table.iloc[request["startRow"] : request["endRow"]]
    rows = block[["rank", "name", "description"]].assign(row=block.index.astype(str))
    genes = block.to_dict("records")
    for name in STATISTICS.keys() & set(block):
        rows[name] = [statistic(gene, name) for gene in genes]
    return {"rowData": rows.to_dict("records"), "rowCount": len(table)}
