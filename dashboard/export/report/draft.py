"""What the sections of a report share while it is written."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from core.analysis.analysis import Analysis
from core.analysis.columns import DRAWN_LABELS
from dashboard.address import View

# A section yields its components, with a `Progress` between any two.
Section = Iterator[Any]


@dataclass
class Draft:
    """Sections add to `findings`, which open the report, and to `methods`, which close it.

    So the methods paragraph tells of what was really done, and of nothing else.
    """

    analysis: Analysis
    view: View
    selection: Any
    findings: list[Any] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)


def drawn_warning(analysis: Analysis) -> list[str]:
    """It stands beside every accuracy, since a reader may see one section alone."""
    return [DRAWN_LABELS] if analysis.label_is_drawn else []
