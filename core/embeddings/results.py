"""What a method is asked for, and what it gives back."""

from dataclasses import dataclass, field

import numpy as np

from core.samples.labels import Classes


@dataclass(frozen=True)
class Request:
    """Checked settings. `kappa` is below the number of samples."""

    dims: int
    kappa: int
    classes: Classes = field(default_factory=lambda: Classes(np.empty(0, int), ()))


@dataclass(frozen=True)
class Axes:
    """A method's own result: at most `dims` columns, in any sign."""

    coords: np.ndarray
    names: tuple[str, ...] = ()
    pieces: int = 1
    variance_shares: np.ndarray | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Embedding:
    """`coords` is always n x dims; axes that the data cannot fill are zero.

    `kappa` is the value used, or None for a method without one. `pieces` counts the parts of
    the neighbour graph. `variance_shares` has one entry per axis, for PCA and MDS only.
    """

    coords: np.ndarray
    method: str
    kappa: int | None
    axis_names: tuple[str, ...]
    pieces: int = 1
    variance_shares: np.ndarray | None = None
    notes: tuple[str, ...] = ()
