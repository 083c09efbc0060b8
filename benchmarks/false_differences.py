"""False discoveries and power of the differences, in simulated studies from three against three."""

from pathlib import Path

import numpy as np

import core
from benchmarks.common import argument_parser, load_study, print_table
from tests.differences.simulated import KINDS, simulate

CHANGED = 100
SIZES = (3, 5, 10, 30)


def hits(study: object, question: dict) -> np.ndarray:
    return np.flatnonzero(core.differential_expression(study, **question)["fdr"] < 0.05)


def false_share(found: np.ndarray) -> float:
    return float(np.sum(found >= CHANGED) / max(len(found), 1))


def measure(kind: str, per_side: int, runs: int) -> list[str]:
    rows = []
    for seed in range(runs):
        study, question, naive = simulate(kind, per_side, seed, changed=CHANGED)
        found = hits(study, question)
        careless = false_share(hits(study, question | naive)) if naive and seed < 5 else np.nan
        null, *_ = simulate(kind, per_side, runs + seed, changed=0)
        power = np.sum(found < CHANGED) / CHANGED
        rows.append((false_share(found), power, len(hits(null, question)) > 0, careless))
    means = np.ma.masked_invalid(rows).mean(axis=0)
    return [kind, str(per_side), *("" if m is np.ma.masked else f"{m:.1%}" for m in means)]


def shuffled(data: Path, per_side: int, runs: int) -> list[str]:
    """Real counts: random samples of one population, split at random."""
    study = load_study(data / "rnaseq-hapmap")
    study, rng, rows = study[study.obs["class"] == "YRI"], np.random.default_rng(per_side), []
    for _ in range(runs):
        part = study[rng.choice(study.n_obs, 2 * per_side, replace=False)].copy()
        part.obs["side"] = ["A", "B"] * per_side
        table = core.differential_expression(part, "side", "B").dropna(subset="p_value")
        rows.append(((table["p_value"] < 0.05).mean(), (table["fdr"] < 0.05).any()))
    return [str(per_side), *(f"{mean:.1%}" for mean in np.mean(rows, axis=0))]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--runs", type=int, default=40)
    parser.add_argument("--kinds", nargs="+", default=KINDS, choices=KINDS)
    parser.add_argument("--sizes", nargs="+", type=int, default=SIZES)
    given = parser.parse_args()
    cases = [(kind, n) for kind in given.kinds for n in given.sizes if n < 30 or kind in KINDS[:3]]
    header = ["Study", "A side", "False among hits", "Power", "Null runs with a hit", "Naive"]
    print_table(header, (measure(*case, given.runs) for case in cases))
    if (given.data / "rnaseq-hapmap").is_dir():
        rows = (shuffled(given.data, n, given.runs) for n in given.sizes)
        print_table(["HapMap YRI, a side", "Genes with p < 0.05", "Runs with a hit"], rows)


if __name__ == "__main__":
    main()
