"""The live table. Its rows come from a route, so that it repaints while a slider is dragged."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

import dash_ag_grid as dag
import flask
import numpy as np
import pandas as pd
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html

from core.errors import InputError
from core.ranking import RANKINGS
from core.wording import counted, listed
from dashboard.analysis import Analysis
from dashboard.export.downloads import serve_table, table_buttons
from dashboard.genes import grid, ranked
from dashboard.genes.choice import CONTROLS, Choice
from dashboard.genes.query import GeneIndex, Query, in_order, narrowed
from dashboard.jobs.job import Progress
from dashboard.page import shared
from dashboard.services import Services
from dashboard.view import View
from dashboard.widgets import button, card

T = TypeVar("T")

BLOCK_ROWS = 60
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
    "suppressFieldDotNotation": True,
    "suppressMovableColumns": True,
    "suppressNoRowsOverlay": True,
    "suppressOverlays": ["noMatchingRows"],
}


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
        html.Span(id="genes-count", role="status"),
        html.Span("Scroll sideways for more. Each heading sorts and filters.", id="genes-more"),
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
        return _answer(services, flask.request.get_json())

    app.clientside_callback(
        ClientsideFunction("genes", "update"),
        Output("genes-asked", "data"),
        shared("genes"),
        *(Input(id, "data" if id == "genes-draw" else "value") for id in CONTROLS),
        Input("genes-search", "value"),
        Input("genes-pasted", "value"),
        State("page", "data"),
    )

    def export(question: dict[str, Any], query: dict[str, Any] | None = None) -> pd.DataFrame:
        analysis, choice = asked(services, question)
        table = _complete_table(analysis, choice)
        return table.iloc[_matching(analysis, table, Query(**query or {}))[0]]

    current = State("genes-asked", "data")
    serve_table(app, "genes", [current], export)
    serve_table(app, "genes-found", [current, State("genes-query", "data")], export)


def asked(services: Services, question: dict[str, Any]) -> tuple[Analysis, Choice]:
    """The analysis and settings in a question from `assets/genes/table.js`."""
    analysis = ranked.on_all_genes(services.analysis(question["scope"]))
    return analysis, Choice.from_view(View(question["view"]))


def pasted_genes(analysis: Analysis, pasted: str) -> tuple[np.ndarray, list[str]]:
    return _from_names(analysis, "pasted genes", lambda: _index(analysis).named(pasted), pasted)


def _answer(services: Services, question: dict[str, Any]) -> dict[str, Any]:
    analysis, choice = asked(services, question)
    rankings, waiting = _rankings(services, question["page"], analysis, choice)
    if choice.method not in rankings:
        return {"busy": f"Ranking {counted(len(analysis.genes), 'gene')}…"}
    stability = _stability(services, question, analysis, choice)
    shares = stability.result if stability.done else np.full(len(analysis.genes), np.nan)
    table = ranked.gene_table(analysis, choice, rankings, shares)
    rows, unmatched = _matching(analysis, table, Query(**question["query"]))
    block = rows[question["start"] : question["start"] + BLOCK_ROWS]
    texts = grid.row_texts(table, block)
    for row, gene in zip(texts, block.tolist(), strict=True):
        row |= {
            "gene": int(analysis.prepared.genes[gene]),
            "top": bool(table["rank"].iat[gene] <= choice.top),
        }
    notes = [f"Not in this study: {listed(unmatched, 12)}."] if unmatched else []
    described = _from_names(
        analysis, "described", lambda: bool(analysis.genes["description"].any())
    )
    return {
        "rows": texts,
        "count": len(rows),
        "total": len(table),
        "columns": grid.column_definitions(table, choice, described),
        "lead": _lead(analysis, choice),
        "notes": [*notes, *table.attrs["notes"], *filter(None, [stability.error])],
        "pending": waiting or not stability.done,
    }


def _rankings(
    services: Services, page: str, analysis: Analysis, choice: Choice
) -> tuple[dict[str, pd.DataFrame], bool]:
    """The rankings that are ready, and whether more are coming. Slow ones come one at a time."""
    ready = {}
    for method in dict.fromkeys([choice.method, *ranked.usable_methods(analysis, choice)]):
        own = replace(choice, method=method)
        if not ranked.is_slow(analysis):
            ready[method] = ranked.ranking(analysis, own)
            continue
        progress = services.jobs.ask(f"{page} rank {method}", ranked.ranking_job(analysis, own))
        if progress.error:
            raise InputError(progress.error)
        if not progress.done:
            return ready, True
        ready[method] = progress.result
    return ready, False


def _stability(
    services: Services, question: dict[str, Any], analysis: Analysis, choice: Choice
) -> Progress:
    """Resampling starts only once the controls are at rest, so that it never slows them."""
    watcher = f"{question['page']} stability"
    labelled = ranked.reads_labels(analysis, choice)
    reason = ranked.resampling_obstacle(analysis, choice) if labelled else None
    possible = labelled and not reason
    if possible and question["settled"]:
        return services.jobs.ask(watcher, ranked.stability_job(analysis, choice), wait=0)
    services.jobs.withdraw(watcher)
    return Progress(0, done=not possible, error=reason)


def _complete_table(analysis: Analysis, choice: Choice) -> pd.DataFrame:
    stability, job = None, ranked.stability_job(analysis, choice)
    with suppress(InputError):
        stability = analysis.cache.read(job.key) if ranked.is_slow(analysis) else job.result()
    return ranked.gene_table(analysis, choice, stability=stability)


def _matching(
    analysis: Analysis, table: pd.DataFrame, query: Query
) -> tuple[np.ndarray, list[str]]:
    kept, unmatched = narrowed(table, query.filters), list[str]()
    if query.search.strip():
        kept &= _index(analysis).mentioning(query.search)
    if query.pasted.strip():
        rows, unmatched = pasted_genes(analysis, query.pasted)
        kept &= np.isin(np.arange(len(table)), rows)
    return in_order(table, kept, query.sort), unmatched


def _index(analysis: Analysis) -> GeneIndex:
    return _from_names(analysis, "gene index", lambda: GeneIndex(analysis.genes))


def _from_names(analysis: Analysis, name: str, compute: Callable[[], T], *settings: Any) -> T:
    """An analysis's key leaves out the genes' names, which a gene table can change."""
    return analysis.held(name, compute, analysis.record.id, analysis.record.revision, *settings)


def _lead(analysis: Analysis, choice: Choice) -> str:
    title, samples = RANKINGS[choice.method].title, len(analysis.samples)
    if not ranked.reads_labels(analysis, choice):
        return (
            f"{title} ranks by the structure of all {counted(samples, 'sample')}, without labels."
        )
    used = int(ranked.revealed(analysis, choice).labelled.sum())
    return (
        f"Genes that tell the classes of “{analysis.label}” apart, from the labels of {used:,} of "
        f"{counted(samples, 'sample')}. Click a gene to see it."
    )
