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
    """The samples' places in a few dimensions.

    Attributes
    ----------
    coords : numpy.ndarray
        Samples x dims. Axes that the data cannot fill are zero.
    method : str
        A key of `METHODS`.
    kappa : int or None
        The value used; None for a method without one.
    axis_names : tuple of str
        A title per axis.
    pieces : int
        The number of connected components of the neighbour graph.
    variance_shares : numpy.ndarray or None
        One entry per axis, for PCA and MDS only.
    notes : tuple of str
        What was adjusted or left out, in plain words.
    """

    coords: np.ndarray
    method: str
    kappa: int | None
    axis_names: tuple[str, ...]
    pieces: int = 1
    variance_shares: np.ndarray | None = None
    notes: tuple[str, ...] = ()
