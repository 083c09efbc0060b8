"""Classical multidimensional scaling."""

from dataclasses import replace

from core.embeddings.pca import pca
from core.embeddings.results import Axes, Request
from core.embeddings.scaling import classical_scaling, landmark_count, landmark_scaling
from core.geometry import Geometry

SAME_AS_PCA = "With Euclidean distance, classical MDS is the same picture as PCA."


def mds(geometry: Geometry, request: Request) -> Axes:
    if geometry.metric == "euclidean":
        return replace(pca(geometry, request), notes=(SAME_AS_PCA,))
    if geometry.exact:
        return Axes(classical_scaling(geometry.distances, request.dims, geometry.ranks))
    note = f"MDS is approximate: it uses the distances to {landmark_count(geometry.n)} landmarks."
    return Axes(landmark_scaling(geometry, geometry.distances_from, request.dims), notes=(note,))
