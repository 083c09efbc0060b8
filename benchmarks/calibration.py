"""How often the verdict is wrong: false calls on cluster-free data, and power on real groups."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import cycle, islice, starmap
from pathlib import Path

import numpy as np
import pandas as pd

import core
from benchmarks import group_simulations as simulate
from benchmarks.common import argument_parser, load_study, print_table, study_folders
from core.geometry import Geometry
from core.groups import assess_group, cloud
from core.groups.results import FEWEST
from core.groups.suggestions import suggest_groups

SAMPLES = (30, 45, 60, 100, 200, 400)
PICTURES = ("pca", "isomap", "lem")
SIZES = (5, 6, 7, 8, 10, 12, 15, 20)
BACKGROUNDS = ("noise", "correlated factors", "uniform gradient", "arc", "uneven sample scales")
TUMOURS = (
    *("all-yeoh", "colon-alon", "dlbcl-alizadeh", "dlbcl-shipp", "glioma-freije"),
    *("leukemia-armstrong", "leukemia-golub", "lung-beer", "lung-bhattacharjee", "lung-gordon"),
    *("prostate-singh", "srbct-gems"),
)

Cohorts = Mapping[str, tuple[np.ndarray, pd.Series]]


def is_distinct(geometry: Geometry, members: np.ndarray) -> bool:
    return assess_group(geometry, members).distinct


def naive_test(geometry: Geometry, members: np.ndarray) -> bool:
    """The control: a permutation test of the distance between the means, blind to the picking."""
    contrast = members - members.mean()
    shuffled = np.random.default_rng(0).permuted(np.tile(contrast, (99, 1)), axis=1)
    chance = ((shuffled @ geometry.gram) * shuffled).sum(axis=1)
    return bool((chance >= contrast @ geometry.gram @ contrast).sum() < 5)


def generator(seed: int, purpose: str) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])


def sample_counts(studies: int) -> list[int]:
    """Small studies come twice as often as large ones, because they are harder to judge."""
    return np.resize(SAMPLES + SAMPLES[:4], studies).tolist()


def cluster_free(kind: str, counts: Sequence[int], rng: np.random.Generator) -> Iterator[Geometry]:
    return (Geometry(simulate.CLUSTER_FREE[kind](rng, n)) for n in counts)


def lasso_calls(studies: Iterable[Geometry], rng: np.random.Generator) -> pd.DataFrame:
    """A row per group lassoed in a picture of a study."""
    rows = [
        (geometry.n, way, is_distinct(geometry, members), naive_test(geometry, members))
        for geometry in studies
        for method in PICTURES
        for way, members in simulate.lassoed(rng, core.embed(geometry, method, 2).coords)
    ]
    return pd.DataFrame(rows, columns=["n", "way", "distinct", "naive"])


def false_calls(kind: str, counts: Sequence[int], seed: int) -> pd.DataFrame:
    rng = generator(seed, kind)
    return lasso_calls(cluster_free(kind, counts, rng), rng)


def has_distinct_subtype(study: Geometry | np.ndarray, subjects: np.ndarray | None = None) -> bool:
    found = core.find_subtypes(study, subjects=subjects)
    return any(each.verdict.distinct for each in (*found.splits, *found.groups))


def false_suggestions(kind: str, counts: Sequence[int], seed: int) -> float:
    """The share of studies with a distinct suggestion. Half of the studies have two classes."""
    rng, calls = generator(seed, f"search {kind}"), []
    for geometry in cluster_free(kind, counts, rng):
        labels = rng.integers(2, size=geometry.n) if rng.random() < 0.5 else None
        calls.append(any(found.verdict.distinct for found in suggest_groups(geometry, labels)))
    return float(np.mean(calls))


def cut_calls(levels: str, counts: Sequence[int], seed: int) -> float:
    """False calls on a sheet class that is a cut through a gene module's true level."""
    rng = generator(seed, f"cut {levels}")
    studies = (simulate.cut_module(rng, n, levels) for n in counts)
    verdicts = (assess_group(Geometry(X), cut, from_sheet=True) for X, cut in studies)
    return float(np.mean([verdict.distinct for verdict in verdicts]))


def searched_calls(counts: Sequence[int], seed: int) -> float:
    """False calls on the best group that a machine finds in a Gaussian cloud, at any size."""
    rng, calls = generator(seed, "machine"), []
    for n in counts:
        geometry = Geometry(simulate.factors(rng, n))
        ranks = cloud.usable_ranks(n)
        axes = geometry.principal(ranks[-1])[0]
        groups = [
            cloud.best_groups(axes[None, :, :rank], size)[0][0]
            for rank in ranks
            for size in cloud.size_grid(n)
        ]
        best = min(groups, key=lambda group: cloud.cloud_p_value(axes, group, ranks))
        calls.append(is_distinct(geometry, best))
    return float(np.mean(calls))


def miscut_calls(counts: Sequence[int], seed: int) -> tuple[float, float]:
    """False calls on a real cluster with a slice of the rest added, and on a slice of it alone."""
    rng, calls = generator(seed, "miscut"), []
    for n in counts:
        X, cluster = simulate.planted(rng, n, n // 3, rng.uniform(1.5, 4), simulate.factors)
        geometry, size = Geometry(X), round(n // 3 * rng.uniform(0.5, 0.65))
        picture = core.embed(geometry, "pca", 3).coords
        added, part = (simulate.slice_of(rng, picture, side, size) for side in (~cluster, cluster))
        calls.append([is_distinct(geometry, cluster | added), is_distinct(geometry, part)])
    with_slice, alone = np.mean(calls, axis=0)
    return float(with_slice), float(alone)


def power(
    cases: Sequence[tuple[int, int]], seed: int, shift: float = 2, background: str = "noise"
) -> float:
    """The share of planted groups called distinct. A case is a study's size and its group's."""
    rng, cloud_of = generator(seed, f"{cases} {background}"), simulate.CLUSTER_FREE[background]
    studies = (simulate.planted(rng, n, size, shift, cloud_of) for n, size in cases)
    return float(np.mean([is_distinct(Geometry(X), members) for X, members in studies]))


def gradient_calls(kind: str, counts: Sequence[int], seed: int) -> float:
    """How often the last quarter along the first principal axis is called a gradient's end."""
    rng, calls = generator(seed, f"end {kind}"), []
    for n in counts:
        geometry = Geometry(simulate.CLUSTER_FREE[kind](rng, n))
        axis = geometry.principal(1)[0][:, 0]
        calls.append(assess_group(geometry, axis > np.quantile(axis, 0.75)).kind == "gradient")
    return float(np.mean(calls))


def known_classes(labels: pd.Series) -> list[str]:
    """Classes large enough to judge. The two classes of a two-class study are one question."""
    sizes = labels.value_counts()
    return list(sizes.index[sizes >= FEWEST][1 if len(sizes) == 2 else 0 :])


def real_classes(data: Path) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each study's name, its known classes, and those called distinct."""
    for folder in study_folders(data):
        study = load_study(folder)
        prepared = core.prepare(study)
        geometry, labels = Geometry(prepared.embedding_input), study.obs["class"]
        labels = labels.iloc[prepared.samples]
        names = known_classes(labels)
        yield folder.name, names, [n for n in names if is_distinct(geometry, labels == n)]


def tumour_set(data: Path) -> dict[str, tuple[np.ndarray, pd.Series]]:
    """Each cohort's embedded values and classes. Ten cohorts lie in `cohorts`, beside `data`."""
    cohorts = {}
    for folder in [*(data / name for name in TUMOURS), *study_folders(data.parent / "cohorts")]:
        prepared = core.prepare(study := load_study(folder))
        cohorts[folder.name] = prepared.embedding_input, study.obs["class"].iloc[prepared.samples]
    return cohorts


def class_verdicts(cohorts: Cohorts) -> pd.DataFrame:
    """Each known class's conclusion as a plain mask, and whether it is distinct as a class."""
    rows = []
    for name, (X, labels) in cohorts.items():
        geometry = Geometry(X)
        for level in known_classes(labels):
            members = (labels == level).to_numpy()
            named = assess_group(geometry, members, labels.to_frame(), from_sheet="class")
            rows.append((name, level, assess_group(geometry, members).conclusion, named.distinct))
    return pd.DataFrame(rows, columns=["study", "class", "conclusion", "distinct as a class"])


def every_kind(
    studies: int, cohorts: Cohorts, seed: int
) -> Iterator[tuple[str, Iterator[Geometry], np.random.Generator]]:
    """The cluster-free studies of each kind, those made from the cohorts included."""
    for kind in simulate.CLUSTER_FREE:
        rng = generator(seed, kind)
        yield kind, cluster_free(kind, sample_counts(studies), rng), rng
    for kind, like in simulate.LIKE_REAL.items():
        rng, real = generator(seed, kind), islice(cycle(cohorts.values()), studies)
        yield kind, (Geometry(like(rng, X.astype(float))) for X, _ in real), rng


def _percent(share: float) -> str:
    return f"{share:.1%}"


def report_lassos(studies: int, cohorts: Cohorts, seed: int) -> None:
    def row(kind: str, drawn: Iterator[Geometry], rng: np.random.Generator) -> list[object]:
        calls = lasso_calls(drawn, rng)
        widest = calls[calls["way"] == "widest gap"]
        rates = calls["distinct"].mean(), widest["distinct"].mean(), calls["naive"].mean()
        return [kind, len(calls), *map(_percent, rates)]

    header = ["Cluster-free kind", "Groups", "Called distinct", "Widest gap only", "Naive test"]
    print_table(header, starmap(row, every_kind(studies, cohorts, seed)))


def report_searches(studies: int, seed: int) -> None:
    """The hardest kinds for a search. benchmarks/subtypes.py runs it on all of them."""

    def row(kind: str) -> list[str]:
        drawn = cluster_free(kind, sample_counts(studies), generator(seed, f"subtypes {kind}"))
        return [kind, f"{sum(map(has_distinct_subtype, drawn))} of {studies}"]

    kinds = ("waves of genes", "skewed gene modules", "switching genes", "arc")
    print_table(["Cluster-free kind", "Studies with a distinct subtype"], map(row, kinds))


def report_other_false_calls(studies: int, seed: int) -> None:
    searched = searched_calls(sample_counts(2 * studies), seed)
    with_slice, alone = miscut_calls(sample_counts(2 * studies), seed)
    others = {
        "The best group of a machine search in one Gaussian cloud": searched,
        "A real cluster and a slice of the rest": with_slice,
        "A slice of a real cluster": alone,
    }
    for levels in simulate.LEVELS:
        name = f"A sheet class cut from a gene module's {levels} levels"
        others[name] = cut_calls(levels, sample_counts(2 * studies), seed)
    print_table(
        ["Other false groups", "Called distinct"], ((k, _percent(v)) for k, v in others.items())
    )


def report_power(studies: int, seed: int) -> None:
    def by_samples(kind: str) -> list[str]:
        cases = ([(n, n // 4)] * (studies // 5) for n in SAMPLES)
        return [kind, *(f"{power(case, seed, 2, kind):.0%}" for case in cases)]

    def by_size(shift: float) -> list[str]:
        cases = ([(100, size)] * (studies // 2) for size in SIZES)
        return [f"{shift:g}", *(f"{power(case, seed, shift):.0%}" for case in cases)]

    print_table(
        ["A quarter planted in", *(f"n = {n}" for n in SAMPLES)], map(by_samples, BACKGROUNDS)
    )
    print_table(
        ["Shift, 100 samples", *(f"{k} planted" for k in SIZES)], map(by_size, (1, 1.5, 2, 3))
    )


def report_gradients(studies: int, seed: int) -> None:
    kinds = ("uniform gradient", "arc", "switching genes", "gradient with factors", "noise")
    rows = ([k, _percent(gradient_calls(k, sample_counts(studies), seed))] for k in kinds)
    print_table(["Last quarter of the first axis in", "Called the end of a gradient"], rows)


def report_classes(cohorts: Cohorts) -> None:
    found = class_verdicts(cohorts)
    names = found["study"] + " " + found["class"].astype(str)
    rows = [[k, len(each), ", ".join(each)] for k, each in names.groupby(found["conclusion"])]
    rows.append(["distinct as sheet classes", found["distinct as a class"].sum(), ""])
    print_table(["Conclusion", f"Of {len(found)}", "Classes"], rows)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--studies", type=int, default=60, help="simulated studies of each kind")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    studies, seed, cohorts = options.studies, options.seed, tumour_set(options.data)
    report_lassos(studies, cohorts, seed)
    report_searches(studies // 3, seed)
    report_other_false_calls(studies, seed)
    report_power(studies, seed)
    report_gradients(studies, seed)
    report_classes(cohorts)


if __name__ == "__main__":
    main()
