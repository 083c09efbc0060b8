"""`find_subtypes` beside k-means, Leiden and ConsensusClusterPlus, with the labels hidden.

python -m benchmarks.subtypes real free speed --data DIR --cohorts DIR
"""

import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import igraph
import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import core
from benchmarks import group_simulations as simulate
from benchmarks.common import DEFAULT_DATA, argument_parser, load_study, print_table
from core.subtypes.views import most_variable

DEVELOPMENT = """all-yeoh breast-colon-chowdary breast-sorlie colon-alon dlbcl-alizadeh dlbcl-shipp
glioma-nutt glioma-phillips leukemia-golub lung-beer lung-bhattacharjee lung-gordon
lymphoma-alizadeh prostate-singh srbct-gems tumours-ramaswamy""".split()  # noqa: SIM905
SET_ASIDE = [
    "breast-west", "glioma-bredel", "glioma-freije", "leukemia-armstrong", "lung-garber",
    "prostate-lapointe",
]  # fmt: skip
METHODS = ("eigenscope", "k-means", "leiden", "consensus")
RECOVERED, CLEAR_PAC, RESAMPLES = 0.7, 0.1, 25
FREE_SIZES = (40, 70, 120)

Study = tuple[np.ndarray, np.ndarray]


class Answer(NamedTuple):
    """`sure` says that the method vouches for some group."""

    labels: np.ndarray
    groups: list[np.ndarray]
    sure: bool


def partition(labels: np.ndarray, sure: bool) -> Answer:
    return Answer(labels, [labels == label for label in np.unique(labels)], sure)


def eigenscope(X: np.ndarray) -> Answer:
    found = core.find_subtypes(X)
    sure = any(each.verdict.distinct for each in (*found.splits, *found.groups))
    return Answer(found.labels.astype(str), [group.members for group in found.groups], sure)


def leiden(X: np.ndarray) -> Answer:
    graph = core.Geometry(core.Geometry(X).principal_coordinates(50)).graph(15)
    edges = [(a, b) for a, b in zip(*graph.nonzero(), strict=True) if a < b]
    found = igraph.Graph(len(X), edges).community_leiden("modularity", n_iterations=-1)
    return partition(np.array(found.membership), len(found) > 1)


def consensus(matrices: Sequence[np.ndarray], resamples: int, how: str = "hc") -> list[np.ndarray]:
    """For each matrix: the seconds taken, the share of ambiguous pairs, and then the labels."""
    with tempfile.TemporaryDirectory() as folder:
        files = [f"{folder}/{at}" for at in range(len(matrices))]
        for file, X in zip(files, matrices, strict=True):
            np.concatenate([X.shape, (X - np.median(X, axis=0)).ravel()], dtype=float).tofile(file)
        script = Path(__file__).with_name("consensus.R")
        subprocess.run(["Rscript", script, str(resamples), how, *files], check=True, cwd=folder)
        return [np.loadtxt(f"{file}.out") for file in files]


def answers(method: str, studies: Sequence[Study]) -> list[Answer]:
    if method == "eigenscope":
        return [eigenscope(X) for X, _ in studies]
    matrices = [X[:, most_variable(X)] for X, _ in studies]
    if method == "leiden":
        return [leiden(X) for X in matrices]
    if method == "consensus":
        return [partition(run[2:], run[1] <= CLEAR_PAC) for run in consensus(matrices, RESAMPLES)]
    return [
        partition(KMeans(len(set(y)), n_init=10, random_state=0).fit_predict(X), True)
        for X, (_, y) in zip(matrices, studies, strict=True)
    ]


def recovered(groups: Sequence[np.ndarray], labels: np.ndarray) -> list[bool]:
    """For each class: whether one of the first twelve groups, or its complement, matches it."""
    names, sizes = np.unique(labels, return_counts=True)
    kept = names[[sizes.argmin()]] if len(names) == 2 else names[sizes >= 5]
    sides = [side for group in groups[:12] for side in (group, ~group)]
    return [
        any((side & truth).sum() >= RECOVERED * (side | truth).sum() for side in sides)
        for truth in (labels == name for name in kept)
    ]


def tumour_set(folders: Sequence[Path]) -> dict[str, Study]:
    studies = {}
    for name in (*DEVELOPMENT, *SET_ASIDE):
        study = load_study(next(top / name for top in folders if (top / name).is_dir()))
        studies[name] = core.prepare(study).values, study.obs["class"].astype(str).to_numpy()
    return studies


def report_real(studies: dict[str, Study], methods: Sequence[str]) -> None:
    rows = []
    for method in methods:
        for title, names in (("development", DEVELOPMENT), ("set aside", SET_ASIDE)):
            chosen = [studies[name] for name in names]
            pairs = list(zip(answers(method, chosen), chosen, strict=True))
            hits = [hit for found, (_, y) in pairs for hit in recovered(found.groups, y)]
            rand = np.mean([adjusted_rand_score(y, found.labels) for found, (_, y) in pairs])
            rows.append((method, title, f"{sum(hits)} of {len(hits)}", f"{rand:.3f}"))
    print_table(("Method", "Cohorts", "Classes recovered", "Mean adjusted Rand"), rows)


def cluster_free(studies: dict[str, Study]) -> Iterator[tuple[str, np.ndarray]]:
    rng = np.random.default_rng(2)
    for make in simulate.CLUSTER_FREE.values():
        yield from (("simulated", make(rng, n)) for n in FREE_SIZES)
    for kind, imitate in simulate.LIKE_REAL.items():
        yield from ((kind, imitate(rng, X[:, most_variable(X)])) for X, _ in studies.values())


def report_free(studies: dict[str, Study], methods: Sequence[str]) -> None:
    kinds, matrices = zip(*cluster_free(studies), strict=True)
    rows = []
    for method in (name for name in methods if name != "k-means"):
        found = answers(method, [(X, np.zeros(len(X))) for X in matrices])
        table = pd.DataFrame([(len(set(each.labels)) > 1, each.sure) for each in found])
        for kind, part in table.groupby(np.array(kinds)):
            rows.append((method, kind, len(part), *part.sum()))
    print_table(("Method", "Kind", "Studies", "Divided", "Vouched for"), rows)


def four_subtypes(n: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, 20_000), np.float32)
    for subtype in range(4):
        X[subtype::4, 100 * subtype : 100 * subtype + 100] += 2
    return X


def report_speed(methods: Sequence[str]) -> None:
    rows = []
    for n in (200, 2000) if "eigenscope" in methods else ():
        X, search = four_subtypes(n), core.find_subtypes
        start = time.process_time()
        found = search(X)
        rows.append(("eigenscope", n, f"{time.process_time() - start:.1f}", found.n_splits + 1))
    for how in ("hc", "km") if "consensus" in methods else ():
        (run,) = consensus([four_subtypes(200)], 100, how)
        rows.append((f"consensus, {how}", 200, f"{run[0]:.1f}", len(set(run[2:]))))
    print_table(("Method", "Samples", "CPU seconds", "Subtypes, of 4"), rows)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("parts", nargs="+", choices=("real", "free", "speed"))
    parser.add_argument("--cohorts", type=Path, default=DEFAULT_DATA.with_name("cohorts"))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    options = parser.parse_args()
    if "speed" in options.parts:
        report_speed(options.methods)
    studies = tumour_set([options.data, options.cohorts]) if set(options.parts) - {"speed"} else {}
    if "real" in options.parts:
        report_real(studies, options.methods)
    if "free" in options.parts:
        report_free(studies, options.methods)


if __name__ == "__main__":
    main()
