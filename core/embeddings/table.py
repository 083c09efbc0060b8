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
        "The directions in which the samples vary most.",
        pca.pca,
        "PC",
    ),
    Method(
        "lda",
        "Linear discriminant analysis",
        "LDA",
        "The directions that best separate the labelled classes.",
        lda.lda,
        "LD",
        separate=lda.discriminants,
    ),
    Method(
        "mds",
        "Classical multidimensional scaling",
        "MDS",
        "Keeps the distances between all samples as well as a flat picture can.",
        mds.mds,
        "MDS",
    ),
    Method(
        "isomap",
        "Isomap",
        "Isomap",
        "Keeps distances measured along chains of neighbours, which unrolls curved shapes.",
        isomap.isomap,
        "Isomap",
        uses_kappa=True,
    ),
    Method(
        "lle",
        "Locally linear embedding",
        "LLE",
        "Keeps the way each sample is a blend of its κ nearest neighbours.",
        lle.lle,
        "LLE",
        uses_kappa=True,
    ),
    Method(
        "lem",
        "Laplacian Eigenmaps",
        "LEM",
        "Keeps neighbours close together, which draws out clusters.",
        lem.lem,
        "LEM",
        uses_kappa=True,
    ),
    Method(
        "mmp",
        "Maximum margin projection",
        "MMP",
        "Pushes the labelled classes apart while unlabelled samples stay near their neighbours.",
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
        "Keeps close neighbours together; sizes and gaps mean little. κ is its perplexity.",
        tsne.tsne,
        "t-SNE",
        uses_kappa=True,
        standard=False,
        nested=False,
    ),
    Method(
        "umap",
        "Uniform manifold approximation and projection",
        "UMAP",
        "Packs neighbours into tight islands; sizes and gaps mean little.",
        umap.umap,
        "UMAP",
        uses_kappa=True,
        standard=False,
        nested=False,
        extra="umap",
    ),
)

METHODS = {method.name: method for method in _ROWS}
