"""The label-free pictures in which groups are sought and checked."""

from collections.abc import Iterator
from functools import partial

from core.embeddings import Embedding, embed
from core.geometry import Geometry

GRAPH_METHODS = ("isomap", "lle", "lem")
KAPPAS = (5, 10, 20)


def settings(n: int) -> list[tuple[str, int]]:
    kappas = sorted({min(kappa, max(n // 2, 1)) for kappa in KAPPAS})
    return [("pca", 1), *((method, kappa) for method in GRAPH_METHODS for kappa in kappas)]


def pictures(geometry: Geometry, dims: int) -> Iterator[Embedding]:
    for method, kappa in settings(geometry.n):
        draw = partial(embed, geometry, method, dims, kappa)
        yield geometry.cached(("group picture", method, dims, kappa), draw)
