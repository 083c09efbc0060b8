"""The table of rankings, and the one path from any of them to an order of the genes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.common.errors import InputError
from core.common.limits import require_memory
from core.ranking import scores
from core.ranking.auto import auto_score
from core.ranking.evidence import Evidence
from core.ranking.large_genes import standard_genes
from core.ranking.scores import RankSettings, Scores
from core.samples.labels import Labels


@dataclass(frozen=True)
class Ranking:
    """`labels_needed` is how many labels the largest class must have; 0 if none are needed."""

    title: str
    description: str
    score: Callable[[Evidence, RankSettings], Scores]
    labels_needed: int
    larger_is_better: bool = True
    reads_labels: bool = True
    settings: tuple[str, ...] = ()


RANKINGS = {
    "auto": Ranking(
        "Auto",
        "Finds a short list of genes that work well together. A good gene can rank low if a better "
        "one shows the same pattern. Works with few labels, or none.",
        auto_score,
        labels_needed=0,
    ),
    "semimm": Ranking(
        "semiMM",
        "Prefers genes that separate similar samples of different classes, and whose level "
        "predicts the class. Unlabelled samples help.",
        scores.semimm_score,
        labels_needed=1,
        larger_is_better=False,
        settings=("lam", "k", "gamma"),
    ),
    "lsdf": Ranking(
        "LSDF",
        "Prefers genes that differ between classes but agree between similar samples. Unlabelled "
        "samples help.",
        scores.lsdf_score,
        labels_needed=1,
        settings=("k", "gamma"),
    ),
    "fisher": Ranking(
        "Fisher",
        "Prefers genes that differ much between classes and little within them.",
        scores.fisher_score,
        labels_needed=2,
    ),
    "t": Ranking(
        "t-statistic",
        "Prefers genes that set one class apart from the rest, as in a t-test.",
        scores.t_score,
        labels_needed=2,
    ),
    "laplacian": Ranking(
        "Laplacian",
        "Prefers genes that agree between similar samples. It does not use your labels.",
        scores.laplacian_score,
        labels_needed=0,
        larger_is_better=False,
        reads_labels=False,
        settings=("k",),
    ),
}

PARTS = {
    "t": "The t-statistic. With two classes, positive means higher in the second by name. With "
    "more, it belongs to the class that differs most from the rest.",
    "between": "How much the class means differ (a sum of squares). Larger is better.",
    "within": "How much the samples of one class differ (a sum of squares). Smaller is better.",
    "roughness": "How much the gene differs between similar samples. Smaller is better.",
    "spread": "How much the gene varies over all samples. Larger is better.",
    "separation": "How much samples of different classes differ. Larger is better.",
    "class_roughness": "How much the gene differs within classes and between similar samples. "
    "Smaller is better.",
    "margin": "Differences within classes, minus those between similar samples of different "
    "classes. Smaller is better.",
    "nmi": "How well the gene’s level (low, middle or high) predicts the class, from 0 to 1. This "
    "is normalised mutual information.",
    "relevance": "How closely the gene follows a class (a correlation). Without labels, how "
    "closely it follows the study’s main patterns.",
    "prior": "How strongly the gene varies compared with the others, from 0 to 1.",
}


def rank_genes(
    X: Any, method: str = "auto", labels: Labels = None, **settings: Any
) -> pd.DataFrame:
    """Order every gene by how well it tells the classes apart.

    To rank one matrix many times, keep its `StandardGenes` or `Evidence` and call `ranking_table`.

    Parameters
    ----------
    X : array, DataFrame or sparse matrix
        Samples x genes, with NaN for gaps.
    method : str
        A key of `RANKINGS`.
    labels : array-like
        A class per sample, with None or NaN for unlabelled.
    **settings
        The fields of `RankSettings`.

    Returns
    -------
    pandas.DataFrame
        `score`, `rank` (1 is best) and the score's parts, in the gene order of `X`.
        `attrs["notes"]` tells what was adjusted.

    Raises
    ------
    InputError
        If the method is unknown, or needs more labels.

    Examples
    --------
    >>> X = [[1, 0], [2, 1], [2, 8], [1, 9]]
    >>> core.rank_genes(X, "t", ["a", "a", "b", "b"])["rank"].tolist()
    [2, 1]
    """
    find_ranking(method)
    table = ranking_table(Evidence(standard_genes(X), labels), method, RankSettings(**settings))
    return table.set_axis(X.columns) if isinstance(X, pd.DataFrame) else table


def ranking_table(evidence: Evidence, method: str, settings: RankSettings) -> pd.DataFrame:
    """Rank genes that are already standardised.

    Parameters
    ----------
    evidence : Evidence
        The genes and their labels.
    method : str
        A key of `RANKINGS`.
    settings : RankSettings
        Its settings.

    Returns
    -------
    pandas.DataFrame
        As from `rank_genes`.
    """
    found, order = _scores_and_order(evidence, method, settings)
    score, constant = found.score, evidence.genes.constant
    if constant.any():
        worst = np.min if RANKINGS[method].larger_is_better else np.max
        score = np.where(constant, worst(np.append(score[~constant], 0)), score)
    rank = np.empty(len(order), dtype=np.int64)
    rank[order] = np.arange(1, len(order) + 1)
    table = pd.DataFrame({"score": score, "rank": rank, **found.parts})
    table.attrs["notes"] = (*found.notes, *_notes(evidence, RANKINGS[method], settings))
    return table


def gene_order(evidence: Evidence, method: str, settings: RankSettings) -> np.ndarray:
    """Order genes without building a table.

    Parameters
    ----------
    evidence : Evidence
        The genes and their labels.
    method : str
        A key of `RANKINGS`.
    settings : RankSettings
        Its settings.

    Returns
    -------
    numpy.ndarray
        Positions of all genes, best first. Ties go to the earlier gene.
    """
    return _scores_and_order(evidence, method, settings)[1]


def find_ranking(method: str) -> Ranking:
    if method not in RANKINGS:
        raise InputError(f"There is no ranking called {method!r}. Use {', '.join(RANKINGS)}.")
    return RANKINGS[method]


def obstacle(method: str, class_sizes: np.ndarray) -> str | None:
    """Say why a ranking cannot run with so many labels.

    Parameters
    ----------
    method : str
        A key of `RANKINGS`.
    class_sizes : numpy.ndarray
        The number of labelled samples in each class.

    Returns
    -------
    str or None
        The reason and the remedy; None if it can run.
    """
    ranking = find_ranking(method)
    if ranking.labels_needed and len(class_sizes) < 2:
        return (
            f"{ranking.title} needs labels from at least two classes. Label some samples, "
            "or use the auto or Laplacian ranking, which need none."
        )
    if class_sizes.max(initial=0) < ranking.labels_needed:
        return (
            f"{ranking.title} needs the spread within a class, and one label per class has none. "
            "Label a second sample, or use the auto or semiMM ranking."
        )
    return None


def _scores_and_order(
    evidence: Evidence, method: str, settings: RankSettings
) -> tuple[Scores, np.ndarray]:
    if reason := obstacle(method, evidence.classes.sizes):
        raise InputError(reason)
    constant = evidence.genes.constant
    if constant.all():
        raise InputError("No gene varies between these samples, so there is nothing to rank.")
    ranking = RANKINGS[method]
    per_class = 8 * (8 * evidence.genes.n_genes + 4 * evidence.genes.n) * ranking.reads_labels
    classes = len(evidence.classes.names)
    require_memory(classes * per_class, f"Ranking genes for {classes:,} classes")
    found = ranking.score(evidence, settings)
    order = found.order
    if order is None:
        order = np.argsort(-found.score if ranking.larger_is_better else found.score, kind="stable")
    return found, np.concatenate([order[~constant[order]], np.flatnonzero(constant)])


def _notes(evidence: Evidence, ranking: Ranking, settings: RankSettings) -> list[str]:
    genes, classes = evidence.genes, evidence.classes
    notes = list(genes.notes)
    if "k" in ranking.settings:
        if settings.k >= genes.n:
            notes.append(f"k was lowered from {settings.k} to {genes.n - 1} for {genes.n} samples.")
        notes.extend(genes.geometry.notes)
    if (
        ranking.reads_labels
        and len(classes.names) > 1
        and (lone := int((classes.sizes == 1).sum()))
    ):
        notes.append(
            f"Only one sample is labelled in {lone} of the {len(classes.names)} classes, "
            "so whatever is unusual in it counts as a class difference."
        )
    return notes
