"""How long a verdict, its cohesion and the suggestions take."""

import numpy as np
import pandas as pd

from benchmarks.common import argument_parser, format_seconds, print_table, timed
from core.geometry import Geometry
from core.groups import assess_group
from core.groups.cohesion import group_cohesion
from core.groups.suggestions import suggest_groups

SHAPES = ((200, 2_000), (200, 20_000), (2_000, 2_000), (2_000, 20_000))


def measure(n: int, genes: int) -> list[str]:
    """A planted quarter, five correlated factors and a sheet of twenty columns."""
    rng = np.random.default_rng(0)
    members = np.arange(n) < n // 4
    X = rng.standard_normal((n, genes)) + rng.normal(8, 2, genes)
    X += rng.normal(0, 0.2, (n, 5)) @ rng.standard_normal((5, genes))
    X[members, : genes // 20] += 1.2
    sheet = pd.DataFrame({f"group {k}": rng.integers(2 + k, size=n) for k in range(10)})
    sheet[[f"measure {k}" for k in range(10)]] = rng.random((n, 10))
    geometry, other = Geometry(X), X[:, -1] > np.median(X[:, -1])
    works = (
        lambda: assess_group(geometry, members, sheet),
        lambda: assess_group(geometry, other, sheet),
        lambda: assess_group(geometry, members, sheet, from_sheet=True),
        lambda: group_cohesion(geometry, members),
        lambda: suggest_groups(geometry, members, sheet),
    )
    return [f"{n:,} x {genes:,}", *(format_seconds(timed(work)[0]) for work in works)]


def main() -> None:
    argument_parser(__doc__).parse_args()
    header = ["Samples x genes", "First verdict, geometry and quality included", "Next verdict"]
    header += ["Known class, with AUC", "Cohesion", "Suggestions"]
    print_table(header, (measure(*shape) for shape in SHAPES))


if __name__ == "__main__":
    main()
