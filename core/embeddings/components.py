"""Embed each piece of a split neighbour graph alone, then set the pieces side by side.

One embedding of the whole would spend its axes on telling the pieces apart, and shrink each to
a point. Here every piece keeps the shape that it has by itself.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from core.common.errors import InputError
from core.common.threads import in_threads
from core.embeddings.results import Axes, Request
from core.embeddings.scaling import classical_scaling
from core.geometry import EXACT_SAMPLES, Geometry
from core.geometry.graphs import undirected_graph
from core.geometry.spectra import axis_signs, padded

# (the part's own geometry, its positions in the whole, dims) -> its picture
Draw = Callable[[Geometry, np.ndarray, int], Axes]

MOST_PIECES = 2000
# Three methods share each graph, but a sweep over κ should not fill memory with large ones.
MOST_EDGES_KEPT = 20_000
# Sizes are measured on this many axes whatever is asked, so that more axes move nothing.
SIZING_AXES = 3
# Gaps are capped at this many times the widest one needed, or far pieces would look like dots.
FARTHEST = 2.0


@dataclass(frozen=True)
class Piece:
    """Samples whose neighbour graph is connected, with their κ neighbours among themselves."""

    geometry: Geometry
    neighbours: np.ndarray
    # Symmetric, and weighted by distance.
    graph: sparse.csr_array


def piece_by_piece(
    geometry: Geometry,
    request: Request,
    connected: Callable[[Piece, int], Axes],
    to_scale: bool = False,
) -> Axes:
    """Run `connected(piece, dims)` on every piece. `to_scale` says that its units are distances."""
    neighbours, distances = geometry.neighbours(request.kappa)
    graph, count, part = _graph_and_pieces(geometry, request.kappa)

    def draw(alone: Geometry, members: np.ndarray, dims: int) -> Axes:
        inner = np.searchsorted(members, neighbours[members])
        return connected(Piece(alone, inner, undirected_graph(inner, distances[members])), dims)

    if count > 1:
        return side_by_side(geometry, part, draw, request.dims, to_scale)
    if not distances.any():
        return Axes(np.zeros((geometry.n, 0)))
    return connected(Piece(geometry, neighbours, graph), request.dims)


def count_pieces(geometry: Geometry, kappa: int) -> int:
    return _graph_and_pieces(geometry, kappa)[1]


def _graph_and_pieces(geometry: Geometry, kappa: int) -> tuple[sparse.csr_array, int, np.ndarray]:
    def build() -> tuple[sparse.csr_array, int, np.ndarray]:
        graph = undirected_graph(*geometry.neighbours(kappa))
        # The same as weak components in a symmetric graph, and found without transposing it.
        return graph, *connected_components(graph, connection="strong")

    small = geometry.n * kappa <= MOST_EDGES_KEPT
    return geometry.cached(("graph and pieces", kappa), build) if small else build()


def split_note(pieces: int, kappa: int) -> str:
    return (
        f"The gaps between groups are not to scale: at κ = {kappa} the samples fall into "
        f"{pieces:,} pieces with no neighbours in common. A larger κ may join them."
    )


def side_by_side(
    geometry: Geometry,
    part: np.ndarray,
    draw: Draw,
    dims: int,
    to_scale: bool,
) -> Axes:
    """Draw each numbered part with `draw`, and place the drawings apart."""
    if part.max() >= MOST_PIECES:
        raise InputError(f"The neighbour graph falls into {part.max() + 1:,} pieces. Raise κ.")
    parts = np.split(np.argsort(part, kind="stable"), np.cumsum(np.bincount(part))[:-1])
    parts.sort(key=lambda members: geometry.ranks[members].min())
    width = max(dims, SIZING_AXES)
    each: Callable[..., Iterator[Axes]] = map if geometry.n <= EXACT_SAMPLES else in_threads
    drawings = list(each(lambda members: _drawing(geometry, members, draw, width, to_scale), parts))
    radii = [np.linalg.norm(axes.coords[:, :SIZING_AXES], axis=1).max() for axes in drawings]
    centroids = np.array([geometry.span[members].mean(axis=0) for members in parts])
    places = _places(centroids, np.array(radii), width)
    coords = np.empty((geometry.n, width))
    for members, axes, place in zip(parts, drawings, places, strict=True):
        coords[members] = axes.coords + place
    notes = tuple(dict.fromkeys(note for axes in drawings for note in axes.notes))
    pieces = sum(axes.pieces for axes in drawings)
    return Axes((coords - coords.mean(axis=0))[:, :dims], pieces=pieces, notes=notes)


def _drawing(
    geometry: Geometry,
    members: np.ndarray,
    draw: Draw,
    dims: int,
    to_scale: bool,
) -> Axes:
    """One part about its own centre, as large as it is in the data."""
    if np.ptp(geometry.identical()[members]) == 0:
        return Axes(np.zeros((len(members), dims)))
    alone = geometry.piece(members)
    axes = draw(alone, members, dims)
    shape = padded(axes.coords - axes.coords.mean(axis=0), dims)
    if not to_scale:
        spread = np.sqrt(alone.squared_radii.mean())
        shape *= spread / np.sqrt(shape[:, :SIZING_AXES].var(axis=0).sum())
    return replace(axes, coords=shape * axis_signs(shape, geometry.ranks[members]))


def _places(centroids: np.ndarray, radii: np.ndarray, dims: int) -> np.ndarray:
    """Centres that follow the pieces' centroids, with gaps wider than the pieces themselves."""
    radii = np.maximum(radii, radii.max() / 10 or 1)
    needed = np.add.outer(radii, radii) + 2.1 * np.maximum.outer(radii, radii)
    apart = np.array([np.linalg.norm(centroids - centroid, axis=1) for centroid in centroids])
    tightest = (apart / needed)[np.triu_indices(len(radii), 1)].min()
    gaps = np.clip(apart / max(tightest, 1e-9), needed, FARTHEST * needed.max())
    np.fill_diagonal(gaps, 0)
    numbers = np.arange(len(radii))
    places = padded(classical_scaling(gaps, dims, numbers), dims)
    places *= axis_signs(places, numbers)
    # A flat view can hide one piece behind another: slide each right until it is in the clear.
    order = np.argsort(np.round(places[:, 0] / needed.max(), 6), kind="stable")
    for done, piece in enumerate(order[1:], start=1):
        placed = order[:done]
        room = needed[piece, placed] ** 2 - (places[placed, 1] - places[piece, 1]) ** 2
        close = room > 1e-6 * needed[piece, placed] ** 2
        clear = places[placed[close], 0] + np.sqrt(room[close])
        places[piece, 0] = clear.max(initial=places[piece, 0])
    return places
