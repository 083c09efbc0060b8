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
from core.ranking.genes import StandardGenes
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
        "Spreads your labels to similar samples, prefers genes that vary strongly, and passes "
        "over genes that repeat a better one. Works without labels too.",
        auto_score,
        labels_needed=0,
    ),
    "semimm": Ranking(
        "semiMM",
        "Blends a gene's margin between neighbouring samples (weight λ) with its information "
        "about the class. Unlabelled samples take part.",
        scores.semimm_score,
        labels_needed=1,
        larger_is_better=False,
        settings=("lam", "k", "gamma"),
    ),
    "lsdf": Ranking(
        "LSDF",
        "Differences between classes, over differences within a class and between neighbours. "
        "Unlabelled samples take part.",
        scores.lsdf_score,
        labels_needed=1,
        settings=("k", "gamma"),
    ),
    "fisher": Ranking(
        "Fisher",
        "Spread between the class means over spread within the classes, on labelled samples.",
        scores.fisher_score,
        labels_needed=2,
    ),
    "t": Ranking(
        "t-statistic",
        "A class's distance from the rest in standard errors, on labelled samples.",
        scores.t_score,
        labels_needed=2,
    ),
    "laplacian": Ranking(
        "Laplacian",
        "How little a gene differs between neighbouring samples. Reads no labels.",
        scores.laplacian_score,
        labels_needed=0,
        larger_is_better=False,
        reads_labels=False,
        settings=("k",),
    ),
}

PARTS = {
    "t": "Signed t. With two classes, positive means higher in the second by name; with more, "
    "it is the t of the class that stands furthest from the rest.",
    "between": "Sum of squares between the class means of the standardised gene.",
    "within": "Sum of squares within the classes.",
    "roughness": "Squared differences between neighbouring samples.",
    "spread": "Variance over all samples, each weighted by its number of neighbours.",
    "separation": "Squared differences over every pair of samples with different labels.",
    "class_roughness": "Squared differences in classes (weight γ) and to unlabelled neighbours.",
    "margin": "Differences within classes minus those between neighbours of different classes, "
    "over the weighted variance. Smaller is better.",
    "nmi": "Normalised mutual information of the gene's tertile and the class, from 0 to 1.",
    "relevance": "Correlation with the class, once the labels are spread to similar samples. "
    "Without labels, correlation with the main axes of the study.",
    "prior": "Weight for how strongly the gene varies beside the others, from 0 to 1.",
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
    table = ranking_table(Evidence(StandardGenes(X), labels), method, RankSettings(**settings))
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
            "so its quirks count as class differences."
        )
    return notes
