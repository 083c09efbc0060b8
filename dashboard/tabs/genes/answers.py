"""What the server answers to the table of genes: a block of rows, or all of them to save."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from core.analysis import ranked
from core.analysis.analysis import Analysis
from core.analysis.choice import Choice
from core.analysis.job import Progress
from core.common.errors import InputError
from core.common.wording import counted, listed
from core.ranking import RANKINGS
from dashboard.address import View
from dashboard.services import Services
from dashboard.tabs.genes import grid
from dashboard.tabs.genes.query import GeneIndex, Query, in_order, narrowed

T = TypeVar("T")

BLOCK_ROWS = 60


def asked(services: Services, question: dict[str, Any]) -> tuple[Analysis, Choice]:
    """The analysis and settings in a question from `assets/genes/table.js`."""
    analysis = ranked.on_all_genes(services.analysis(question["scope"]))
    return analysis, Choice.from_view(View(question["view"]))


def pasted_genes(analysis: Analysis, pasted: str) -> tuple[np.ndarray, list[str]]:
    return _from_names(analysis, "pasted genes", lambda: _index(analysis).named(pasted), pasted)


def answer(services: Services, question: dict[str, Any]) -> dict[str, Any]:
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


def saved_table(
    services: Services, question: dict[str, Any], query: dict[str, Any] | None = None
) -> pd.DataFrame:
    """Every row, or those that `query` finds."""
    analysis, choice = asked(services, question)
    stability, job = None, ranked.stability_job(analysis, choice)
    with suppress(InputError):
        stability = analysis.cache.read(job.key) if ranked.is_slow(analysis) else job.result()
    table = ranked.gene_table(analysis, choice, stability=stability)
    return table.iloc[_matching(analysis, table, Query(**query or {}))[0]]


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
    share = "all" if used == samples else f"{used:,} of"
    return (
        f"Genes that tell the classes of “{analysis.label}” apart, from the labels of {share} "
        f"{counted(samples, 'sample')}. Click a gene to see it."
    )
