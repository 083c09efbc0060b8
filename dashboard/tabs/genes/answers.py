"""What the server answers to the table of genes: a block of rows, or all of them to save."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from core.analysis import gene_ranking
from core.analysis.analysis import Analysis
from core.analysis.gene_lists import gene_index, read_pasted
from core.analysis.job import Progress
from core.analysis.marked_classes import blank_marks
from core.analysis.settings import RankingOptions
from core.common.errors import InputError
from core.common.wording import counted
from dashboard.address import View
from dashboard.results.settings import ranking_options
from dashboard.services import Services
from dashboard.tabs.genes import grid
from dashboard.tabs.genes.query import Query, in_order, narrowed

BLOCK_ROWS = 60
# Past this many values times classes, the fold changes come after the rest of the table.
QUICK_MARKS = 3_000_000
PASTED_LEAD = "Only the genes of your pasted list are shown. “Show all”, below, clears the list."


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
    marks = _marks(services, question["page"], analysis, choice)
    table = gene_ranking.gene_table(analysis, choice, rankings, shares, marks.result)
    query = Query(**question["query"])
    rows, notes = _matching(analysis, table, query)
    block = rows[question["start"] : question["start"] + BLOCK_ROWS]
    texts = grid.row_texts(table, block)
    for row, gene in zip(texts, block.tolist(), strict=True):
        row |= {
            "gene": int(analysis.prepared.genes[gene]),
            "top": bool(table["rank"].iat[gene] <= choice.top),
        }
        if not marks.done:
            row |= dict.fromkeys(marks.result, "…")
    described = analysis.from_names("described", lambda: bool(analysis.genes["description"].any()))
    # A column that sorts or filters the rows is never hidden.
    everything = question["view"].get("genes-columns") == "all"
    wanted = set(table) if everything else query.columns
    return {
        "rows": texts,
        "count": len(rows),
        "total": len(table),
        "columns": grid.column_definitions(table, choice, described, wanted),
        "lead": PASTED_LEAD if query.pasted.strip() else _lead(analysis, choice),
        "notes": [*notes, *table.attrs["notes"], *filter(None, [marks.error, stability.error])],
        "pending": waiting or not (marks.done and stability.done),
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


def _marks(services: Services, page: str, analysis: Analysis, choice: RankingOptions) -> Progress:
    """Its result is blank until it is done."""
    job = gene_ranking.marks_job(analysis, choice)
    classes = gene_ranking.revealed(analysis, choice)
    if analysis.prepared.values.size * len(classes.names) <= QUICK_MARKS:
        return Progress(1, result=job.result(), done=True)
    progress = services.jobs.ask(f"{page} marks", job, wait=0)
    if progress.result is None:
        return replace(progress, result=blank_marks(analysis, classes))
    return progress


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
    """The rows to show, and notes on the pasted names."""
    kept, notes = narrowed(table, query.filters), list[str]()
    if query.search.strip():
        kept &= gene_index(analysis).mentioning(query.search)
    if query.pasted.strip():
        pasted = read_pasted(analysis, query.pasted)
        kept &= np.isin(np.arange(len(table)), pasted.rows)
        notes = pasted.notes
    return in_order(table, kept, query.sort), notes


def _lead(analysis: Analysis, choice: RankingOptions) -> str:
    samples = counted(total := len(analysis.samples), "sample")
    if not gene_ranking.reads_labels(analysis, choice):
        return f"The first genes best follow the main patterns in all {samples}, without labels."
    used = int(gene_ranking.revealed(analysis, choice).labelled.sum())
    share = "all" if used == total else f"{used:,} of"
    return (
        f"The first genes best tell the classes of “{analysis.label}” apart, judged on {share} "
        f"{samples}. Click a gene to see its values."
    )
