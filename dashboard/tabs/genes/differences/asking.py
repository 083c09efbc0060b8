"""What the store "differences-asked" stands for: a scope, and the design's settings as a view."""

from typing import Any

from core.analysis.analysis import Analysis
from core.analysis.difference_options import DifferenceOptions
from core.analysis.differences import Differences
from dashboard.address import View
from dashboard.results.difference_settings import CutOffs, cut_offs, difference_options
from dashboard.services import Services


def asked(services: Services, question: dict[str, Any]) -> tuple[Analysis, DifferenceOptions]:
    """All genes are tested, whatever panel is embedded."""
    analysis = services.analysis(question["scope"]).changed(panel=None)
    return analysis, difference_options(View(question["view"]), analysis)


def answered(services: Services, question: dict[str, Any]) -> tuple[Analysis, Differences]:
    """Raises `InputError` with the reason why the design cannot be tested."""
    analysis, options = asked(services, question)
    return analysis, analysis.differences(options)


def limits_of(fdr: float, fold: float) -> CutOffs:
    return cut_offs(View({"differences-fdr": fdr, "differences-fold": fold}))
