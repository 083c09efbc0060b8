"""How often each gene stays on top when the labelled samples are resampled."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from core.common.errors import InputError
from core.ranking.draws import units_per_class
from core.ranking.evidence import Evidence
from core.ranking.methods import find_ranking, gene_order
from core.ranking.scores import RankSettings
from core.samples.labels import Classes

DRAWS = 40


def stability_steps(
    evidence: Evidence,
    method: str,
    settings: RankSettings,
    top: int,
    subjects: Any = None,
    draws: int = DRAWS,
    seed: int = 0,
) -> Iterator[np.ndarray]:
    """Measure how often each gene stays on top when the labels are resampled.

    A draw keeps the labels of half of each class's subjects, and of at least two. Half a sample
    varies about as much as a bootstrap does, and puts no sample in the graph twice.

    Parameters
    ----------
    evidence : Evidence
        The genes and their labels.
    method : str
        A key of `RANKINGS`.
    settings : RankSettings
        Its settings.
    top : int
        How many genes count as the top.
    subjects : array-like, optional
        The subject of each sample. One subject's samples do not count as independent.
    draws, seed : int
        The number of draws, and their random seed.

    Yields
    ------
    numpy.ndarray
        After each draw, the share of draws so far in which each gene was among the `top`.
    """
    genes, classes = evidence.genes, evidence.classes
    if not find_ranking(method).reads_labels or len(classes.names) < 2:
        raise InputError("This ranking reads no labels, so resampling them changes nothing.")
    units = genes.geometry.independent_units(subjects, classes.codes)
    by_class = units_per_class(classes, units)
    if reason := too_few_to_resample(classes, units):
        raise InputError(reason)
    rng = np.random.default_rng(seed)
    on_top = np.zeros(genes.n_genes)
    for draw in range(1, draws + 1):
        halves = [rng.permutation(own)[: max(2, (len(own) + 1) // 2)] for own in by_class]
        kept = [np.isin(units, half) & (classes.codes == code) for code, half in enumerate(halves)]
        resampled = Evidence(genes, classes.among(np.any(kept, axis=0)))
        on_top[gene_order(resampled, method, settings)[:top]] += 1
        yield on_top / draw


def too_few_to_resample(classes: Classes, units: np.ndarray) -> str | None:
    if max(map(len, units_per_class(classes, units)), default=0) >= 3:
        return None
    return "“Stays on top” needs a class with three labelled samples or subjects."
