"""C4.5's decision tree on numeric axes: growth by gain ratio, then pessimistic pruning.

A set of training samples is a Python integer with one bit per sample, so that pruning and rule
building count with `&` and `bit_count`. The tolerances are those of Weka's J48.
"""

from functools import lru_cache
from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, xlogy

MIN_LEAF = 2
# Values closer than this cannot be cut apart, so axes should be on a scale near 1.
MIN_GAP = 1e-5
ROUNDING = 1e-6


class Branch(NamedTuple):
    """Samples with `axis` at or below `threshold` go to `low`. A leaf is its class code."""

    axis: int
    threshold: float
    below: int
    low: "Tree"
    high: "Tree"


Tree = Branch | int


class Cut(NamedTuple):
    """The best threshold of one axis at one node: the last value on its low side, and the next."""

    axis: int
    gain: float
    ratio: float
    last_low: float
    first_high: float


class TrainingSet:
    """Samples to grow trees on. Trees on the first 2, 3, ... axes share their search for cuts."""

    def __init__(self, X: np.ndarray, codes: np.ndarray, n_classes: int) -> None:
        self.n, self.n_classes = len(codes), n_classes
        self.everyone = (1 << self.n) - 1
        self.members = [_as_bits(codes == code) for code in range(n_classes)]
        self._axes = np.ascontiguousarray(X.T, dtype=np.float64)
        self._order = np.argsort(self._axes, axis=1, kind="stable")
        self._sorted = np.take_along_axis(self._axes, self._order, axis=1)
        self._sorted_codes = codes.astype(np.min_scalar_type(n_classes))[self._order]
        sizes = np.arange(self.n + 1)
        self._n_log_n = xlogy(sizes, sizes) / np.log(2)
        self._cuts: dict[int, list[Cut]] = {}
        self._majorities: dict[int, tuple[int, int, int]] = {}
        self._thresholds: dict[Cut, tuple[float, int]] = {}

    def counts(self, samples: int) -> list[int]:
        return [(samples & members).bit_count() for members in self.members]

    def grow(self, dims: int) -> Tree:
        """The unpruned tree on the first `dims` axes."""
        return self._grow(self.everyone, dims)[0]

    def prune(self, tree: Tree, confidence: float) -> Tree:
        """Replace a subtree by a leaf, or by its larger branch, if that should do as well."""
        return self._prune(tree, self.everyone, confidence)[0]

    def _grow(self, samples: int, dims: int) -> tuple[Tree, int]:
        """A subtree and its training errors. A split that saves no error is undone."""
        code, size, errors = self._majority(samples)
        leaf = code, errors
        if not errors or size < 2 * MIN_LEAF:
            return leaf
        if samples not in self._cuts:
            self._cuts[samples] = self._best_cuts(samples, size)
        cut = _choose([cut for cut in self._cuts[samples] if cut.axis < dims])
        if cut is None:
            return leaf
        threshold, below = self._threshold(cut)
        low, low_errors = self._grow(samples & below, dims)
        high, high_errors = self._grow(samples & ~below, dims)
        if low_errors + high_errors >= errors:
            return leaf
        return Branch(cut.axis, threshold, below, low, high), low_errors + high_errors

    def _majority(self, samples: int) -> tuple[int, int, int]:
        """The commonest class, the size, and the number in other classes. Trees share nodes."""
        if (known := self._majorities.get(samples)) is None:
            counts = self.counts(samples)
            size, most = sum(counts), max(counts)
            self._majorities[samples] = known = counts.index(most), size, size - most
        return known

    def _class_terms(self, codes: np.ndarray) -> np.ndarray:
        """Per axis and cut, the sum over classes of n log n on each side, less that of the whole.

        A sample that passes to the low side changes only its own class's term, so the cost does
        not grow with the number of classes.
        """
        table, by_class = self._n_log_n, np.argsort(codes, axis=1, kind="stable")
        ordered = codes[0, by_class[0]]
        low = np.arange(len(ordered)) - ordered.searchsorted(ordered)
        high = np.bincount(ordered)[ordered] - low
        steps = np.empty(codes.shape)
        steps[np.arange(len(codes))[:, None], by_class] = (
            table[low + 1] - table[low] + table[high - 1] - table[high]
        )
        return steps[:, :-1].cumsum(axis=1)

    def _best_cuts(self, samples: int, size: int) -> list[Cut]:
        """Per axis the cut of most gain, if any gain is left after paying for the search."""
        table = self._n_log_n
        inside = _as_mask(samples, self.n)[self._order]
        values = self._sorted[inside].reshape(-1, size)
        n_low = np.arange(1, size)
        sides = table[n_low] + table[size - n_low]
        purity = self._class_terms(self._sorted_codes[inside].reshape(-1, size)) - sides
        smallest = min(max(0.1 * size / self.n_classes, MIN_LEAF), 25) - ROUNDING
        allowed = values[:, :-1] + MIN_GAP < values[:, 1:]
        allowed &= np.minimum(n_low, size - n_low) >= smallest
        gains = np.where(allowed, purity + table[size], -np.inf) / size
        top = gains.max(axis=1)
        places = (gains >= top[:, None] - ROUNDING).argmax(axis=1)
        top -= np.log2(np.maximum(allowed.sum(axis=1), 1)) / size
        ratios = top * size / (table[size] - sides[places])
        rows = np.arange(len(values))
        found = rows, top, ratios, values[rows, places], values[rows, places + 1]
        cuts = zip(*(column.tolist() for column in found), strict=True)
        return [Cut(*cut) for cut in cuts if cut[1] >= ROUNDING]

    def _threshold(self, cut: Cut) -> tuple[float, int]:
        """C4.5 cuts at the largest training value that does not pass the midpoint."""
        if cut not in self._thresholds:
            values = self._sorted[cut.axis]
            middle = (cut.last_low + cut.first_high) / 2
            threshold = float(values[values.searchsorted(middle + ROUNDING) - 1])
            self._thresholds[cut] = threshold, _as_bits(self._axes[cut.axis] <= threshold)
        return self._thresholds[cut]

    def _prune(self, tree: Tree, samples: int, confidence: float) -> tuple[Tree, float]:
        """The pruned subtree and its expected errors."""
        leaf = self._leaf(samples, confidence)
        if isinstance(tree, int):
            return leaf
        lows, highs = samples & tree.below, samples & ~tree.below
        low, low_errors = self._prune(tree.low, lows, confidence)
        high, high_errors = self._prune(tree.high, highs, confidence)
        kept = low_errors + high_errors
        larger = low if lows.bit_count() > highs.bit_count() else high
        raised = self._expected_errors(larger, samples, confidence)
        if leaf[1] <= min(kept, raised) + 0.1:
            return leaf
        if raised <= kept + 0.1:
            return self._prune(larger, samples, confidence)
        return Branch(tree.axis, tree.threshold, tree.below, low, high), kept

    def _leaf(self, samples: int, confidence: float) -> tuple[int, float]:
        code, size, errors = self._majority(samples)
        return code, pessimistic_errors(size, errors, confidence)

    def _expected_errors(self, tree: Tree, samples: int, confidence: float) -> float:
        if isinstance(tree, int):
            return self._leaf(samples, confidence)[1]
        low = self._expected_errors(tree.low, samples & tree.below, confidence)
        return low + self._expected_errors(tree.high, samples & ~tree.below, confidence)


@lru_cache(maxsize=1 << 16)
def pessimistic_errors(size: int, errors: int, confidence: float) -> float:
    """The upper confidence limit on the errors of a leaf or rule that got `errors` of `size`."""
    if errors >= size:
        return size
    if errors == 0:
        return size * (1 - confidence ** (1 / size))
    z, rate = float(ndtri(1 - confidence)), (errors + 0.5) / size
    reach = z * sqrt(rate * (1 - rate) / size + z * z / (4 * size * size))
    return size * (rate + z * z / (2 * size) + reach) / (1 + z * z / size)


def predict_tree(tree: Tree, X: np.ndarray) -> np.ndarray:
    if isinstance(tree, int):
        return np.full(len(X), tree)
    low = X[:, tree.axis] <= tree.threshold
    return np.where(low, predict_tree(tree.low, X), predict_tree(tree.high, X))


def _choose(cuts: list[Cut]) -> Cut | None:
    """The best gain ratio among the cuts whose gain is at least average."""
    enough = sum(cut.gain for cut in cuts) / max(len(cuts), 1) - 1e-3
    best, ratio = None, 0.0
    for cut in cuts:
        if cut.gain >= enough and cut.ratio > ratio + ROUNDING:
            best, ratio = cut, cut.ratio
    return best


def _as_bits(mask: np.ndarray) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def _as_mask(samples: int, n: int) -> np.ndarray:
    packed = np.frombuffer(samples.to_bytes((n + 7) // 8, "little"), dtype=np.uint8)
    return np.unpackbits(packed, count=n, bitorder="little").view(bool)
