"""Whether a group of samples is real, and what makes it different."""

from core.groups.results import Conclusion, Evidence, Verdict
from core.groups.verdict import assess_group

__all__ = ["Conclusion", "Evidence", "Verdict", "assess_group"]
