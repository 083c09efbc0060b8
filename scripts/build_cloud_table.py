"""Tabulate the best group that a search finds in one Gaussian cloud, for core/groups/cloud.py.

Run as `python -m scripts.build_cloud_table`; it takes about a minute.
"""

from pathlib import Path

import numpy as np

from core.groups import cloud

SAMPLES = (10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 140, 200, 300, 500, 1000)
TABLE = Path(cloud.__file__).with_name("cloud_table.npz")


def summary(n: int) -> dict[str, np.ndarray]:
    # Ranks past the usable ones are needed to interpolate toward the next n.
    rank = int(cloud.RANKS[n / 3 >= cloud.RANKS].max())
    best = cloud.best_in_random_frames(n, rank, 2500 if n <= 140 else 500, np.random.default_rng(n))
    mean, spread = best.mean(axis=2), best.std(axis=2)
    scores = (best - mean[..., None]) / spread[..., None]
    maxima = scores[:, : len(cloud.usable_ranks(n))].max(axis=(0, 1))
    # A Gumbel law through the median and the 95th percentile.
    levels = np.array([0.5, 0.95])
    scale, centre = np.polyfit(-np.log(-np.log(levels)), np.quantile(maxima, levels), 1)
    unused = ((0, 0), (0, len(cloud.RANKS) - mean.shape[1]))
    mean, spread = (np.pad(part, unused, constant_values=np.nan) for part in (mean, spread))
    return {"n": np.array(n), "mean": mean, "spread": spread, "centre": centre, "scale": scale}


def main() -> None:
    rows = [summary(n) for n in SAMPLES]
    np.savez(TABLE, allow_pickle=False, **{key: [row[key] for row in rows] for key in rows[0]})


if __name__ == "__main__":
    main()
