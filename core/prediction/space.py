"""The samples as predictions see them, before any label is read.

The constants here and in `learning` were set on the development cohorts of
`benchmarks/subtypes.py` alone.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from core.common.errors import InputError
from core.geometry.matrix import Matrix, checked_matrix, slices
from core.subtypes.views import TINY, block, directions, most_variable

AXES = 100
# The axes of a larger study are found on this many of its samples.
PILOT = 6000
# Past this many samples, the axes come from repeated passes and not from the Gram matrix.
GRAM_SAMPLES = 600
# A gene counts by this power of its deviation, beyond what its values already give it.
EMPHASIS = 0.25
# An axis with this share of the first one's variance is rounding error in single precision.
NEGLIGIBLE = 1e-5


@dataclass(frozen=True)
class Space:
    """Principal axes of the features: each variable gene, and how far it is switched on.

    `places @ loadings` is close to the centred features, and `variances` has an entry for each.
    `spreads` is the variance along each axis. `lengths` is each sample's squared length in all
    features, which averages 1, and `sizes` its distance from the centre in the values as given.
    """

    places: np.ndarray
    lengths: np.ndarray
    sizes: np.ndarray
    spreads: np.ndarray
    loadings: np.ndarray
    variances: np.ndarray

    @classmethod
    def of(cls, X: Matrix, seed: int = 0) -> "Space":
        n = (X := checked_matrix(X)).shape[0]
        pilot = X if n <= PILOT else X[np.random.default_rng(seed).choice(n, PILOT, replace=False)]
        genes = most_variable(pilot)
        describe = _Features(values := block(pilot[:, genes]))
        features = describe(values)
        features -= (centre := features.mean(axis=0))
        loadings = _leading_axes(features, seed)
        if not len(loadings):
            raise InputError("These samples all have the same values, so nothing tells them apart.")

        def placed(values: np.ndarray, features: np.ndarray | None = None) -> list[np.ndarray]:
            features = describe(values) - centre if features is None else features
            lengths = np.einsum("ij,ij->i", features, features)
            return [features @ loadings.T, lengths, describe.sizes(values)]

        parts = [placed(values, features)]
        if n > PILOT:
            parts = [placed(block(X[rows][:, genes])) for rows in slices(n, len(genes))]
        places, lengths, sizes = (
            np.concatenate(each, dtype=float) for each in zip(*parts, strict=True)
        )
        scale = lengths.mean()
        places = (places - places.mean(axis=0)) / scale**0.5
        variances = features.var(axis=0) / scale
        return cls(places, lengths / scale, sizes, places.var(axis=0), loadings, variances)

    def take(self, rows: np.ndarray) -> "Space":
        """Some of the samples, on the axes of all."""
        return replace(
            self, places=self.places[rows], lengths=self.lengths[rows], sizes=self.sizes[rows]
        )


class _Features:
    """Two views, each at unit length so that a noisy sample counts no more than another.

    A class switches a few genes on many times over, while a batch nudges many either way. The
    second view, of values above the median alone, favours the first kind of difference.
    """

    def __init__(self, values: np.ndarray) -> None:
        self.medians = np.median(values, axis=0)
        # Relative to the largest deviation, so that the values' unit does not matter.
        unit = float(values.std(axis=0, dtype=float).max()) or 1
        self.scales = [
            (
                view.mean(axis=0, dtype=float).astype(view.dtype),
                (view.std(axis=0) / unit) ** EMPHASIS / unit,
            )
            for view in self._views(values)
        ]

    def __call__(self, values: np.ndarray) -> np.ndarray:
        pairs = zip(self._views(values), self.scales, strict=True)
        return np.hstack([directions((view - mean) * weight) for view, (mean, weight) in pairs])

    def sizes(self, values: np.ndarray) -> np.ndarray:
        return np.linalg.norm(values - self.scales[0][0], axis=1)

    def _views(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return values, np.maximum(values - self.medians, 0)


def _leading_axes(features: np.ndarray, seed: int) -> np.ndarray:
    """Orthonormal rows, strongest first. There are none if all samples are the same."""
    if len(features) > GRAM_SAMPLES:
        from sklearn.utils.extmath import randomized_svd

        _, sizes, axes = randomized_svd(features, AXES, n_iter=3, random_state=seed)
        return axes[sizes**2 > NEGLIGIBLE * sizes[0] ** 2 + TINY]
    values, vectors = linalg.eigh((features @ features.T).astype(float))
    kept = np.flatnonzero(values > NEGLIGIBLE * values[-1] + TINY)[::-1][:AXES]
    return (vectors[:, kept] / values[kept] ** 0.5).T.astype(features.dtype) @ features
