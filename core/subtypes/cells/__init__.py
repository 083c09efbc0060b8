"""The search among single cells, and in very large studies."""

from core.subtypes.cells.parts import cell_divisions
from core.subtypes.cells.verdicts import judge_cells

__all__ = ["cell_divisions", "judge_cells"]
