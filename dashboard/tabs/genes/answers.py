"""What the server answers to the table of genes: a block of rows, or all of them to save."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from core.analysis import gene_ranking
from core.analysis.analysis import Analysis
from core.analysis.gene_lists import gene_index, pasted_genes
from core.analysis.job import Progress
from core.analysis.settings import RankingOptions
from core.common.errors import InputError
from core.common.wording import counted, listed
from core.ranking import RANKINGS
from dashboard.address import View
from dashboard.results.settings import ranking_options
from dashboard.services import Services
from dashboard.tabs.genes import grid
from dashboard.tabs.genes.query import Query, in_order, narrowed

BLOCK_ROWS = 60


def asked(services: Services, question: dict[str, Any]) -> tuple[Analysis, RankingOptions]:
    """The analysis and settings in a question from `assets/genes/table.js`."""
    analysis = gene_ranking.on_all_genes(services.analysis(question["scope"]))
    return analysis, ranking_options(View(question["view"]))


def answer(services: Services, question: dict[str, Any]) -> dict[str, Any]:
    analysis, choice = asked(services, question)
    rankings, waiting = _rankings(services, question["page"], analysis, choice)
    if choice.method not in rankings:
        return {"busy": f"Ranking {counted(len(analysis.genes), 'gene')}…"}
    stability = _stability(services, question, analysis, choice)
    shares = stability.result if stability.done else np.full(len(analysis.genes), np.nan)
    table = gene_ranking.gene_table(analysis, choice, rankings, shares)
    rows, unmatched = _matching(analysis, table, Query(**question["query"]))
    block = rows[question["start"] : question["start"] + BLOCK_ROWS]
    texts = grid.row_texts(table, block)
    for row, gene in zip(texts, block.tolist(), strict=True):
        row |= {
            "gene": int(analysis.prepared.genes[gene]),
            "top": bool(table["rank"].iat[gene] <= choice.top),
        }
    notes = [f"Not in this study: {listed(unmatched, 12)}."] if unmatched else []
    described = analysis.from_names("described", lambda: bool(analysis.genes["description"].any()))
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
    stability, job = None, gene_ranking.stability_job(analysis, choice)
    with suppress(InputError):
        stability = analysis.cache.read(job.key) if gene_ranking.is_slow(analysis) else job.result()
    table = gene_ranking.gene_table(analysis, choice, stability=stability)
    return table.iloc[_matching(analysis, table, Query(**query or {}))[0]]


def _rankings(
    services: Services, page: str, analysis: Analysis, choice: RankingOptions
) -> tuple[dict[str, pd.DataFrame], bool]:
    """The rankings that are ready, and whether more are coming. Slow ones come one at a time."""
    ready = {}
    for method in dict.fromkeys([choice.method, *gene_ranking.usable_methods(analysis, choice)]):
        own = replace(choice, method=method)
        if not gene_ranking.is_slow(analysis):
            ready[method] = gene_ranking.ranking(analysis, own)
            continue
        progress = services.jobs.ask(
            f"{page} rank {method}", gene_ranking.ranking_job(analysis, own)
        )
        if progress.error:
            raise InputError(progress.error)
        if not progress.done:
            return ready, True
        ready[method] = progress.result
    return ready, False


def _stability(
    services: Services, question: dict[str, Any], analysis: Analysis, choice: RankingOptions
) -> Progress:
    """Resampling starts only once the controls are at rest, so that it never slows them."""
    watcher = f"{question['page']} stability"
    labelled = gene_ranking.reads_labels(analysis, choice)
    reason = gene_ranking.resampling_obstacle(analysis, choice) if labelled else None
    possible = labelled and not reason
    if possible and question["settled"]:
        return services.jobs.ask(watcher, gene_ranking.stability_job(analysis, choice), wait=0)
    services.jobs.withdraw(watcher)
    return Progress(0, done=not possible, error=reason)


def _matching(
    analysis: Analysis, table: pd.DataFrame, query: Query
) -> tuple[np.ndarray, list[str]]:
    kept, unmatched = narrowed(table, query.filters), list[str]()
    if query.search.strip():
        kept &= gene_index(analysis).mentioning(query.search)
    if query.pasted.strip():
        rows, unmatched = pasted_genes(analysis, query.pasted)
        kept &= np.isin(np.arange(len(table)), rows)
    return in_order(table, kept, query.sort), unmatched


def _lead(analysis: Analysis, choice: RankingOptions) -> str:
    title, samples = RANKINGS[choice.method].title, len(analysis.samples)
    if not gene_ranking.reads_labels(analysis, choice):
        return (
            f"{title} ranks by the structure of all {counted(samples, 'sample')}, without labels."
        )
    used = int(gene_ranking.revealed(analysis, choice).labelled.sum())
    share = "all" if used == samples else f"{used:,} of"
    return (
        f"Genes that tell the classes of “{analysis.label}” apart, from the labels of {share} "
        f"{counted(samples, 'sample')}. Click a gene to see it."
    )
