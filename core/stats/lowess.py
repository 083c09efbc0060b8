"""Cleveland's (1979) robust locally weighted regression, with the settings of R's `lowess`."""

import numpy as np

ROBUST_ROUNDS = 3
# Lines are fitted at points about this share of the range apart, and joined.
SPACING = 0.01


def lowess(x: np.ndarray, y: np.ndarray, span: float) -> tuple[np.ndarray, np.ndarray]:
    """The corners of the smooth curve, for `numpy.interp`. Each line uses `span` of the points."""
    order = np.argsort(x, kind="stable")
    x, y = x[order], y[order]
    corners = _corners(x)
    size = min(max(int(span * len(x) + 1e-7), 2), len(x))
    # A window moves right for as long as that brings its far end nearer.
    starts = np.searchsorted(x[: len(x) - size] + x[size:], 2 * x[corners])
    windows = [_window(x, x[at], start, size) for at, start in zip(corners, starts, strict=True)]
    trust = np.ones(len(x))
    for _ in range(ROBUST_ROUNDS + 1):
        levels = y[corners]
        for i, (near, offsets, closeness) in enumerate(windows):
            if (weights := closeness * trust[near]).any():
                levels[i] = _line_at_zero(offsets, y[near], weights, x[-1] - x[0])
        misses = np.abs(y - np.interp(x, x[corners], levels))
        limit = 6 * np.median(misses)
        if limit <= 1e-7 * misses.mean():
            break
        trust = _taper(misses / limit, 2)
    return x[corners], levels


def _corners(x: np.ndarray) -> np.ndarray:
    step, corners = SPACING * (x[-1] - x[0]), [0]
    while (here := x[corners[-1]]) < x[-1]:
        beyond_ties, beyond_step = np.searchsorted(x, [here, here + step], side="right")
        corners.append(int(max(beyond_ties, beyond_step - 1)))
    return np.array(corners)


def _window(
    x: np.ndarray, at: float, start: int, size: int
) -> tuple[slice, np.ndarray, np.ndarray]:
    reach = max(at - x[start], x[start + size - 1] - at)
    near = slice(start, np.searchsorted(x, at + reach, side="right"))
    offsets = x[near] - at
    return near, offsets, _taper(np.abs(offsets) / (reach or 1), 3)


def _taper(distance: np.ndarray, power: int) -> np.ndarray:
    """The bisquare (2) or tricube (3) weight."""
    inner = 1 - distance * distance * (distance if power == 3 else 1)
    weights = inner * inner * (inner if power == 3 else 1)
    weights[distance <= 0.001] = 1
    weights[distance > 0.999] = 0
    return weights


def _line_at_zero(x: np.ndarray, y: np.ndarray, weights: np.ndarray, extent: float) -> float:
    total, moments = weights.sum(), weights * x
    centre, level = moments.sum() / total, weights @ y / total
    spread = moments @ x / total - centre**2
    if spread <= (0.001 * extent) ** 2:
        return float(level)
    return float(level - centre * (moments @ y / total - centre * level) / spread)
