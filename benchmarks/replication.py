"""How often a finding is called replicated when it should not be, and when it should.

    python -m benchmarks.replication [--draws 40]

No new study keeps its sample sheet, except among the unrelated cohorts.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

import core
from benchmarks.cohort_pairs import TISSUES, TUNED, both_ways, cohort
from benchmarks.common import argument_parser, print_table
from core.prediction.transfer.results import CANNOT_TELL, NOT_REPLICATED, PARTLY, REPLICATED

STATUSES = (REPLICATED, PARTLY, NOT_REPLICATED, CANNOT_TELL)
OVERLAPS = (
    ("dlbcl-shipp", "dlbcl-gems"),
    ("prostate-singh", "prostate-gems"),
    ("leukemia-armstrong", "leukemia2-gems"),
    ("lung-bhattacharjee", "lung-gordon"),
    ("glioma-freije", "glioma-phillips"),
    ("lung-beer", "lung-bhattacharjee"),
)


def best_status(model: core.FrozenClassifier, analysis: core.Analysis) -> str:
    """That of the group that fares best, which is the strictest count of false calls."""
    return min((group.status for group in analysis.replication(model).groups), key=STATUSES.index)


def bare(study: AnnData) -> AnnData:
    return AnnData(study.X, study.obs[[]], study.var)


def random_groups(data: Path, draws: int, rng: np.random.Generator) -> Iterator[str]:
    directions = [(bare(a), core.Analysis(bare(b))) for _, a, b in both_ways(data, TUNED)]
    for draw in range(draws):
        first, second = directions[draw % len(directions)]
        members = rng.permutation(first.n_obs) < rng.uniform(0.15, 0.5) * first.n_obs
        yield best_status(core.train_classifier(first, members), second)


def simulated(kind: str, draws: int, rng: np.random.Generator) -> Iterator[str]:
    """Two cohorts from one population; the first is cut along its main factor, or its noise."""
    n_genes = 600
    var = pd.DataFrame(index=[f"g{at}" for at in range(n_genes)])
    mains = {
        "flat": lambda n: rng.uniform(-1.7, 1.7, n),
        "skewed": lambda n: rng.exponential(1, n) - 1,
        "groups": lambda n: 3.0 * (rng.random(n) < 0.3) + rng.normal(0, 0.5, n),
    }
    for _ in range(draws):
        levels, sizes = rng.normal(8, 1.5, n_genes), rng.integers(40, 150, 2)
        loadings = rng.normal(0, 1, (6, n_genes)) * (rng.random((6, n_genes)) < 0.2)
        loadings *= np.linspace(1, 0.3, 6)[:, None] * (kind != "independent")
        cohorts = []
        for n in sizes:
            factors = rng.normal(size=(n, 6))
            factors[:, 0] = mains.get(kind, rng.standard_normal)(n)
            shift = rng.normal(0, 0.7, n_genes)
            cohorts.append(levels + shift + factors @ loadings + rng.normal(0, 0.7, (n, n_genes)))
        axis = np.linalg.svd(cohorts[0] - cohorts[0].mean(axis=0), full_matrices=False)[0]
        place = axis[:, 0] * np.sign(axis[:, 0] @ (cohorts[0] @ loadings[0]) or 1)
        members = place > np.quantile(place, 0.7 if kind == "groups" else rng.uniform(0.5, 0.85))
        first, second = (AnnData(values, var=var) for values in cohorts)
        yield best_status(core.train_classifier(first, members), core.Analysis(second))


def unrelated(data: Path) -> Iterator[str]:
    analyses = {name: core.Analysis(cohort(data, name)) for name in TISSUES}
    for name, tissue in TISSUES.items():
        model = analyses[name].freeze("class")
        yield from (best_status(model, analyses[n]) for n, its in TISSUES.items() if its != tissue)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--draws", type=int, default=40, help="of each random case")
    options = parser.parse_args()
    data, draws, rng = options.data, options.draws, np.random.default_rng(1)
    cases = {
        "Random groups in a real cohort": random_groups(data, draws, rng),
        "Slices of independent noise": simulated("independent", draws, rng),
        "Slices of correlated normal noise": simulated("normal", draws, rng),
        "Slices of a flat gradient": simulated("flat", draws, rng),
        "Slices of a skewed gradient": simulated("skewed", draws, rng),
        "Real classes in another tissue": unrelated(data),
        "Planted groups": simulated("groups", draws, rng),
    }
    tallies = ((case, Counter(statuses)) for case, statuses in cases.items())
    print_table(["Case", *STATUSES], ((case, *(n[s] for s in STATUSES)) for case, n in tallies))
    rows = []
    for title, first, second in both_ways(data, TUNED):
        model = core.train_classifier(first, "class")
        found = (core.Analysis(each).replication(model).status for each in (second, bare(second)))
        rows.append((title, *found))
    print_table(["Direction", "With the sheet", "Without it"], rows)
    rows = []
    for first, second in OVERLAPS:
        model = core.train_classifier(cohort(data, first), "class")
        twins = core.Analysis(cohort(data, second)).replication(model).shared_samples
        same_name = int((twins == twins.index).sum())
        rows.append((first, second, cohort(data, second).n_obs, len(twins), same_name))
    print_table(["First", "Second", "Samples", "Found in both", "Of the same name"], rows)


if __name__ == "__main__":
    main()
