"""Could a search through one Gaussian cloud have found a group this well separated?

Whatever the cloud's covariance, its unit principal axes are a uniformly random frame. So the best
group that a search can find depends on the number of samples alone, and is tabulated once by
`scripts/build_cloud_table.py`.
"""

from functools import cache
from importlib.resources import files

import numpy as np

from core.groups.results import FEWEST

RANKS = np.array([1, 2, 3, 5, 8, 12, 20])
SAMPLES_PER_AXIS = 5
SIZE_STEPS = 7
STARTS = 8
ROUNDS = 8


def usable_ranks(n: int) -> np.ndarray:
    return RANKS[n >= RANKS * SAMPLES_PER_AXIS]


def separations(axes: np.ndarray, members: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """-log(1 - R²) of membership on the first r unit axes, for each r in `ranks`."""
    contrast = members - members.mean()
    shares = np.cumsum((contrast @ axes[:, : ranks[-1]]) ** 2)[ranks - 1] / (contrast @ contrast)
    return _unbounded(shares)


def cloud_p_value(axes: np.ndarray, members: np.ndarray, ranks: np.ndarray) -> float:
    """How often the best group of any size, on any number of axes, beats this one in a cloud."""
    n, size = len(members), min(members.sum(), (~members).sum())
    mean, spread = (_at(n, size, name)[: len(ranks)] for name in ("mean", "spread"))
    score = ((separations(axes, members, ranks) - mean) / spread).max()
    # The maximum over sizes and ranks follows a Gumbel law, which gives a tail past the draws.
    table = _table()
    centre, scale = (np.interp(n, table["n"], table[name]) for name in ("centre", "scale"))
    return float(-np.expm1(-np.exp(min((centre - score) / scale, 10))))


def size_grid(n: int) -> np.ndarray:
    return np.geomspace(FEWEST, n // 2, SIZE_STEPS).round().astype(int)


def best_in_random_frames(n: int, rank: int, draws: int, rng: np.random.Generator) -> np.ndarray:
    """The separation of the best group found in each frame: sizes x ranks up to `rank` x draws."""
    points = rng.standard_normal((draws, n, rank))
    frames = np.linalg.qr(points - points.mean(axis=1, keepdims=True))[0].astype(np.float32)
    ranks = RANKS[rank >= RANKS]
    return np.array([[best_groups(frames[..., :r], k)[1] for r in ranks] for k in size_grid(n)])


def best_groups(frames: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The best group of this size in each frame (draws x n x rank), and its separation.

    The search alternates between a direction and the samples farthest along it.
    """
    draws, n, _ = frames.shape
    outlying = np.argsort(-(frames**2).sum(axis=2), axis=1)[:, :STARTS, None]
    directions = np.take_along_axis(frames, outlying, axis=1)
    for _ in range(ROUNDS):
        along = directions @ frames.transpose(0, 2, 1)
        chosen = along >= np.partition(along, n - size, axis=2)[..., n - size, None]
        directions = chosen.astype(np.float32) @ frames
    shares = (directions**2).sum(axis=2) / (size * (1 - size / n))
    return chosen[np.arange(draws), shares.argmax(axis=1)], _unbounded(shares.max(axis=1))


def _unbounded(shares: np.ndarray) -> np.ndarray:
    return -np.log(np.maximum(1 - shares, 1e-6))


def _at(n: int, size: int, name: str) -> np.ndarray:
    """A tabulated figure for each rank, interpolated on log scales."""
    table = _table()
    step = (SIZE_STEPS - 1) * np.log(size / FEWEST) / max(np.log(n // 2 / FEWEST), 1e-9)
    row = np.interp(np.log(n), np.log(table["n"]), np.arange(len(table["n"])))
    return np.exp(_between(_between(np.log(table[name]), row), step))


def _between(rows: np.ndarray, position: float) -> np.ndarray:
    below = int(np.clip(position, 0, len(rows) - 2))
    share = np.clip(position - below, 0, 1)
    return (1 - share) * rows[below] + share * rows[below + 1]


@cache
def _table() -> dict[str, np.ndarray]:
    with (files("core.groups") / "cloud_table.npz").open("rb") as file:
        return dict(np.load(file))
