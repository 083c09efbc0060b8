"""A verdict in brief, for the page and the report."""

import numpy as np
from dash import html

from core.analysis.analysis import Analysis
from core.common.wording import listed
from core.groups import Verdict
from dashboard.results.wording import badge


def verdict_badge(verdict: Verdict) -> html.Span:
    words, tone = badge(verdict)
    return html.Span(words, className=f"selection-badge {tone}")


def composition(analysis: Analysis, members: np.ndarray) -> str:
    """Such as `18 EWS and 1 RMS`."""
    classes = analysis.classes
    if not classes.names:
        return ""
    names = [*classes.names, "unlabelled"]
    counts = np.bincount(classes.codes[members] % len(names))
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    named = 3 if len(order) == 3 else 2
    shown = [f"{counts[code]:,}\u00a0{names[code]}" for code in order[:named]]
    others = counts[order[named:]].sum()
    return listed([*shown, f"{others:,}\u00a0others"] if others else shown)
