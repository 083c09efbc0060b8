"""A linear discriminant, refitted from the summary on the genes that a study has."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from core.prediction.transfer.identity import Identity
from core.prediction.transfer.ranks import GAP, NORMAL_SCORES, SHARES, STEPS
from core.prediction.transfer.summary import PLATFORM_VARIANCE, Summary, best_genes

# With fewer genes than this, a sample's overall level cannot be told from its class.
FEWEST_FOR_LEVELS = 50
# A study or a sample needs a third of the possible markers, or else this many of them.
ENOUGH_MARKERS = 25
# Standard errors by which a sample's fit is read in its favour, lest few genes make it a stranger.
DOUBT = 1.5


class Shape(NamedTuple):
    """How many markers vote, whether their factors are discounted, and whether that is all."""

    n_markers: int
    discounts_factors: bool
    is_panel: bool


class Readings(NamedTuple):
    """A row or entry per sample.

    Attributes
    ----------
    votes
        Each class's log-likelihood, were the genes as the rule takes them to be.
    measured, varies
        The number of markers that have a value, and whether any two genes' values differ.
    margin
        The best class's lead over the next, as a share of what its mean sample has.
    likeness
        The correlation with the first study's typical sample.
    faded
        How far the nearest class's high, variable genes have fallen, in normal scores.
    foreign
        The log of how far programmes of cell-type markers have moved, over what the class's spread
        and this sample's scatter explain. NaN if too few genes have known symbols.
    shift, misfit
        The squared distance from the nearest class that its factors do not explain, beyond what
        is usual: for a steady gene, and for a variable one.
    """

    votes: np.ndarray
    measured: np.ndarray
    varies: np.ndarray
    margin: np.ndarray
    likeness: np.ndarray
    faded: np.ndarray
    foreign: np.ndarray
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
    identity: Identity

    @classmethod
    def fit(
        cls,
        whole: Summary,
        shape: Shape,
        shared: np.ndarray | None = None,
        programmes: np.ndarray | None = None,
    ) -> "Rule":
        """The rule for the genes at the ascending positions `shared`; by default for all.

        `programmes` has `programmes_of` those genes.
        """
        complete = shared is None or len(shared) == len(whole.sd)
        summary = whole if shared is None else whole.among(shared)
        table = NORMAL_SCORES if complete else _table(whole, summary)
        markers, centre = cls.markers_in(summary, shape), summary.centre
        offsets = _without_level(summary.means, np.ones(summary.means.shape, bool), centre)[0]
        weights = _weights(summary, offsets, markers, shape.discounts_factors)
        gauges = _gauges(summary)
        identity = Identity.of(summary, gauges[:, 1], programmes)
        return cls(summary, table, markers, offsets, weights, gauges, identity)

    @staticmethod
    def markers_in(summary: Summary, shape: Shape) -> np.ndarray:
        """A panel votes whole. Of a pool that has shrunk, the weaker part would only add noise."""
        count, pool = shape.n_markers, summary.n_candidates
        if not shape.is_panel:
            count = min(count, max(pool // 3, FEWEST_FOR_LEVELS))
        return best_genes(summary.effects[:, :pool], count)

    @cached_property
    def distances(self) -> np.ndarray:
        """The squared distance between each two classes, in the units of `Readings.votes`."""
        products = self.weights @ self.offsets[:, self.markers].T
        own = np.diag(products)
        return np.maximum(own[:, None] + own - products - products.T, 0)

    @cached_property
    def _onto_factors(self) -> np.ndarray:
        return np.linalg.pinv(self.summary.factors)

    def readable(self, readings: Readings) -> np.ndarray:
        """The samples with values for enough markers, and not the same one for all genes."""
        return (readings.measured >= markers_needed(len(self.markers))) & readings.varies

    def deviations(self, steps: np.ndarray) -> np.ndarray:
        """Each gene's score less what its usual level predicts in this sample; 0 for a gap."""
        return _without_level(self.table[steps], steps != GAP, self.summary.centre)[0]

    def read(self, steps: np.ndarray) -> Readings:
        """Every sum runs over one sample's own measured genes."""
        known, markers = steps != GAP, self.markers
        scores = self.table[steps]
        deviations, likeness = _without_level(scores, known, self.summary.centre)
        halves = self.weights * self.offsets[:, markers] / 2
        votes = deviations[:, markers] @ self.weights.T - known[:, markers] @ halves.T
        nearest, variable = votes.argmax(axis=1), np.flatnonzero(self.gauges[:, 1])
        deviations -= self.offsets[nearest]
        deviations -= (deviations * known) @ self._onto_factors @ self.summary.factors
        deviations *= deviations
        deviations -= self.summary.own_variance
        deviations *= known
        counts = np.maximum(known @ self.gauges, 1)
        shift, misfit = (deviations @ self.gauges / counts).T
        usual = np.mean(self.summary.own_variance[variable]) + PLATFORM_VARIANCE
        misfit = misfit - DOUBT * usual * np.sqrt(2 / counts[:, 1])
        # Equal values all get the middle step.
        varies = steps.min(axis=1) < STEPS // 2 - 1
        return Readings(
            votes,
            known[:, markers].sum(axis=1),
            varies,
            self._margins(votes),
            likeness,
            *self.identity.read(scores, known, nearest),
            shift,
            misfit,
        )

    def _margins(self, votes: np.ndarray) -> np.ndarray:
        second, best = np.argsort(votes, axis=1)[:, -2:].T
        leads = votes.max(axis=1) - votes[np.arange(len(votes)), second]
        return 2 * leads / np.maximum(self.distances[best, second], 1e-9)


def markers_needed(n_markers: int) -> int:
    return min(ENOUGH_MARKERS, -(-n_markers // 3))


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
    slope = xy / xx if len(centre) >= FEWEST_FOR_LEVELS else np.ones(len(scores))
    # Noise flattens the slope too, and that part must not be taken out. 0 and 1 stay as they are.
    slope = np.where((slope > 0) & (slope < 1), slope * (2 - slope), slope)
    line = np.column_stack([(sum_y - slope * sum_x) / n, slope])
    scores -= line @ terms.T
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
