"""The rankings of an analysis, and the full table of genes made from them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from core.analysis.job import Job, Progress
from core.analysis.marked_classes import marked_classes
from core.analysis.settings import RankingOptions
from core.common.hashing import fingerprint
from core.common.memory import Memory
from core.ranking import (
    RANKINGS,
    Evidence,
    obstacle,
    ranking_table,
    stability_steps,
)
from core.ranking.draws import draw_per_class
from core.ranking.large_genes import standard_genes
from core.ranking.methods import find_ranking
from core.ranking.stability import DRAWS, too_few_to_resample
from core.samples.folds import subject_codes
from core.samples.labels import Classes
from core.stats.contrasts import class_moments

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis


# Past this many stored values a ranking takes seconds, so it is left to the worker.
SLOW_VALUES = 30_000_000
SLOW_SAMPLES = 4000
DRAWS_WHEN_SLOW = 10


class _Ranker:
    """One matrix's standardised genes, with its latest evidence and tables."""

    def __init__(self, values: Any) -> None:
        self.genes = standard_genes(values)
        self.evidence = Memory(max_bytes=2**62, max_entries=4)
        self.tables = Memory(max_bytes=2**27, max_entries=32)


def ranked_genes(
    analysis: Analysis, method: str = RankingOptions.method, **settings: Any
) -> pd.DataFrame:
    """Rank all genes by how well they tell the classes apart, whatever the gene panel.

    Parameters
    ----------
    method : {"auto", "semimm", "lsdf", "fisher", "t", "laplacian"}
    **settings
        `lam`, `k` and `gamma`, as for `core.rank_genes`. With `per_class`, only that many labels
        of each class are used, picked at random under the seed `draw`.

    Returns
    -------
    pandas.DataFrame
        Names, rank, score and class means, best first, indexed by the row in `genes`. With two
        classes or more, `marked_class`, `direction` and `log2_fold_change` follow, as in `markers`.
    """
    find_ranking(method)
    return own_table(on_all_genes(analysis), RankingOptions(method, **settings)).sort_values("rank")


def on_all_genes(analysis: Analysis) -> Analysis:
    """Rankings ignore the gene panel and the distance, so these must not change their keys."""
    return analysis.changed(panel=None, metric="euclidean")


def is_slow(analysis: Analysis) -> bool:
    values = analysis.prepared.values
    return values.size > SLOW_VALUES or values.shape[0] > SLOW_SAMPLES


def revealed(analysis: Analysis, choice: RankingOptions) -> Classes:
    """The labels that the ranking may read."""
    classes = analysis.classes
    if not choice.per_class:
        return classes
    labelled, rng = np.flatnonzero(classes.labelled), np.random.default_rng(choice.draw)
    drawn = draw_per_class(labelled, classes.codes, _subjects(analysis), choice.per_class, rng)
    return classes.among(drawn)


def reads_labels(analysis: Analysis, choice: RankingOptions) -> bool:
    return RANKINGS[choice.method].reads_labels and len(analysis.classes.names) > 1


def evidence(analysis: Analysis, classes: Classes) -> Evidence:
    ranker = _ranker(analysis)
    return ranker.evidence.get(fingerprint(classes), lambda: Evidence(ranker.genes, classes))


def ranking(analysis: Analysis, choice: RankingOptions) -> pd.DataFrame:
    """`score`, `rank` and the score's parts, with a row per row of `analysis.genes`."""
    if is_slow(analysis):
        return ranking_job(analysis, choice).result()
    return _compute(analysis, choice.ranking())


def top_genes(table: pd.DataFrame, count: int) -> np.ndarray:
    return np.argsort(table["rank"].to_numpy())[:count]


def usable_methods(analysis: Analysis, choice: RankingOptions) -> list[str]:
    sizes = revealed(analysis, choice).sizes
    return [method for method in RANKINGS if not obstacle(method, sizes)]


def resampling_obstacle(analysis: Analysis, choice: RankingOptions) -> str | None:
    return too_few_to_resample(revealed(analysis, choice), _subjects(analysis))


def own_table(analysis: Analysis, choice: RankingOptions) -> pd.DataFrame:
    """`gene_table` without the other methods' ranks, which are most of its work."""
    return gene_table(analysis, choice, {choice.method: ranking(analysis, choice)})


def gene_table(
    analysis: Analysis,
    choice: RankingOptions,
    rankings: Mapping[str, pd.DataFrame] | None = None,
    stability: np.ndarray | None = None,
    marks: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Every gene's names, rank, score and parts, other ranks, class means and marked class.

    `rankings` and `marks` are computed unless given. `attrs["notes"]` are the chosen ranking's.
    """
    if rankings is None:
        methods = dict.fromkeys([choice.method, *usable_methods(analysis, choice)])
        rankings = {m: ranking(analysis, replace(choice, method=m)) for m in methods}
    own, genes = rankings[choice.method], analysis.genes
    columns: dict[str, Any] = {
        "rank": own["rank"],
        **{name: genes[name] for name in ("name", "id")},
    }
    columns |= {"description": genes["description"], "score": own["score"]}
    if stability is not None:
        columns["stability"] = stability
    columns |= {part: own[part] for part in own.columns.drop(["rank", "score"])}
    columns |= {f"rank_{m}": table["rank"] for m, table in rankings.items() if m != choice.method}
    columns |= _class_means(analysis, revealed(analysis, choice))
    columns |= dict((marks_job(analysis, choice).result() if marks is None else marks).items())
    table = pd.DataFrame(columns, copy=False)
    table.attrs["notes"] = tuple(own.attrs.get("notes", ()))
    return table


def ranking_job(analysis: Analysis, choice: RankingOptions) -> Job:
    return Job(_ranking_steps, analysis, **asdict(choice.ranking()))


def stability_job(analysis: Analysis, choice: RankingOptions) -> Job:
    return Job(_stability_steps, analysis, **asdict(replace(choice.ranking(), top=choice.top)))


def marks_job(analysis: Analysis, choice: RankingOptions) -> Job:
    """It depends on the labels in use alone, so no slider repeats it."""
    return Job(_marks_steps, analysis, per_class=choice.per_class, draw=choice.draw)


def _marks_steps(analysis: Analysis, **chosen: Any) -> Iterator[Progress]:
    yield Progress(1, result=marked_classes(analysis, revealed(analysis, RankingOptions(**chosen))))


def _ranking_steps(analysis: Analysis, **chosen: Any) -> Iterator[Progress]:
    yield Progress(1, result=_compute(analysis, RankingOptions(**chosen)))


def _stability_steps(analysis: Analysis, **chosen: Any) -> Iterator[Progress]:
    choice = RankingOptions(**chosen)
    draws = DRAWS_WHEN_SLOW if is_slow(analysis) else DRAWS
    known = evidence(analysis, revealed(analysis, choice))
    steps = stability_steps(
        known, choice.method, choice.settings, choice.top, analysis.subjects, draws
    )
    for draw, shares in enumerate(steps, start=1):
        yield Progress(draw / draws, result=shares if draw == draws else None)


def _subjects(analysis: Analysis) -> np.ndarray:
    count = len(analysis.samples)
    return analysis.memoised("subject ids", lambda: subject_codes(analysis.subjects, count))


def _ranker(analysis: Analysis) -> _Ranker:
    return analysis.from_values("ranker", lambda: _Ranker(analysis.prepared.measured))


def _compute(analysis: Analysis, choice: RankingOptions) -> pd.DataFrame:
    classes = revealed(analysis, choice)
    return _ranker(analysis).tables.get(
        fingerprint(choice, RANKINGS[choice.method].reads_labels and classes),
        lambda: ranking_table(evidence(analysis, classes), choice.method, choice.settings),
    )


def _class_means(analysis: Analysis, classes: Classes) -> dict[str, np.ndarray]:
    """Of the measured values. If the study has gaps, their numbers follow."""
    if not classes.names:
        return {}

    def describe() -> dict[str, np.ndarray]:
        prepared = analysis.prepared
        if not prepared.missing.any():
            parts = {"mean": class_moments(prepared.measured, classes.codes).means}
        else:
            rows = classes.labelled
            by_class = pd.DataFrame(prepared.measured[rows]).groupby(classes.codes[rows])
            codes = range(len(classes.names))
            parts = {
                "mean": by_class.mean().reindex(codes).to_numpy(float),
                "detected": by_class.count().reindex(codes, fill_value=0).to_numpy(),
            }
        return {
            f"{part}_{name}": row
            for part, values in parts.items()
            for name, row in zip(classes.names, values, strict=True)
        }

    return analysis.memoised("class means", describe, classes)
