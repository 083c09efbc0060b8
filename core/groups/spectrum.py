"""The principal axes of the samples under test, and which of them rise above noise."""

from dataclasses import dataclass, field

import numpy as np

from core.geometry import Geometry
from core.geometry.memo import Memo
from core.geometry.spectra import NEGLIGIBLE
from core.groups import cloud
from core.samples.labels import UNLABELLED


@dataclass(frozen=True)
class Spectrum:
    """Every unit axis with a positive eigenvalue, strongest first.

    `signal` holds coordinates in which axes as weak as the noise have faded to nothing.
    `batches` are those that the samples were corrected for, if any.
    """

    axes: np.ndarray
    values: np.ndarray
    signal: np.ndarray
    batches: np.ndarray | None
    memo: Memo = field(default_factory=Memo)

    @property
    def ranks(self) -> np.ndarray:
        """The numbers of leading axes on which a group is sought."""
        ranks = cloud.usable_ranks(len(self.axes))
        return ranks[ranks <= len(self.values)]

    @property
    def independent_share(self) -> float:
        """A corrected pair is one sample and its mirror image, so it counts once."""
        if self.batches is None:
            return 1.0
        sizes = np.bincount(self.batches[self.batches != UNLABELLED])
        return 1 - np.count_nonzero(sizes == 2) / len(self.batches)


def spectrum_of(geometry: Geometry) -> Spectrum:
    return geometry.cached("group spectrum", lambda: _decompose(geometry.gram, geometry.batches))


def _decompose(gram: np.ndarray, batches: np.ndarray | None) -> Spectrum:
    values, axes = np.linalg.eigh(gram)
    values, axes = np.maximum(values[::-1], 0), axes[:, ::-1]
    kept = values > NEGLIGIBLE * values[0]
    last = cloud.usable_ranks(len(gram))[-1]
    # The noise eigenvalues slope upward toward the first axis; follow that slope back.
    noise = values[last] + 1.5 * (values[last] - values[2 * last])
    strong = kept & (values > noise)
    signal = axes[:, strong] * (values[strong] - noise) / np.sqrt(values[strong])
    return Spectrum(axes[:, kept], values[kept], signal, batches)
