"""A linear discriminant, refitted from the summary on the genes that a study has."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from core.prediction.transfer.ranks import GAP, NORMAL_SCORES, SHARES, STEPS
from core.prediction.transfer.summary import PLATFORM_VARIANCE, Summary, best_genes

# With fewer genes than this, a sample's overall level cannot be told from its class.
FEWEST_FOR_LEVELS = 50


class Shape(NamedTuple):
    """How many markers vote, and whether what they share within classes is discounted."""

    n_markers: int
    discounts_factors: bool


class Readings(NamedTuple):
    """A row or entry per sample.

    Attributes
    ----------
    votes
        Each class's log-likelihood, were the genes as the rule takes them to be.
    measured, varies
        The number of markers that have a value, and whether any two genes' values differ.
    likeness
        The correlation with the first study's typical sample.
    shift, misfit
        The squared distance from the nearest class, beyond that of the first study's own samples:
        for a steady gene, and for a variable one.
    """

    votes: np.ndarray
    measured: np.ndarray
    varies: np.ndarray
    likeness: np.ndarray
    shift: np.ndarray
    misfit: np.ndarray

    @classmethod
    def joined(cls, parts: Iterable["Readings"]) -> "Readings":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True)
class Rule:
    """`weights` has a row per class and a column per marker. `table` turns steps into scores."""

    summary: Summary
    table: np.ndarray
    markers: np.ndarray
    offsets: np.ndarray
    weights: np.ndarray
    gauges: np.ndarray

    @classmethod
    def fit(cls, whole: Summary, shape: Shape, shared: np.ndarray | None = None) -> "Rule":
        """The rule for the genes at the ascending positions `shared`; by default for all."""
        complete = shared is None or len(shared) == len(whole.sd)
        summary = whole if shared is None else whole.among(shared)
        table = NORMAL_SCORES if complete else _table(whole, summary)
        markers, centre = cls.markers_in(summary, shape), summary.centre
        offsets = _without_level(summary.means, np.ones(summary.means.shape, bool), centre)[0]
        weights = _weights(summary, offsets, markers, shape.discounts_factors)
        return cls(summary, table, markers, offsets, weights, _gauges(summary))

    @staticmethod
    def markers_in(summary: Summary, shape: Shape) -> np.ndarray:
        return best_genes(summary.effects[:, : summary.n_candidates], shape.n_markers)

    @property
    def distances(self) -> np.ndarray:
        """The squared distance between each two classes, in the units of `Readings.votes`."""
        products = self.weights @ self.offsets[:, self.markers].T
        own = np.diag(products)
        return np.maximum(own[:, None] + own - products - products.T, 0)

    def deviations(self, steps: np.ndarray) -> np.ndarray:
        """Each gene's score less what its usual level predicts in this sample; 0 for a gap."""
        return _without_level(self.table[steps], steps != GAP, self.summary.centre)[0]

    def read(self, steps: np.ndarray) -> Readings:
        """Every sum runs over one sample's own measured genes."""
        known, markers = steps != GAP, self.markers
        deviations, likeness = _without_level(self.table[steps], known, self.summary.centre)
        halves = self.weights * self.offsets[:, markers] / 2
        votes = deviations[:, markers] @ self.weights.T - known[:, markers] @ halves.T
        deviations -= self.offsets[votes.argmax(axis=1)]
        deviations *= deviations
        deviations -= self.summary.sd**2
        deviations *= known
        shift, misfit = (deviations @ self.gauges / np.maximum(known @ self.gauges, 1)).T
        # Equal values all get the middle step.
        varies = steps.min(axis=1) < STEPS // 2 - 1
        return Readings(votes, known[:, markers].sum(axis=1), varies, likeness, shift, misfit)


def _without_level(
    scores: np.ndarray, known: np.ndarray, centre: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The residuals of each row's regression on `centre`, and its correlation with it.

    Another platform follows the usual levels less closely, and centred ratios not at all.
    """
    scores, mean = np.where(known, scores, 0), centre.mean()
    terms = np.column_stack([np.ones(len(centre)), centre - mean])
    n, sum_x, sum_xx = (known @ np.column_stack([terms, terms[:, 1] ** 2])).T
    n = np.maximum(n, 1)
    sum_y, sum_xy = (scores @ terms).T
    xy, xx = sum_xy - sum_x * sum_y / n, np.maximum(sum_xx - sum_x**2 / n, 1e-9)
    yy = np.maximum(np.einsum("ij,ij->i", scores, scores) - sum_y**2 / n, 1e-9)
    line = np.column_stack([(sum_y - xy / xx * sum_x) / n, xy / xx])
    scores -= line @ terms.T if len(centre) >= FEWEST_FOR_LEVELS else centre
    scores *= known
    return scores, xy / np.sqrt(xx * yy)


def _weights(
    summary: Summary, offsets: np.ndarray, markers: np.ndarray, discounts_factors: bool
) -> np.ndarray:
    variance, offsets = summary.sd[markers] ** 2, offsets[:, markers]
    factors = summary.factors[:, markers][: None if discounts_factors else 0]
    own = np.maximum(variance - (factors**2).sum(axis=0), 0) + PLATFORM_VARIANCE
    # Woodbury's identity inverts the covariance through its few factors.
    scaled = factors / own
    inner = np.eye(len(factors)) + scaled @ factors.T
    return offsets / own - np.linalg.solve(inner, scaled @ offsets.T).T @ scaled


def _gauges(summary: Summary) -> np.ndarray:
    """A column that marks the steady genes, and one the variable genes."""
    variance = summary.total_variance
    low, high = np.quantile(variance, [0.5, 0.75])
    return np.column_stack([variance <= low, variance >= high]).astype(float)


def _table(whole: Summary, part: Summary) -> np.ndarray:
    """From a rank among the genes of `part` to the score that it stood for among all."""
    grid = np.linspace(-5, 5, 101)[:, None]

    def below(summary: Summary) -> np.ndarray:
        spread = np.sqrt(summary.total_variance) + 0.05
        return ndtr((grid - summary.centre) / spread).mean(axis=1)

    shares = np.interp(SHARES, below(part), below(whole)).clip(SHARES[0], SHARES[-1])
    return np.append(ndtri(shares), np.nan)
