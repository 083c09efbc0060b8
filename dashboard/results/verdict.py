"""A verdict in brief, for the page and the report."""

import numpy as np
from dash import html

from core.analysis.analysis import Analysis
from core.analysis.columns import group_column
from core.analysis.sample_groups import SampleGroup
from core.common.wording import class_title, listed
from core.groups import Verdict
from dashboard.results.wording import badge


def verdict_badge(verdict: Verdict) -> html.Span:
    words, tone = badge(verdict)
    return html.Span(words, className=f"selection-badge {tone}")


def side_names(
    analysis: Analysis, side: SampleGroup, other: SampleGroup | None = None
) -> tuple[str, str]:
    """Both sides of a comparison, as they read inside a sentence."""
    ours = _name(side)
    if other is not None:
        return ours, f"the other {ours}" if _name(other) == ours else _name(other)
    within = within_name(analysis, side)
    return ours, f"the rest of {within}" if within else "the rest"


def _name(side: SampleGroup) -> str:
    return class_name(*side.origin) if side.origin else "the selection"


def class_name(column: str | None, value: str) -> str:
    """A class or a saved group, with its column where its own name would not be understood."""
    return class_title("group" if column == group_column(value) else column, value)


def within_name(analysis: Analysis, side: SampleGroup) -> str | None:
    """The class or subset that `side` is compared inside, if any."""
    if analysis.subset and side.within in (None, analysis.subset[1]):
        return class_name(*analysis.subset)
    column = analysis.label if side.within in analysis.classes.names else None
    return side.within and class_name(column, side.within)


def composition(analysis: Analysis, members: np.ndarray) -> str:
    """Such as `18 EWS and 1 RMS`, or `21 with relapse = 1 and 5 with relapse = 0`."""
    classes = analysis.classes
    if not classes.names:
        return ""
    titles = [class_name(analysis.label, name) for name in classes.names]
    names = [t if t == n else f"with {t}" for t, n in zip(titles, classes.names, strict=True)]
    names.append("unlabelled")
    counts = np.bincount(classes.codes[members] % len(names))
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    named = 3 if len(order) == 3 else 2
    shown = [f"{counts[code]:,}\u00a0{names[code]}" for code in order[:named]]
    others = counts[order[named:]].sum()
    return listed([*shown, f"{others:,}\u00a0others"] if others else shown)
