"""How often the verdict is wrong: false calls on cluster-free data, and power on real groups."""

import zlib
from collections.abc import Iterator, Sequence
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


def false_calls(kind: str, counts: Sequence[int], seed: int) -> pd.DataFrame:
    """A row per group lassoed in a picture of a cluster-free study."""
    rng, rows = generator(seed, kind), []
    for n in counts:
        geometry = Geometry(simulate.CLUSTER_FREE[kind](rng, n))
        for method in PICTURES:
            for way, members in simulate.lassoed(rng, core.embed(geometry, method, 2).coords):
                rows.append((n, way, is_distinct(geometry, members), naive_test(geometry, members)))
    return pd.DataFrame(rows, columns=["n", "way", "distinct", "naive"])


def false_suggestions(kind: str, counts: Sequence[int], seed: int) -> float:
    """The share of studies with a distinct suggestion. Half of the studies have two classes."""
    rng, calls = generator(seed, f"search {kind}"), []
    for n in counts:
        labels = rng.integers(2, size=n) if rng.random() < 0.5 else None
        found = suggest_groups(Geometry(simulate.CLUSTER_FREE[kind](rng, n)), labels)
        calls.append(any(suggestion.verdict.distinct for suggestion in found))
    return float(np.mean(calls))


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


def _percent(share: float) -> str:
    return f"{share:.1%}"


def report_false_calls(studies: int, seed: int) -> None:
    def row(kind: str) -> list[object]:
        calls = false_calls(kind, sample_counts(studies), seed)
        widest, small = calls[calls["way"] == "widest gap"], calls[calls["n"] == SAMPLES[0]]
        rates = [part["distinct"].mean() for part in (calls, widest, small)]
        rates += [false_suggestions(kind, sample_counts(studies), seed), calls["naive"].mean()]
        return [kind, len(calls), *map(_percent, rates)]

    header = [
        "Cluster-free kind",
        "Groups",
        "Called distinct",
        "Widest gap only",
        "30 samples only",
    ]
    header += ["Studies with a distinct suggestion", "Naive test"]
    print_table(header, map(row, simulate.CLUSTER_FREE))
    searched = searched_calls(sample_counts(2 * studies), seed)
    with_slice, alone = miscut_calls(sample_counts(2 * studies), seed)
    others = {
        "The best group of a machine search in one Gaussian cloud": searched,
        "A real cluster and a slice of the rest": with_slice,
        "A slice of a real cluster": alone,
    }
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
    kinds = ("uniform gradient", "arc", "switching genes", "noise")
    rows = ([k, _percent(gradient_calls(k, sample_counts(studies), seed))] for k in kinds)
    print_table(["Last quarter of the first axis in", "Called the end of a gradient"], rows)


def report_real(data: Path) -> None:
    found = list(real_classes(data))
    rows = [[name, f"{len(hits)} of {len(of)}", ", ".join(hits)] for name, of, hits in found]
    total = f"{sum(len(hits) for *_, hits in found)} of {sum(len(of) for _, of, _ in found)}"
    print_table(["Study", "Distinct", "Classes"], [*rows, ["All", total, ""]])


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--studies", type=int, default=100, help="simulated studies of each kind")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    report_false_calls(options.studies, options.seed)
    report_power(options.studies, options.seed)
    report_gradients(options.studies, options.seed)
    report_real(options.data)


if __name__ == "__main__":
    main()
