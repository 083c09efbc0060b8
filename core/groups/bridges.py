"""What a gap is worth when a search found it inside a part of its own making."""

import numpy as np
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import cdist, squareform

from core.common.arrays import evenly
from core.geometry import Geometry
from core.groups import curvature
from core.groups.independent_samples import MOST_SAMPLES
from core.groups.results import FEWEST
from core.groups.separation import separation
from core.groups.spectrum import spectrum_of

# Outside samples bridge a gap if no step through them is longer than this share of it.
SHORTER = 0.75
# The share of a neighbourhood's variance in one direction on a curve, and the price of its parts.
CURVE, PART_OF_A_CURVE = 0.85, 3


def part_price(geometry: Geometry, members: np.ndarray, among: np.ndarray) -> float:
    """What the gap's p-value is multiplied by: infinity if the samples left out fill the gap.

    A line, curve or sheet falls in two once a stretch of it is taken out. A short piece of a
    curve also looks straight, which hides that its gaps are a curve's.
    """
    whole, rows = geometry, np.arange(geometry.n)
    if geometry.n > MOST_SAMPLES or not geometry.exact:
        rows = np.argsort(geometry.ranks)[evenly(geometry.n, MOST_SAMPLES)]
        whole = geometry.cached("bridging samples", lambda: geometry.subset(rows))
    ours, theirs = (among & members)[rows], (among & ~members)[rows]
    if min(ours.sum(), theirs.sum()) < FEWEST or among.all():
        return 1
    signal = spectrum_of(whole).signal
    if not signal.size or curvature.flatness(whole) < curvature.THIN:
        return 1
    if _bridged(whole, signal, ours, theirs):
        return np.inf
    thin = curvature.local_shares(signal, cdist(signal, signal))[0] > CURVE
    return PART_OF_A_CURVE if thin and curvature.is_curved(whole) else 1


def _bridged(whole: Geometry, signal: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> bool:
    # The longest step that any path from our side to each sample must take.
    steps = squareform(cophenet(linkage(signal, "single")))[ours].min(axis=0)
    if (longest := steps[theirs].min()) > SHORTER * cdist(signal[ours], signal[theirs]).min():
        return False
    # What lies between may be a cluster of its own, with a gap on either side.
    side = steps < longest
    enough = min(side.sum(), (~side).sum()) >= FEWEST
    return not (enough and separation(whole, side, searched=True).distinct)
