"""Whether a group of samples is real, and what makes it different."""

from core.groups.results import Evidence, Verdict
from core.groups.verdict import assess_group

__all__ = ["Evidence", "Verdict", "assess_group"]
