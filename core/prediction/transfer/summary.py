"""What is kept of the first study: enough to refit a rule on whichever genes another one has."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.common.arrays import evenly
from core.prediction.transfer.matching import Columns
from core.prediction.transfer.ranks import normal_scores

# The variance that another platform is expected to add to every gene's normal score.
PLATFORM_VARIANCE = 0.1
FACTORS = 5
# Genes that are kept as possible markers, and as a background to rank them against.
CANDIDATES, BACKGROUND = 2000, 1000
MOST_MARKERS = 20_000
DECIMALS = 2


@dataclass(frozen=True)
class Summary:
    """Genes are in columns, as normal scores of their ranks among all of these genes.

    Attributes
    ----------
    means
        A row per class.
    sd
        The standard deviation within classes.
    factors
        The main ways in which genes vary together within classes, a row each.
    n_candidates
        How many of the first genes may serve as markers.
    """

    means: np.ndarray
    sd: np.ndarray
    factors: np.ndarray
    n_candidates: int

    @cached_property
    def centre(self) -> np.ndarray:
        """Every class counts alike, so that the first study's mix of classes sets no threshold."""
        return self.means.mean(axis=0)

    @property
    def total_variance(self) -> np.ndarray:
        return self.sd**2 + self.means.var(axis=0)

    @cached_property
    def own_variance(self) -> np.ndarray:
        return np.maximum(self.sd**2 - (self.factors**2).sum(axis=0), 0)

    @property
    def effects(self) -> np.ndarray:
        return effects_of(self.means, self.sd)

    def among(self, genes: np.ndarray) -> "Summary":
        """`genes` are ascending positions."""
        n_candidates = int(np.searchsorted(genes, self.n_candidates))
        return Summary(self.means[:, genes], self.sd[genes], self.factors[:, genes], n_candidates)

    def rounded(self) -> "Summary":
        """As the file has it, so that saving changes no answer."""
        parts = {name: getattr(self, name).round(DECIMALS) for name in ("means", "sd", "factors")}
        return replace(self, **parts)


def summarise(
    scores: np.ndarray, codes: np.ndarray, n_genes: int | None, panel: np.ndarray | None = None
) -> tuple[np.ndarray, Summary]:
    """Choose the genes to keep, and describe the classes by them. `codes` leave no class empty."""
    means, sd = class_moments(scores, codes)
    if panel is None:
        panel = best_genes(effects_of(means, sd), n_genes or CANDIDATES)
    kept = np.concatenate([panel, _background(means, sd, panel)])
    scores = normal_scores(scores, Columns.single(kept))
    means, sd = class_moments(scores, codes)
    residuals = np.nan_to_num(scores - means[codes].astype(np.float32))
    return kept, Summary(means, sd, principal_axes(residuals, FACTORS), len(panel)).rounded()


def class_moments(scores: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each class's mean and the pooled deviation, over the values that were measured."""
    members = (codes == np.arange(codes.max() + 1)[:, None]).astype(np.float32)
    gaps = np.isnan(scores)
    sizes = counts = members.sum(axis=1, keepdims=True)
    if gaps.any():
        scores, counts = np.where(gaps, np.float32(0), scores), sizes - members @ gaps
    sums, n = (members @ scores).astype(float), counts.sum(axis=0)
    overall, own = sums.sum(axis=0) / np.maximum(n, 1), sums / np.maximum(counts, 1)
    squares = np.einsum("ij,ij->j", scores, scores, dtype=float) - (sums * own).sum(axis=0)
    sd = np.sqrt(np.maximum(squares, 0) / np.maximum(n - (counts > 0).sum(axis=0), 1))
    # A gene that most of a class lacks must not become its marker on one or two values.
    return overall + (own - overall) * np.minimum(1, 2 * counts / sizes), sd


def effects_of(means: np.ndarray, sd: np.ndarray) -> np.ndarray:
    """Each class against the mean of the others, in deviations that allow for another platform."""
    n_classes = len(means)
    differences = (means - means.mean(axis=0)) * n_classes / (n_classes - 1)
    return differences / np.sqrt(sd**2 + PLATFORM_VARIANCE)


def best_genes(effects: np.ndarray, count: int) -> np.ndarray:
    """The classes take turns to name their best higher gene, and then their best lower one.

    With as many up as down, the markers' order tells the class even if no other gene is measured.
    """
    count = min(count, effects.shape[1])
    order = np.argsort(-effects.round(9), axis=1, kind="stable")
    turns = np.vstack([order[:, :count], order[:, ::-1][:, :count]]).T.ravel()
    return turns[np.sort(np.unique(turns, return_index=True)[1])[:count]]


def _background(means: np.ndarray, sd: np.ndarray, markers: np.ndarray) -> np.ndarray:
    """The most variable of the other genes, and as many again from all levels of expression."""
    others = np.setdiff1d(np.arange(len(sd)), markers)
    others = others[np.argsort(-sd[others], kind="stable")]
    variable, rest = others[: BACKGROUND // 2], others[BACKGROUND // 2 :]
    if not rest.size:
        return variable
    levels = means[:, rest].mean(axis=0)
    # Sequencing lists thousands of genes that are never seen, and tie at the lowest level.
    seen = levels > levels.min() + 0.01
    rest = rest[seen][np.argsort(levels[seen], kind="stable")]
    return np.concatenate([variable, rest[evenly(len(rest), BACKGROUND // 2)]])


def principal_axes(residuals: np.ndarray, count: int) -> np.ndarray:
    """Leading principal axes scaled by their deviations, by subspace iteration."""
    n, width = residuals.shape
    basis = np.random.default_rng(0).standard_normal((width, 3 * count), dtype=np.float32)
    for _ in range(3):
        samples = np.linalg.qr(residuals @ basis)[0]
        basis = (samples.T @ residuals).T
    _, sizes, axes = np.linalg.svd(basis.T.astype(float), full_matrices=False)
    return (sizes[:, None] * axes)[: min(count, max(n // 4, 1))] / np.sqrt(n)
