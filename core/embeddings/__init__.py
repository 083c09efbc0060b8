"""Low-dimensional pictures of a geometry."""

from core.embeddings.alignment import align_axes
from core.embeddings.api import embed, fit_embedding
from core.embeddings.pca import gene_loadings
from core.embeddings.results import Embedding
from core.embeddings.table import METHODS, Method

__all__ = [
    "METHODS",
    "Embedding",
    "Method",
    "align_axes",
    "embed",
    "fit_embedding",
    "gene_loadings",
]
