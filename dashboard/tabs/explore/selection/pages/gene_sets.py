"""Enrichment of the markers in the gene sets kept with the study."""

from typing import Any

import pandas as pd
from dash import Dash, Input, Output, html

from core.analysis.analysis import Analysis
from core.analysis.markers import matched_sets
from core.common.wording import counted
from core.groups.enrichment import Enrichment
from core.groups.markers import FDR_LIMIT
from core.reading import read_gene_sets
from dashboard.address import View
from dashboard.results.wording import STATISTICS, enrichment_sentence, number
from dashboard.services import Services
from dashboard.storage.isolation import isolated
from dashboard.tabs.explore.selection.pages.layout import heading, serve_page
from dashboard.tabs.explore.selection.parts import COMPARISON, Question, states
from dashboard.ui import state
from dashboard.ui.downloads import serve_table, table_buttons
from dashboard.ui.edits import announce, edit_button, serve_edit
from dashboard.ui.undo import save
from dashboard.ui.widgets import message, notes, table, term, upload_zone

TITLE = "Gene sets"
SHOWN = 30
OVERLAP = (
    "How many of the set’s measured genes are among the markers. The p-value is the "
    "hypergeometric chance of at least as many, if the markers were any measured genes."
)
EXPECTED = "How many a random list of as many measured genes would have in it, on average."


def layout(analysis: Analysis, view: View) -> Any:
    zone = upload_zone("gene-sets-upload", html.Span(id="gene-sets-kept"))
    return html.Div(
        [html.Div(id="gene-sets-page", className="selection-page"), zone],
        className="selection-page",
    )


def register(app: Dash, services: Services) -> None:
    def saved(*values: Any) -> pd.DataFrame:
        question = Question.of(services, *values)
        return question.download(_enrichment(question).table)

    serve_page(app, services, "gene-sets-page", _content)
    serve_table(app, "gene-sets", states(*COMPARISON), saved)

    @app.callback(Output("gene-sets-kept", "children"), state.shared("explore"))
    def say_kept(scope: dict[str, Any]) -> Any:
        if kept := len(services.store.load(scope["study"]).gene_sets):
            said = f"This study keeps {counted(kept, 'gene set')}. Drop GMT files to add more. "
            return [said, edit_button("Remove all", "no-gene-sets", kind="link")]
        return "Drop GMT files here, such as MSigDB’s hallmark sets. They stay with this study."

    @serve_edit(app, services, "no-gene-sets")
    def remove(scope: dict[str, Any]) -> state.Props:
        return save(services, scope, "removing the gene sets", lambda _: {"gene_sets": {}})

    @app.callback(Input("gene-sets-upload", "data"), state.scope_state(), prevent_initial_call=True)
    def keep(batch: str, scope: dict[str, Any]) -> None:
        try:
            sets: dict[str, list[str]] = {}
            for path in services.uploads.files(batch):
                sets |= isolated(read_gene_sets, path)
        finally:
            services.uploads.discard(batch)
        # Sets that name none of the genes are refused, so they never replace ones that work.
        matched_sets(services.analysis(scope), sets)
        what = f"adding {counted(len(sets), 'gene set')}"
        offer = save(services, scope, what, lambda now: {"gene_sets": {**now.gene_sets, **sets}})
        announce(services, scope, offer)


def _enrichment(question: Question) -> Enrichment:
    return question.analysis.enrichment(question.side, question.other)


def _content(question: Question) -> list[Any]:
    if not question.analysis.record.gene_sets:
        return [heading(TITLE, question, "Add gene sets to see which pathways the markers are in.")]
    result = _enrichment(question)
    top = heading(TITLE, question, enrichment_sentence(result), table_buttons("gene-sets"))
    if result.table.empty:
        return [top, message("None of the markers is in any of the gene sets.", "empty")]
    titles = ["Gene set", "Direction", term("Markers in it", OVERLAP), term("By chance", EXPECTED)]
    titles += [term("FDR", STATISTICS["fdr"].definition), "Genes"]
    rows = [_row(found) for _, found in result.table.head(SHOWN).iterrows()]
    more = [f"The best {SHOWN} are shown; the download has all."] * (len(result.table) > SHOWN)
    return [top, table(titles, rows), notes([*result.notes, *more])]


def _row(found: pd.Series) -> list[Any]:
    name = (html.B if found["fdr"] < FDR_LIMIT else html.Span)(found["set"])
    return [
        name,
        html.Span(found["direction"], className=found["direction"]),
        f"{found['overlap']:,} of {found['size']:,}",
        number(found["expected"], ".1f"),
        number(found["fdr"], ".2g"),
        html.Td(found["genes"], title=found["genes"], className="selection-genes"),
    ]
