"""Pathways: speed against GSEApy's prerank, and how often shuffled labels give any set."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

import core
from benchmarks.common import argument_parser, format_seconds, load_study, print_table
from core.pathways.results import FDR_LIMIT
from core.reading import annotate_study
from core.stats.inference import false_discovery_rate

# The studies whose genes have names.
STUDIES = """
rnaseq-mouse-influenza rnaseq-hapmap glioma-freije prostate-singh leukemia-armstrong lung-gordon
all-yeoh proteomics-alzheimer-csf proteomics-ovarian-coscia singlecell-pbmc68k
"""
SAMPLES, GENES, SETS = 100, 20_000, 10_000


def processor_time(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def speed(permutations: int) -> Iterator[list[str]]:
    """Ours starts from fitted differences and plain lists of names, and ends with the table."""
    rng = np.random.default_rng(1)
    genes = np.array([f"GENE{number}" for number in range(GENES)], dtype=object)
    sizes = np.exp(rng.uniform(np.log(15), np.log(300), SETS)).astype(int)
    sets = {f"set {n}": rng.choice(genes, size, False).tolist() for n, size in enumerate(sizes)}
    sheet = pd.DataFrame({"class": ["A", "B"] * (SAMPLES // 2)}).rename(index=str)
    X = rng.normal(8, 1, (SAMPLES, GENES))
    X[::2, :500] += rng.normal(0, 0.5, 500)

    def ours() -> tuple[float, Any]:
        study = AnnData(X, sheet, pd.DataFrame(index=genes))
        analysis = core.Analysis(study, label="class", collections={"Sets": sets})
        found, _ = analysis.differences(level="A"), analysis.genes
        seconds, _ = processor_time(lambda: analysis.pathways(found, collections="Sets").table)
        return seconds, pd.Series(found.table["t"].to_numpy(), analysis.genes["id"].to_numpy())

    seconds, ranking = min((ours() for _ in range(3)), key=lambda run: run[0])
    yield ["Eigenscope", format_seconds(seconds), ""]
    try:
        import gseapy
    except ImportError:
        yield ["GSEApy", "not installed", ""]
        return
    settings = {"permutation_num": permutations, "threads": 1, "outdir": None, "no_plot": True}
    theirs, _ = processor_time(lambda: gseapy.prerank(ranking, sets, **settings))
    title = f"GSEApy {gseapy.__version__} prerank, {permutations:,} permutations"
    yield [title, format_seconds(theirs), f"{theirs / seconds:.0f}x"]


def shuffled_columns(analysis: core.Analysis, runs: int, seed: int) -> pd.DataFrame:
    """Of subjects, by turns: halves; a sixth, and three, against the rest; three against three."""
    rng, units = np.random.default_rng(seed), np.unique(analysis.units, return_inverse=True)[1]
    n, columns = units.max() + 1, {}
    for run in range(runs):
        inside, used = [(n // 2, n), (max(n // 6, 2), n), (3, n), (3, 6)][run % 4]
        place = rng.permutation(n)[units]
        columns[f"shuffle {run}"] = (
            pd.Series(np.where(place < inside, "a", "b")).where(place < used).array
        )
    return pd.DataFrame(columns, analysis.names)


def false_reports(folder: Path, runs: int, seed: int) -> list[int]:
    """The runs with any set: by camera alone, and by our rule."""
    study = load_study(folder)
    if (genes := folder / "genes.csv").exists():
        study = annotate_study(study, genes)
    plain = core.Analysis(study)
    columns = shuffled_columns(plain, runs, seed)
    counts = np.zeros(2, dtype=int)
    for run, (_, column) in enumerate(columns.items()):
        shuffled = AnnData(study.X, study.obs.assign(shuffled=column), study.var, study.uns)
        record = replace(plain.record, study=shuffled, revision=run + 1, revisions={"genes": 0})
        analysis = core.Analysis(record, cache=plain.cache)
        sets = analysis.pathways(("shuffled", "a")).sets
        by_camera = false_discovery_rate(sets["camera_p"].to_numpy()) < FDR_LIMIT
        counts += [by_camera.any(), sets["stands_out"].any()]
    return counts.tolist()


def calibration(data: Path, names: list[str], runs: int, seed: int) -> Iterator[list[str]]:
    totals = np.zeros(2, dtype=int)
    for name in names:
        totals += (counts := false_reports(data / name, runs, seed))
        yield [name, *(f"{count} of {runs}" for count in counts)]
    yield ["All", *(f"{total / runs / len(names):.1%}" for total in totals)]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("part", choices=["speed", "shuffles"])
    parser.add_argument("--permutations", type=int, default=100, help="for GSEApy")
    parser.add_argument("--studies", nargs="+", default=STUDIES.split())
    parser.add_argument("--runs", type=int, default=60)
    parser.add_argument("--seed", type=int, default=2)
    options = parser.parse_args()
    if options.part == "speed":
        header = [f"{SETS:,} sets, {SAMPLES} x {GENES:,}", "Processor time", "Speed-up"]
        print_table(header, speed(options.permutations))
    else:
        rows = calibration(options.data, options.studies, options.runs, options.seed)
        print_table(["Study", "camera alone", "Both tests"], rows)


if __name__ == "__main__":
    main()
