"""Where a subtype lives: in its own few dozen genes, and beside its nearest relatives."""

from dataclasses import dataclass

import numpy as np

from core.geometry import Geometry
from core.geometry.matrix import slices
from core.groups import gap
from core.groups.spectrum import spectrum_of

MARKERS = 50
FOLDS = 10
# Added to every gene's variance, as a share of the median one, so that no flat gene leads.
VARIANCE_FLOOR = 0.2
# Added to the diagonal of the markers' correlations.
SHRINKAGE = 2
RELATIVES_EACH, FEWEST_RELATIVES = 2, 20


@dataclass(frozen=True)
class View:
    """Samples along one direction, each placed without its own membership."""

    places: np.ndarray
    members: np.ndarray

    @property
    def distance(self) -> float:
        """Between the two sides' means, in the mean of their standard deviations.

        An evenly filled line gives √12 wherever it is cut.
        """
        group, rest = self.places[self.members], self.places[~self.members]
        spread = (group.std(ddof=1) + rest.std(ddof=1)) / 2
        return float((group.mean() - rest.mean()) / max(spread, 1e-9))

    @property
    def looseness(self) -> float:
        """The group's standard deviation over the rest's."""
        return float(self.places[self.members].std() / max(self.places[~self.members].std(), 1e-9))

    @property
    def gap_score(self) -> float:
        return gap.gap_score(self.places, self.members)

    @property
    def beyond(self) -> np.ndarray:
        """The samples past whichever threshold best reproduces the group."""
        order = np.argsort(-self.places)
        found = np.cumsum(self.members[order])
        shared = found / (found[-1] + np.arange(1, len(order) + 1) - found)
        return self.places >= self.places[order[shared.argmax()]]


def own_views(geometry: Geometry, small: np.ndarray) -> tuple[View, View]:
    """The smaller side against all the others, and against its nearest relatives.

    The first is the mean of two scores, on its markers and on all genes. A corrected sample
    mirrors its batch mates and so is never truly held out from markers; there all genes serve.
    """
    spectrum = spectrum_of(geometry)
    ridges = gap.views(spectrum, small, gap.view_weights(spectrum, small))[gap.FITTED_VIEWS :]
    places = ridges.mean(axis=0) - ridges[:, ~small].mean()
    places /= max(places[small].mean(), places.std(), 1e-12)
    near = _with_relatives(geometry, small)
    if geometry.batches is not None:
        return View(places, small), View(places[near], small[near])
    everyone = np.argsort(geometry.ranks)
    whole = View((places + marker_places(geometry, small, everyone)) / 2, small)
    if len(near) == geometry.n:
        return whole, whole
    return whole, View(marker_places(geometry, small, near)[near], small[near])


def marker_places(geometry: Geometry, members: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Places for `rows`, with the rest at 0 and the group at 1, by a shrunken discriminant.

    Its genes and weights come from the other folds. `rows` are dealt into folds in their order.
    """
    inside, folds = members[rows], np.empty(len(rows), int)
    folds[np.argsort(inside, kind="stable")] = np.arange(len(rows)) % FOLDS
    training = folds != np.arange(FOLDS)[:, None]
    profiles = geometry.profiles.take(rows)
    blocks = (profiles.block(genes=part) for part in slices(geometry.n_genes, len(rows)))
    moments = [_moments(block, inside, training) for block in blocks]
    centres, shifts, variances = np.concatenate(moments, axis=2)
    floor = max(VARIANCE_FLOOR * np.median(variances[0]), 1e-6 * (shifts**2).max(), 1e-300)
    spreads = np.sqrt(variances + floor)
    effects, places = shifts / spreads, np.zeros(geometry.n)
    chosen = np.argsort(-abs(effects), axis=1)[:, :MARKERS]
    for fold, (train, genes) in enumerate(zip(training, chosen, strict=True)):
        values = (profiles.block(genes=genes) - centres[fold, genes]) / spreads[fold, genes]
        effect = effects[fold, genes]
        within = (values - np.outer(inside, effect))[train]
        covariance = within.T @ within / len(within) + SHRINKAGE * np.eye(len(genes))
        weights = np.linalg.solve(covariance, effect)
        places[rows[~train]] = values[~train] @ weights / max(effect @ weights, 1e-300)
    return places


def _moments(block: np.ndarray, members: np.ndarray, training: np.ndarray) -> np.ndarray:
    """Per fold and gene: the rest's mean, the group's shift from it, and the pooled variance."""
    centre = block.mean(axis=0)
    block = block - centre
    sides = training & members, training & ~members
    ours, theirs = (side.sum(axis=1, keepdims=True) for side in sides)
    group, rest = sides[0] @ block / ours, sides[1] @ block / theirs
    squares = training @ block**2 - ours * group**2 - theirs * rest**2
    return np.array([centre + rest, group - rest, np.maximum(squares, 0) / (ours + theirs - 2)])


def _with_relatives(geometry: Geometry, small: np.ndarray) -> np.ndarray:
    """The group and the samples that point most nearly its way, in the order of `ranks`."""
    gram, size = geometry.gram, int(small.sum())
    likeness = gram @ small / np.sqrt(np.maximum(gram.diagonal(), 1e-300))
    near = np.lexsort((-likeness, ~small))[: size + max(RELATIVES_EACH * size, FEWEST_RELATIVES)]
    return near[np.argsort(geometry.ranks[near])]
