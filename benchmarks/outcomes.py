"""False findings of adjusted hazard ratios, and scores of random genes against depth."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import core
from benchmarks.common import argument_parser, print_table
from core.common.arrays import dense
from core.stats.inference import ALPHA


def p_values(rng: np.random.Generator, n: int, classes: int) -> tuple[float, float, int]:
    """Plain and adjusted, and the events, where the classes differ in age and in nothing else."""
    labels, grade = rng.permutation(np.arange(n) % classes), rng.integers(1, 4, n)
    age = rng.normal(55, 9, n) + 12 * (labels == 0)
    death = rng.exponential(np.exp(-0.06 * (age - 60) - 0.4 * (grade - 2)))
    loss = rng.exponential(1.5, n)
    outcome = pd.DataFrame({"time": np.minimum(death, loss).round(2), "event": 1 * (death <= loss)})
    sheet = pd.DataFrame({"age": age, "grade": grade})
    found = core.hazard_ratios(outcome, pd.Categorical(labels), sheet)
    return found.plain.p_value, found.final.p_value, found.events


def false_findings(studies: int) -> Iterator[tuple[object, ...]]:
    rng = np.random.default_rng(0)
    for n, classes in ((30, 2), (80, 2), (80, 4), (200, 2)):
        plain, adjusted, events = np.array([p_values(rng, n, classes) for _ in range(studies)]).T
        shares = (f"{(p < ALPHA).mean():.1%}" for p in (plain, adjusted))
        yield n, classes, round(events.mean()), *shares


def against_depth() -> tuple[float, float]:
    """The median correlation of 30 random scores with the number of genes detected in a cell."""
    analysis, rng = core.Analysis(core.load_example("pbmc")), np.random.default_rng(0)
    values = dense(analysis.prepared.measured)
    detected, found = (values > 0).sum(axis=1), []
    for _ in range(30):
        rows = rng.choice(np.flatnonzero(values.std(axis=0) > 0), 50, replace=False)
        plain = (values[:, rows] / values[:, rows].std(axis=0)).mean(axis=1)
        score = analysis.signature_score(analysis.genes["id"].iloc[rows]).values
        found.append([np.corrcoef(each, detected)[0, 1] for each in (plain, score)])
    without, with_controls = np.median(found, axis=0)
    return without, with_controls


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--studies", type=int, default=300, help="simulated studies for each row")
    header = ["Subjects", "Classes", "Events", "Plain p < 0.05", "Adjusted p < 0.05"]
    print_table(header, false_findings(parser.parse_args().studies))
    print_table(["Mean z-score", "Score"], [against_depth()])


if __name__ == "__main__":
    main()
