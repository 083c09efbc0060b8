"""The part of a verdict that reads the expression values alone."""

from dataclasses import replace

import numpy as np

from core.geometry import Geometry
from core.groups import gap, sentences
from core.groups.curvature import THIN, flatness
from core.groups.gradient import CLEAN_SPLIT, ends_gradient, is_filled
from core.groups.independent_samples import Counted
from core.groups.marker_separation import marker_separation
from core.groups.own_markers import View, own_views
from core.groups.results import FEWEST, LEVEL, Evidence, Kind, Verdict
from core.groups.separation import Separation, separation
from core.groups.spectrum import spectrum_of

OUTLIER_NEIGHBOURS = 3
OUTLYING = 3.5
# A gap this close to passing rules out a gradient.
NEAR_MISS = 0.1


def judge_shape(whole: Geometry, counted: Counted, tries: int, price: float = 1) -> Verdict:
    """`tries` counts the groups that a search tested, if any, and `price` is `part_price`."""
    geometry, members = counted.geometry, counted.members
    if min(counted.sizes) < FEWEST:
        headline = sentences.too_few(*counted.sizes, by_subject=counted.merged)
        return Verdict("too_few", "shape", headline, _outlier_evidence(counted))
    found = separation(geometry, members, searched=tries > 0).at(price)
    kind: Kind = "not_separated"
    unsettled = False
    if found.p_value * _multiplicity(tries) > LEVEL and len(spectrum_of(geometry).values):
        views = own_views(geometry, members if members.mean() <= 0.5 else ~members)
        second = marker_separation(geometry, members, *views)
        # On a curve, distance says nothing about a gap.
        if price == 1 and second.distinct and second.p_value < found.p_value:
            found = second
        if not found.distinct:
            kind, unsettled = _without_a_gap(geometry, views, found, second)
    p_value = min(1.0, found.p_value * _multiplicity(tries))
    evidence = sentences.separation_evidence(found, members)
    if p_value <= LEVEL:
        kind = "distinct"
    elif found.distinct:
        evidence = (*evidence, sentences.search_evidence(tries, p_value))
    elif unsettled or kind == "gradient":
        evidence = (sentences.UNSETTLED if unsettled else sentences.GRADIENT, *evidence)
    headline = sentences.shape_headline(kind, found, members, unsettled)
    projection = _projection(whole, counted, tested=kind != "not_separated" or found.distinct)
    verdict = Verdict(kind, "shape", headline, evidence, p_value, found.p_value)
    return replace(verdict, projection=projection, unsettled=unsettled)


def _without_a_gap(
    geometry: Geometry, views: tuple[View, View], first: Separation, second: Separation
) -> tuple[Kind, bool]:
    """The kind, and whether these samples leave it unsettled."""
    whole = views[0]
    if ends_gradient(geometry, whole.members):
        filled = first.p_value > NEAR_MISS and is_filled(geometry, *views)
        return ("gradient", False) if filled else ("not_separated", True)
    # The middle of a curve is split off cleanly too, and there a gap would have shown.
    clean = second.cloud <= LEVEL and whole.distance >= CLEAN_SPLIT and flatness(geometry) < THIN
    return "not_separated", clean


def _multiplicity(tries: int) -> float:
    """Most tries have no chance of passing. benchmarks/calibration.py checks this price."""
    return 3 + tries / 4 if tries else 1


def _projection(whole: Geometry, counted: Counted, tested: bool) -> np.ndarray | None:
    """Every sample's place: in the mean of the tested views, or in the held-out ones alone.

    A fitted view parts even a random selection a little, so it is shown only where it was earned.
    """
    spectrum, members = spectrum_of(counted.geometry), counted.members
    if not len(spectrum.values):
        return None
    weights = gap.view_weights(spectrum, members)
    shown = slice(0 if tested else gap.FITTED_VIEWS, None)
    tested_places = gap.views(spectrum, members, weights)[shown].mean(axis=0)
    places = np.zeros(whole.n)
    if whole.n > len(members):
        along = weights[shown].mean(axis=0) * (members @ spectrum.axes) / spectrum.values
        places = _extended(whole, counted, spectrum.axes @ along)
    places[counted.positions] = tested_places
    rest, group = gap.medians(tested_places, members)
    # Medians that nearly meet, or are the wrong way round, set no usable scale.
    return (places - rest) / max(group - rest, tested_places.std(), 1e-12)


def _extended(whole: Geometry, counted: Counted, weights: np.ndarray) -> np.ndarray:
    """Places for samples that were not tested, from weights on those that were."""
    spread = np.zeros((whole.n, 1))
    spread[counted.positions, 0] = weights
    places = whole.gram_times(spread)[:, 0]
    return places - places[counted.positions].mean()


def _outlier_evidence(counted: Counted) -> tuple[Evidence, ...]:
    """How far the few lie from the many, against how far the many lie from one another."""
    of_members = counted.sizes[0] <= counted.sizes[1]
    few = counted.members if of_members else ~counted.members
    if max(counted.sizes) < FEWEST:
        return ()
    nearest = np.sort(counted.geometry.distances[:, ~few], axis=1)
    ours = nearest[few, :OUTLIER_NEIGHBOURS].mean(axis=1)
    usual = nearest[~few, 1 : OUTLIER_NEIGHBOURS + 1].mean(axis=1)
    if not (typical := np.median(usual)) > 0:
        return ()
    spread = 1.4826 * np.median(np.abs(usual - typical))
    far = ours > max(typical + OUTLYING * spread, np.quantile(usual, 0.95))
    return (sentences.outlier_evidence(far, float(np.median(ours) / typical), of_members),)
