"""False groups in cluster-free studies whose replicates no column names."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from benchmarks import group_simulations as simulate
from benchmarks.calibration import generator, has_distinct_subtype, tumour_set
from benchmarks.common import argument_parser, print_table
from core.geometry import Geometry

SAMPLES = 60


def replicated(
    rng: np.random.Generator, X: np.ndarray, copies: int, share: float = 1, noise: float = 1
) -> tuple[np.ndarray, np.ndarray]:
    """As many samples as `X` has, `share` of them in sets of `copies`, and their subjects.

    `noise` is each sample's own, in units of what sets one subject apart from the next.
    """
    sets = round(len(X) * share / copies)
    subjects = np.repeat(np.arange(len(X)), np.where(np.arange(len(X)) < sets, copies, 1))[: len(X)]
    return X[subjects] + noise * rng.standard_normal(X.shape), subjects


def false_subtypes(studies: int, seed: int) -> Iterator[list[object]]:
    """The control names each sample as its own subject, which stops the looking for replicates."""
    settings = [
        *product((2, 3, 4), (1,), (1, 2)),
        *product((3,), (0.1, 0.25, 0.5), (1,)),
        (6, 1, 1),
    ]
    for copies, share, noise in settings:
        rng = generator(seed, f"replicates {copies} {share} {noise}")
        clouds = (simulate.factors(rng, SAMPLES) for _ in range(studies))
        drawn = [replicated(rng, X, copies, share, noise)[0] for X in clouds]
        calls = (
            sum(has_distinct_subtype(X, subjects) for X in drawn)
            for subjects in (None, np.arange(SAMPLES))
        )
        yield [copies, f"{share:.0%}", noise, *(f"{count} of {studies}" for count in calls)]


def share_in_sets(X: np.ndarray) -> float:
    return float(pd.Series(Geometry(X).apparent_replicates()).duplicated(keep=False).mean())


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--studies", type=int, default=20, help="simulated studies of each kind")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    header = ["Per subject", "Samples in sets", "Noise", "With a distinct subtype", "Control"]
    print_table(header, false_subtypes(options.studies, options.seed))
    shares = (
        [name, f"{share_in_sets(X):.0%}"] for name, (X, _) in tumour_set(options.data).items()
    )
    print_table(["Cohort", "Samples in sets"], shares)


if __name__ == "__main__":
    main()
