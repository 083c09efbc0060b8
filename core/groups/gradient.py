"""Does a group lie at one end of a real axis of variation, with the space between filled?"""

from functools import partial

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra, minimum_spanning_tree
from scipy.spatial.distance import cdist
from scipy.special import bdtrc

from core.geometry import Geometry
from core.geometry.matrix import slices
from core.groups.curvature import THIN, flatness, local_shares
from core.groups.gap import REACH, clear_break, medians
from core.groups.own_markers import View
from core.groups.spectrum import spectrum_of

MOST_AXES = 8
# The share of the samples at the end that must be selected, beyond what chance would select.
AT_THE_END = 0.6
# Data with this share of its variance in the signal has no noise to speak of.
CLEAN = 0.9
# A neighbourhood with this share of its variance in one direction lies on a curve.
CURVE = 0.8
NEIGHBOURS = 5
# The middle must be shown, at this level, to hold over this share of what the sparser side holds.
FILLED, FILLED_LEVEL = 0.25, 0.1
# A gap score that is too near passing, and a distance at which markers split the sides cleanly.
DIP, CLEAN_SPLIT = 1.8, 3.3
# Along an even line the middle holds at least this share of what the denser side holds.
EVEN = 0.5
FEWEST_ON_A_CURVE, FEWEST_ON_A_SHEET = 40, 60


def ends_gradient(geometry: Geometry, members: np.ndarray) -> bool:
    spectrum, small = spectrum_of(geometry), members if members.mean() <= 0.5 else ~members
    if not len(spectrum.values):
        return False
    strong, signal = _strong_axes(geometry), spectrum.signal
    places = strong @ (small @ strong)
    straight = bool(strong.size) and _at_the_end(places, small) and not _in_two(places)
    # Shuffling cannot expose a surface rolled up in a few genes, but there noise is no rival.
    if signal.shape[1] < 2 or not (straight or (signal**2).sum() > CLEAN * spectrum.values.sum()):
        return straight
    distances = cdist(signal, signal)
    shares = local_shares(signal, distances)
    if shares[0] < CURVE and (straight or shares[:2].sum() < THIN):
        return straight
    # The middle of an arc is the end of a straight axis, yet no end of the arc.
    course = geometry.cached("group course", lambda: _course(distances))
    return (_at_the_end(course, small) or _at_the_end(-course, small)) and not _in_two(course)


def is_filled(geometry: Geometry, whole: View, near: View) -> bool:
    """Positive evidence that samples lie all the way between the two sides.

    The lack of a significant gap is no such evidence: a small subtype lacks one too.
    """
    signal, clean = spectrum_of(geometry).signal, max(whole.distance, near.distance) >= CLEAN_SPLIT
    straight = _fills(whole, clean) and whole.gap_score < DIP
    if flatness(geometry) < THIN:
        return straight and not clean
    if clean and not _is_traced(signal, straight):
        return False
    if straight or signal.shape[1] < 2:
        return straight
    # A straight view crowds a curve's ends together, so count along the curve.
    course = geometry.cached("group course", lambda: _course(cdist(signal, signal)))
    rest, group = medians(course, whole.members)
    return _fills(View(course * np.sign(group - rest), whole.members), clean)


def _is_traced(signal: np.ndarray, straight: bool) -> bool:
    """Whether enough samples trace a curve or an evenly filled sheet to excuse a clean split.

    Few samples raise only two or three axes above the noise, so two classes look thin as well.
    """
    if len(signal) < FEWEST_ON_A_CURVE or not signal.size:
        return False
    on_a_sheet = straight and len(signal) >= FEWEST_ON_A_SHEET
    return on_a_sheet or bool(local_shares(signal, cdist(signal, signal))[0] >= CURVE)


def _fills(view: View, clean: bool) -> bool:
    """Any cut of an even line is clean, so there the middle must be as full as the ends."""
    rest, group = medians(view.places, view.members)
    centres = np.array([[(rest + group) / 2], [rest], [group]])
    middle, *sides = (abs(view.places - centres) < REACH * (group - rest)).sum(axis=1)
    p_sparse = bdtrc(middle - 1, middle + min(sides), FILLED / (1 + FILLED))
    even = middle >= EVEN * max(sides)
    return bool(p_sparse <= FILLED_LEVEL and (even or not clean))


def _strong_axes(geometry: Geometry) -> np.ndarray:
    spectrum = spectrum_of(geometry)
    axes, values = spectrum.axes[:, :MOST_AXES], spectrum.values[:MOST_AXES]
    # A few noisy samples make a long axis of their own, which no other sample shares.
    noisiness = geometry.squared_radii @ axes**2 / geometry.squared_radii.mean()
    edge = geometry.cached("shuffled edge", lambda: null_eigenvalue_bound(geometry))
    return axes[:, values > edge * np.maximum(noisiness, 1)]


def null_eigenvalue_bound(geometry: Geometry) -> float:
    """A bound on the first eigenvalue once each gene is shuffled, from the genes' variances.

    This is the upper edge of the Marchenko-Pastur law plus four Tracy-Widom deviations.
    """
    n, profiles = geometry.n, geometry.profiles
    parts = slices(geometry.n_genes, n)
    variances = np.concatenate([profiles.block(genes=part).var(axis=0, ddof=1) for part in parts])
    if not variances.any():
        return np.inf
    poles = variances.max() * (1 + np.geomspace(1e-3, 1e3, 60))
    edge = min((n - 1) * pole + (variances / (1 - variances / pole)).sum() for pole in poles)
    roots = np.sqrt([n - 1, variances.sum() ** 2 / (variances**2).sum()])
    return float(edge * (1 + 4 * (1 / roots).sum() ** (1 / 3) / roots.sum()))


def _at_the_end(places: np.ndarray, group: np.ndarray) -> bool:
    found = group[np.argsort(-places)[: group.sum()]].mean()
    return bool((found - group.mean()) / (1 - group.mean()) >= AT_THE_END)


def _in_two(places: np.ndarray) -> bool:
    """An axis that is half empty joins clusters, and is no gradient."""
    upper = clear_break(places)
    return upper is not None and places[upper].min() - places[~upper].max() > np.ptp(places) / 3


def _course(distances: np.ndarray) -> np.ndarray:
    """Each sample's place between the two ends, measured along chains of neighbours."""
    lengths = distances / distances.max() + 1e-6  # A length of zero would mean no edge.
    near = lengths <= np.partition(lengths, NEIGHBOURS, axis=1)[:, NEIGHBOURS, None]
    if connected_components(near, directed=False)[0] > 1:
        near |= minimum_spanning_tree(lengths).toarray() > 0
    walk = partial(dijkstra, sparse.csr_array(lengths * near), directed=False)
    from_one_end = walk(indices=walk(indices=distances.sum(axis=1).argmin()).argmax())
    return from_one_end - walk(indices=from_one_end.argmax())
