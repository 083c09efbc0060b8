"""The table of methods. A new method is one file and one row here."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np

from core.embeddings import isomap, lda, lem, lle, mds, mmp, pca, tsne, umap
from core.embeddings.results import Axes, Request
from core.geometry import Geometry


@dataclass(frozen=True)
class Method:
    """One embedding method of `METHODS`.

    Attributes
    ----------
    name, title, short_title, description, axis_prefix : str
        Its key, and the words that show it.
    fit : callable
        Gives the axes for a geometry and a request.
    uses_kappa : bool
        Whether κ changes the result.
    separate : callable or None
        Gives the class-separating axes of a method that reads labels.
    standard : bool
        Whether it is one of the six that are shown side by side.
    nested : bool
        Whether the first d axes of a larger result are the d-dimensional result.
    extra : str or None
        The optional package that it needs.
    largest_kappa : callable
        Gives the largest κ that it can use on a number of samples.
    """

    name: str
    title: str
    short_title: str
    description: str
    fit: Callable[[Geometry, Request], Axes]
    axis_prefix: str
    uses_kappa: bool = False
    separate: Callable[[Geometry, Request], np.ndarray] | None = None
    standard: bool = True
    nested: bool = True
    extra: str | None = None
    largest_kappa: Callable[[int], int] = lambda n: n - 1

    @property
    def uses_labels(self) -> bool:
        return self.separate is not None

    @property
    def available(self) -> bool:
        return self.extra is None or find_spec(self.extra) is not None

    @property
    def unavailable_reason(self) -> str | None:
        if self.available:
            return None
        return (
            f"{self.short_title} is an optional extra that is not installed. "
            f'In the Eigenscope folder, run: pip install ".[{self.extra}]"'
        )


_ROWS = (
    Method(
        "pca",
        "Principal component analysis",
        "PCA",
        "Shows the largest differences between samples. Start here.",
        pca.pca,
        "PC",
    ),
    Method(
        "lda",
        "Linear discriminant analysis",
        "LDA",
        "Uses your labels to find the view that best separates the classes.",
        lda.lda,
        "LD",
        separate=lda.discriminants,
    ),
    Method(
        "mds",
        "Classical multidimensional scaling",
        "MDS",
        "Places samples so that their distances match how much they differ.",
        mds.mds,
        "MDS",
    ),
    Method(
        "isomap",
        "Isomap",
        "Isomap",
        "Follows chains of similar samples, which shows gradual trends.",
        isomap.isomap,
        "Isomap",
        uses_kappa=True,
    ),
    Method(
        "lle",
        "Locally linear embedding",
        "LLE",
        "Places each sample among the κ that are most like it.",
        lle.lle,
        "LLE",
        uses_kappa=True,
    ),
    Method(
        "lem",
        "Laplacian Eigenmaps",
        "LEM",
        "Keeps similar samples close together, which brings out clusters.",
        lem.lem,
        "LEM",
        uses_kappa=True,
    ),
    Method(
        "mmp",
        "Maximum margin projection",
        "MMP",
        "Uses your labels to push classes apart; unlabelled samples stay near similar ones.",
        mmp.mmp,
        "MMP",
        uses_kappa=True,
        separate=mmp.class_axes,
        standard=False,
    ),
    Method(
        "tsne",
        "t-distributed stochastic neighbour embedding",
        "t-SNE",
        "Shows clusters, but their sizes and the gaps mean little. κ is its perplexity.",
        tsne.tsne,
        "t-SNE",
        uses_kappa=True,
        standard=False,
        nested=False,
        # Near a perplexity of n - 1 all samples are equally close, and there is nothing to draw.
        largest_kappa=lambda n: min(n - 1, max(2, (n - 1) // 2)),
    ),
    Method(
        "umap",
        "Uniform manifold approximation and projection",
        "UMAP",
        "Shows tight clusters, but their sizes and the gaps mean little.",
        umap.umap,
        "UMAP",
        uses_kappa=True,
        standard=False,
        nested=False,
        extra="umap",
        # Its count of neighbours includes the sample itself, and must be below n.
        largest_kappa=lambda n: max(1, n - 2),
    ),
)

METHODS = {method.name: method for method in _ROWS}
