"""The search among single cells, and in very large studies."""

from core.subtypes.cells.parts import cell_divisions

__all__ = ["cell_divisions"]
