"""Dividing a whole cohort into subtypes, with no labels."""

from core.subtypes.results import FoundGroup, Split, Subtypes
from core.subtypes.search import find_subtypes, subtype_steps

__all__ = ["FoundGroup", "Split", "Subtypes", "find_subtypes", "subtype_steps"]
