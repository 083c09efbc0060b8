"""Whether depth can account for a difference. Cell types really differ in RNA content."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.polynomial.legendre import legvander

from core.common.arrays import dense, evenly
from core.common.wording import listed
from core.geometry import Geometry
from core.groups.results import FEWEST, ColumnMatch, Evidence
from core.groups.technical_measures import DEPTH, DETECTED, LOADING, MOST_GENES, MOST_ROWS
from core.quality.checks import FEWEST_COMPARED_GENES
from core.samples.columns import name_words

# Values are those of single cells if this share of them is undetected.
LEAST_UNDETECTED = 1 / 3
# Depth explains a difference from this share of that in values, or of that in detection.
IN_VALUES, IN_DETECTION = 0.5, 0.95
CURVE_DEGREE = 4

_MEASURES = DEPTH, DETECTED, LOADING
_DEPTH_NAMES = re.compile(
    r"\b(depth|reads|counts?|umis?|ncount|nfeature|n (genes|features?)|(lib|library) size"
    r"|size factors?)\b"
)
_OF_SOME_GENES = {"mito", "mt", "ribo", "hb", "ercc", "spike", "pct", "percent", "share"}
_DEFINITION = (
    "Fewer reads change all genes of one abundance alike. Each gene's difference between the two "
    "sides is fitted by a curve of its abundance, and sampling noise "
    "is taken off. Depth is named as a cause if that curve accounts for half of the difference, or "
    "for nearly all of the difference in which genes are detected."
)


def beyond_depth(
    geometry: Geometry, members: np.ndarray, matches: Sequence[ColumnMatch], columns: Sequence[str]
) -> tuple[list[str], tuple[Evidence, ...]]:
    """The measures of depth that go with a group and yet cannot have made it, and why."""
    depths = [match for match in matches if _is_depth(match)]
    sides = np.flatnonzero(members), np.flatnonzero(~members)
    if not depths or min(map(len, sides)) < FEWEST:
        return [], ()
    rows = np.concatenate([side[evenly(len(side), MOST_ROWS)] for side in sides])
    X = geometry.X[rows]
    values = dense(X[:, evenly(X.shape[1], MOST_GENES)]).astype(float)
    values, inside = values[:, np.ptp(values, axis=0) > 0], members[rows]
    # Scaling moves a gene's zeros, but leaves them its lowest value.
    detected = values > values.min(axis=0)
    if values.shape[1] < FEWEST_COMPARED_GENES:
        return [], ()
    if detected.mean() <= 1 - LEAST_UNDETECTED:
        abundance = (detected[inside].mean(axis=0) + detected[~inside].mean(axis=0)) / 2
        # All of them, or one that matched nothing alone would take the others' place in a pair.
        cleared = [*_MEASURES, *filter(names_depth, columns)]
    elif depths := [match for match in depths if match.column == DETECTED]:
        deeper = max(inside, ~inside, key=lambda side: detected[side].mean())
        levels = values[deeper].mean(axis=0)
        abundance, cleared = levels.argsort().argsort() / len(levels), [DETECTED]
    else:
        # In bulk, the sequencer sets the totals, so a group that follows them is always suspect.
        return [], ()
    share = _explained(values, inside, abundance)
    if share >= IN_VALUES or _explained(detected, inside, abundance) >= IN_DETECTION:
        return [], ()
    names = listed(f"the {m.column}" if m.measured else f"“{m.column}”" for m in depths)
    finding = (
        f"The two sides also differ in {names}, as kinds of cell do. Depth accounts for only "
        f"about {share:.0%} of the difference in expression, so it is not the cause."
    )
    return cleared, (Evidence("Depth", finding, _DEFINITION),)


def names_depth(column: str) -> bool:
    """True for `total_counts` or `nFeature_RNA`, but not for `pct_counts_mt`."""
    words = name_words(column)
    return bool(_DEPTH_NAMES.search(" ".join(words))) and _OF_SOME_GENES.isdisjoint(words)


def _is_depth(match: ColumnMatch) -> bool:
    if match.measured:
        return match.column in _MEASURES
    return match.role == "technical" and names_depth(match.column)


def _explained(values: np.ndarray, inside: np.ndarray, abundance: np.ndarray) -> float:
    """The share of the squared difference between the sides that follows the genes' abundance."""
    sides = values[inside], values[~inside]
    difference = sides[0].mean(axis=0) - sides[1].mean(axis=0)
    noise = sum(side.var(axis=0, ddof=1).mean() / len(side) for side in sides)
    curves = legvander(2 * abundance - 1, CURVE_DEGREE)
    fitted = curves @ np.linalg.lstsq(curves, difference)[0]
    common, own = np.mean(fitted**2), np.mean((difference - fitted) ** 2) - noise
    return float(common / (common + own)) if own > 0 else 1.0
