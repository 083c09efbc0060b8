"""Does a group without a gap lie at one end of a real axis of variation?"""

import numpy as np
from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree
from scipy.spatial.distance import cdist

from core.geometry import Geometry
from core.geometry.matrix import slices
from core.groups.bends import CURVE, local_shares
from core.groups.gap import clear_break
from core.groups.spectrum import spectrum_of

MOST_AXES = 8
# The share of the samples at the end that must be selected, beyond what chance would select.
AT_THE_END = 0.6


def ends_gradient(geometry: Geometry, members: np.ndarray) -> bool:
    spectrum = spectrum_of(geometry)
    axes, values = spectrum.axes[:, :MOST_AXES], spectrum.values[:MOST_AXES]
    if not len(values):
        return False
    # A few noisy samples make a long axis of their own, which no other sample shares.
    noisiness = geometry.squared_radii @ axes**2 / geometry.squared_radii.mean()
    edge = geometry.cached("shuffled edge", lambda: shuffled_edge(geometry))
    strong = axes[:, values > edge * np.maximum(noisiness, 1)]
    small = members if members.mean() <= 0.5 else ~members
    places = strong @ (small @ strong)
    if not strong.size or not _at_the_end(places, small) or _in_two(places):
        return False
    course = _along_curve(spectrum.signal)
    return course is None or _at_the_end(course, small) or _at_the_end(-course, small)


def shuffled_edge(geometry: Geometry) -> float:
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


def _along_curve(signal: np.ndarray) -> np.ndarray | None:
    """Each sample's distance from one end, if the samples lie on a curve."""
    if signal.shape[1] < 2:
        return None
    distances = cdist(signal, signal)
    if local_shares(signal, distances)[0] < CURVE:
        return None
    lengths = distances / distances.max() + 1e-6  # A length of zero would mean no edge.
    near = lengths <= np.partition(lengths, 5, axis=1)[:, 5, None]
    graph = lengths * (near | (minimum_spanning_tree(lengths).toarray() > 0))
    end = dijkstra(graph, directed=False, indices=distances.sum(axis=1).argmin()).argmax()
    return dijkstra(graph, directed=False, indices=end)
