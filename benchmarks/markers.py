"""Marker speed, against SciPy's t-test and Mann-Whitney test on the same matrix."""

import numpy as np
from scipy import stats

from benchmarks.common import argument_parser, best_time, format_seconds, print_table
from core.groups.markers import find_markers

GENES = 20_000


def measure(n_samples: int, repeats: int) -> list[str]:
    X = np.random.default_rng(0).normal(8, 1, (n_samples, GENES))
    members = np.arange(n_samples) % 4 == 0

    def with_scipy() -> None:
        sides = X[members], X[~members]
        stats.false_discovery_control(stats.ttest_ind(*sides).pvalue)
        stats.mannwhitneyu(*sides)

    ours = best_time(lambda: find_markers(X, members, drawn=False), repeats)
    theirs = best_time(with_scipy, repeats)
    times = [format_seconds(ours), format_seconds(theirs), f"{theirs / ours:.1f}x"]
    return [f"{n_samples:,} x {GENES:,}", *times]


def main() -> None:
    argument_parser(__doc__).parse_args()
    rows = (measure(n_samples, repeats) for n_samples, repeats in ((200, 3), (2000, 2)))
    print_table(["Samples x genes", "Markers (t, FDR, AUC)", "SciPy", "Speed-up"], rows)


if __name__ == "__main__":
    main()
