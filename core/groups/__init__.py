"""Whether a group of samples is real, and what makes it different."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from core.groups.results import Conclusion, Evidence, Verdict

__all__ = ["Conclusion", "Evidence", "Verdict", "assess_group"]

if TYPE_CHECKING:
    from core.groups.verdict import assess_group
else:

    def __getattr__(name: str) -> Any:
        """Markers are often wanted without a verdict, which loads much of SciPy."""
        if name != "assess_group":
            raise AttributeError(name)
        return import_module("core.groups.verdict").assess_group
