"""The five label-free embeddings together, against scikit-learn.

Both sides run in this process on the same threads. Each of our runs starts from the matrix, with
a new geometry. Times are the best of several runs.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import peers
from benchmarks.common import (
    argument_parser,
    axis_agreement,
    best_time,
    format_seconds,
    load_study,
    print_table,
)
from benchmarks.synthetic import factor_study
from core import Geometry, embed
from core.embeddings import Embedding

STUDIES = ("colon-alon", "leukemia-golub", "lung-gordon", "lung-bhattacharjee")
SHAPES = ((64, 6830), (271, 47_192), (300, 5000), (1000, 20_000))
HEADER = (
    "Matrix",
    "Eigenscope",
    "scikit-learn",
    "Ratio",
    "scikit-learn, shared distances",
    "Ratio",
    "Gram product",
    "Lowest axis agreement",
)


def all_five(X: np.ndarray) -> list[Embedding]:
    geometry = Geometry(X)
    return [embed(geometry, method, peers.DIMS, peers.KAPPA) for method in peers.LABEL_FREE]


def matrices(data: Path) -> Iterator[tuple[str, np.ndarray]]:
    for name in STUDIES:
        if (data / name).is_dir():
            yield name, np.ascontiguousarray(load_study(data / name).X, np.float64)
    for shape in SHAPES:
        yield "generated", factor_study(*shape)


def compare(name: str, X: np.ndarray) -> tuple[str, ...]:
    # Idle BLAS threads spin for a while, so each side's runs are kept together.
    ours = best_time(lambda: all_five(X), 5)
    floor = best_time(lambda: X @ X.T)
    repeats = 2 if X.size > 10**7 else 3
    plain = best_time(lambda: [peers.plain_call(m, X) for m in peers.LABEL_FREE], repeats)
    shared = best_time(lambda: peers.from_shared_distances(X), repeats)
    agreement = min(
        axis_agreement(result.coords, peers.same_definition(result.method, X)).min()
        for result in all_five(X)
        if result.pieces == 1
    )
    return (
        f"{name}, {X.shape[0]:,} x {X.shape[1]:,}",
        format_seconds(ours),
        format_seconds(plain),
        f"{plain / ours:.1f}x",
        format_seconds(shared),
        f"{shared / ours:.1f}x",
        format_seconds(floor),
        f"{agreement:.6f}",
    )


def main() -> None:
    data = argument_parser(__doc__).parse_args().data
    print_table(HEADER, (compare(name, X) for name, X in matrices(data)))


if __name__ == "__main__":
    main()
