"""scikit-learn's calls for the five label-free embeddings."""

import warnings
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.manifold import ClassicalMDS, Isomap, LocallyLinearEmbedding, SpectralEmbedding
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import kneighbors_graph

LABEL_FREE = ("pca", "mds", "isomap", "lle", "lem")
NONLINEAR = ("isomap", "lle", "lem")
DIMS, KAPPA = 3, 10


def plain_call(method: str, X: np.ndarray) -> np.ndarray:
    """The estimator with its defaults, given the matrix."""
    shared = {"n_components": DIMS, "n_neighbors": KAPPA}
    model = {
        "pca": PCA(DIMS, random_state=0),
        "mds": ClassicalMDS(DIMS),
        "isomap": Isomap(**shared),
        "lle": LocallyLinearEmbedding(**shared, random_state=0),
        "lem": SpectralEmbedding(**shared, random_state=0),
    }[method]
    # They warn of graphs in pieces, which the benchmarks report themselves.
    with warnings.catch_warnings(action="ignore"):
        return model.fit_transform(X)


def same_definition(method: str, X: np.ndarray) -> np.ndarray:
    """As `plain_call`, but with exact PCA, and LEM on the 0/1 graph that Eigenscope uses."""
    if method == "pca":
        return PCA(DIMS, svd_solver="arpack", random_state=0).fit_transform(X)
    return _eigenmap(kneighbors_graph(X, KAPPA)) if method == "lem" else plain_call(method, X)


def from_shared_distances(X: np.ndarray) -> None:
    """All five with one distance matrix. PCA is then MDS; LLE accepts no distances."""
    distances = pairwise_distances(X)
    ClassicalMDS(DIMS, metric="precomputed").fit_transform(distances)
    with warnings.catch_warnings(action="ignore"):
        Isomap(n_components=DIMS, n_neighbors=KAPPA, metric="precomputed").fit_transform(distances)
    _eigenmap(kneighbors_graph(distances, KAPPA, metric="precomputed"))
    plain_call("lle", X)


def _eigenmap(nearest: Any) -> np.ndarray:
    model = SpectralEmbedding(DIMS, affinity="precomputed", random_state=0)
    with warnings.catch_warnings(action="ignore"):
        return model.fit_transform(nearest.maximum(nearest.T))
