"""UMAP, from the optional umap-learn package, on the geometry's own distances."""

import warnings

import numpy as np

from core.embeddings.layouts import optimised_layout
from core.embeddings.results import Axes, Request
from core.geometry import Geometry


def umap(geometry: Geometry, request: Request) -> Axes:
    return optimised_layout(geometry, request, _optimise)


def _optimise(distances: np.ndarray, start: np.ndarray, kappa: int) -> np.ndarray:
    if len(start) < 3:
        return start
    # The package warns of features that are not used here: TensorFlow, and inverse transforms.
    with warnings.catch_warnings(action="ignore"):
        from umap import UMAP

        model = UMAP(
            # Its count of neighbours includes the sample itself.
            n_neighbors=min(kappa + 1, len(start) - 1),
            n_components=start.shape[1],
            metric="precomputed",
            init=start,
            random_state=0,
            n_jobs=1,
        )
        return model.fit_transform(distances)
