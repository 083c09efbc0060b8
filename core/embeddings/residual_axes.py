"""Fill the axes that the classes cannot: c classes separate along only c - 1."""

from functools import partial

import numpy as np

from core.embeddings.results import Axes
from core.geometry import Geometry
from core.geometry.spectra import NEGLIGIBLE, leading_eigenpairs, settled_eigenpairs


def with_remainder(geometry: Geometry, separating: np.ndarray, prefix: str, dims: int) -> Axes:
    """The separating axes, then the principal axes of what they leave unexplained."""
    count = min(separating.shape[1], dims)
    names = tuple(f"{prefix} {axis + 1}" for axis in range(count))
    if count == dims:
        return Axes(separating[:, :dims], names)
    names += tuple(f"Residual PC {axis + 1}" for axis in range(dims - count))
    which = {0: "No axis separates", 1: "Only the first axis separates"}.get(
        count, f"Only the first {count} axes separate"
    )
    note = f"{which} the classes. “Residual” axes show the largest differences that remain."
    rest = _remaining_axes(geometry, separating, dims - count)
    return Axes(np.column_stack([separating, rest]), names, notes=(note,))


def _remaining_axes(geometry: Geometry, separating: np.ndarray, count: int) -> np.ndarray:
    basis = np.linalg.qr(separating - separating.mean(axis=0))[0]
    rest = geometry.span - basis @ (basis.T @ geometry.span)
    if not rest.size:
        return rest
    solve = partial(leading_eigenpairs, rest.T @ rest)
    turn, values = settled_eigenpairs(solve, count, geometry.ranks, basis=rest)
    axes = rest @ turn[:, values > NEGLIGIBLE * geometry.squared_radii.sum()]
    if axes.size and separating.size:
        # The two kinds of axis have different units; neither should dwarf the other.
        axes *= separating[:, -1].std() / axes[:, 0].std()
    return axes
