"""The principal axes of the samples under test, and which of them rise above noise."""

from dataclasses import dataclass

import numpy as np

from core.geometry import Geometry
from core.geometry.spectra import NEGLIGIBLE
from core.groups import cloud


@dataclass(frozen=True)
class Spectrum:
    """Every unit axis with a positive eigenvalue, strongest first.

    `signal` holds coordinates in which axes as weak as the noise have faded to nothing.
    """

    axes: np.ndarray
    values: np.ndarray
    signal: np.ndarray

    @property
    def ranks(self) -> np.ndarray:
        """The numbers of leading axes on which a group is sought."""
        ranks = cloud.usable_ranks(len(self.axes))
        return ranks[ranks <= len(self.values)]


def spectrum_of(geometry: Geometry) -> Spectrum:
    return geometry.cached("group spectrum", lambda: _decompose(geometry.gram))


def _decompose(gram: np.ndarray) -> Spectrum:
    values, axes = np.linalg.eigh(gram)
    values, axes = np.maximum(values[::-1], 0), axes[:, ::-1]
    kept = values > NEGLIGIBLE * values[0]
    last = cloud.usable_ranks(len(gram))[-1]
    # The noise eigenvalues slope upward toward the first axis; follow that slope back.
    noise = values[last] + 1.5 * (values[last] - values[2 * last])
    strong = kept & (values > noise)
    signal = axes[:, strong] * (values[strong] - noise) / np.sqrt(values[strong])
    return Spectrum(axes[:, kept], values[kept], signal)
