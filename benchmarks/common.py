"""What every benchmark shares: options, timing, loading a study and printing a table."""

import argparse
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import core

DEFAULT_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    """A parser that has `--data`; add a benchmark's own options to it."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--data",
        type=Path,
        default=DEFAULT_DATA,
        metavar="DIR",
        help="a folder of studies, each a folder with expression.csv.gz and samples.csv",
    )
    return parser


def study_folders(data: Path) -> list[Path]:
    folders = sorted(path.parent for path in data.glob("*/expression.csv.gz"))
    if not folders:
        raise SystemExit(f"No studies in {data}. Name their folder with --data.")
    return folders


def load_study(folder: Path) -> Any:
    """The study in `folder` as an AnnData, with values as in the file."""
    return core.read_study(folder / "expression.csv.gz", samples=folder / "samples.csv")


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """Seconds on the clock for one call, and its result."""
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def best_time(work: Callable[[], Any], repeats: int = 3) -> float:
    """The shortest of several calls, which is the one least disturbed by other programs."""
    return min(timed(work)[0] for _ in range(repeats))


def axis_agreement(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """|r| between each axis of one picture and the same axis of another."""
    return np.array([abs(np.corrcoef(a, b)[0, 1]) for a, b in zip(first.T, second.T, strict=True)])


def format_seconds(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is ready. Floats get three decimals."""
    print("| " + " | ".join(header) + " |")
    print("|" + "---|" * len(header))
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
    print()
