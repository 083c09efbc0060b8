"""A second look, for a subtype too small or too loose to have a dense middle of its own.

Counting windows miss it, so its distance on its own markers counts too. The end of an even
gradient is also distant, but is tighter than the rest; a skewed tail has a negative gap score.
"""

import numpy as np
from scipy.special import ndtr, ndtri

from core.geometry import Geometry
from core.groups import cloud, curvature
from core.groups.own_markers import View
from core.groups.results import LEVEL
from core.groups.separation import Separation, agree, given_a_gap
from core.groups.spectrum import spectrum_of

# The scores that reach `LEVEL`, for a loose minority, a tight one and any other group.
LOOSE_PASS, TIGHT_PASS, OTHER_PASS = 3.7, 6.0, 7.5
MINORITY = 1 / 3
# A loose group's spread over the rest's. Where the samples bend, an end can spread by turning.
LOOSE, LOOSE_IF_BENT = 1.2, 2
# The gap score's weight, and its cap: in a large study a bend alone would make it pass.
GAP_WEIGHT, MOST_GAP = 0.7, 3
# However far a few samples lie, each can lower the p-value by this factor at most.
PER_SAMPLE, SMALLEST_P = 1 / 3, 1e-6


def marker_separation(
    geometry: Geometry, members: np.ndarray, whole: View, near: View
) -> Separation:
    """`whole` and `near` are the smaller side's `own_views`."""
    spectrum, small = spectrum_of(geometry), whole.members
    score = (2 * whole.distance + near.distance) / 3
    score += GAP_WEIGHT * min(whole.gap_score * spectrum.independent_share**0.5, MOST_GAP)
    p_gap = float(ndtr(ndtri(LEVEL) + _passing_score(geometry, whole) - score))
    return Separation(
        beyond=whole.beyond == (small == members),
        agrees=agree(small, whole.beyond),
        cloud=given_a_gap(cloud.cloud_p_value(spectrum.axes, small, spectrum.ranks)),
        gap=max(p_gap, PER_SAMPLE ** int(small.sum()), SMALLEST_P),
        on_markers=True,
    )


def _passing_score(geometry: Geometry, view: View) -> float:
    minority, curved = view.members.mean() <= MINORITY, curvature.is_curved(geometry)
    straight = curvature.is_straight(spectrum := spectrum_of(geometry))
    bent = curved or curvature.bent_in_picture(spectrum, view.members)
    if minority and view.looseness > (LOOSE_IF_BENT if bent else LOOSE):
        return LOOSE_PASS
    if curved or (straight and bent):
        return np.inf
    return TIGHT_PASS if minority and not (bent or straight) else OTHER_PASS
