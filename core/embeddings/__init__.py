"""Low-dimensional pictures of a geometry."""

from core.embeddings.api import embed, fit_embedding
from core.embeddings.results import Embedding
from core.embeddings.table import METHODS, Method

__all__ = ["METHODS", "Embedding", "Method", "embed", "fit_embedding"]
