"""Matrix Market files with their lists of barcodes and genes, as 10x Genomics writes them."""

import re
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from core.common.errors import InputError
from core.common.read_options import GENES_IN_ROWS, SAMPLES_IN_ROWS, ReadOptions
from core.reading.annotation import gene_column
from core.reading.files import File
from core.reading.matrix import Matrix, as_floats, damage_reported, require_size
from core.reading.modalities import one_modality
from core.reading.names import short_names
from core.reading.text import TextTable

MTX_MAGIC = b"%%matrixmarket"
BARCODES = re.compile(r"(?i)(barcodes?|cells|cols)(\.\w+)?$")
FEATURES = re.compile(r"(?i)(features|genes|rows)(\.\w+)?$")
LIST_HEADER = re.compile(r"(?i)|(cell|barcode|gene|feature)s?(_?(id|name)s?)?")


@dataclass(frozen=True)
class Triplet:
    matrix: File
    barcodes: File | None
    features: File | None


def find_triplet(matrix: File, files: list[File]) -> Triplet:
    """The lists whose names start as the matrix's does, folder and GEO prefix included."""

    def partner(pattern: re.Pattern[str]) -> File | None:
        fitting = [
            (len(prefix), file)
            for file in files
            if (found := pattern.search(file.name)) and file != matrix
            if matrix.name.startswith(prefix := file.name[: found.start()].rstrip("._-"))
        ]
        return max(fitting, key=lambda pair: pair[0], default=(0, None))[1]

    return Triplet(matrix, partner(BARCODES), partner(FEATURES))


def with_partners(path: Path) -> list[Path]:
    """A file that was named alone and, if it is a 10x matrix, the two lists beside it."""
    prefix, marker, _ = path.name.partition("matrix.mtx")
    stems = tuple(f"{prefix}{name}.tsv" for name in ("barcodes", "features", "genes"))
    beside = sorted(path.parent.iterdir()) if marker and path.is_file() else []
    return [path, *(other for other in beside if other.name.startswith(stems))]


def read_triplet(triplet: Triplet, options: ReadOptions) -> Matrix:
    from scipy.io import mminfo, mmread

    name, path = triplet.matrix.name, triplet.matrix.path
    with damage_reported(name, "a Matrix Market file"):
        rows, columns, entries, *_ = mminfo(path)
    require_size(name, min(rows, columns), min(rows, columns), needed_bytes=28 * entries)
    if triplet.barcodes is None or triplet.features is None:
        require_size(name, columns, rows)
        raise InputError(
            f"{name} holds values without names. Add its barcodes.tsv and features.tsv (or "
            "genes.tsv) together with it, or the whole folder."
        )
    barcodes, features = (_listed(file, options) for file in (triplet.barcodes, triplet.features))
    by_cell = (len(barcodes), len(features)) == (rows, columns) and rows != columns
    samples, genes = (rows, columns) if by_cell else (columns, rows)
    require_size(name, samples, genes)
    for file, found, count in (
        (triplet.barcodes, len(barcodes), samples),
        (triplet.features, len(features), genes),
    ):
        if found != count:
            raise InputError(f"{file.name} lists {found:,} names where {name} has {count:,}.")
    with damage_reported(name, "a Matrix Market file"), path.open("rb") as stream:
        stored = sparse.coo_matrix(mmread(_Terminated(stream), spmatrix=False))
        X = _by_row(stored if by_cell else stored.T)
    ids, *more = (list(column) for column in zip_longest(*features, fillvalue=""))
    orientation = SAMPLES_IN_ROWS if by_cell else GENES_IN_ROWS
    matrix = Matrix(X, [row[0] for row in barcodes], ids, "10x Genomics folder", orientation)
    matrix.var = feature_columns(more)
    return one_modality(matrix, options.layer).oriented(options.orientation)


def feature_columns(columns: list[list[str]]) -> dict[str, Any]:
    named = dict(zip(("symbol", "feature_type"), columns, strict=False))
    return {name: gene_column(cells) for name, cells in named.items()}


def stack_runs(runs: dict[str, Matrix]) -> Matrix:
    """Several runs over the same genes as one study, with a column that names each cell's run."""
    first_name, first = next(iter(runs.items()))
    for name, run in runs.items():
        if run.genes != first.genes:
            raise InputError(f"{name} and {first_name} list different genes. Add one at a time.")
    stems = [re.sub(r"[._-]?matrix\.mtx$", "", name).rstrip("/") or name for name in runs]
    labels = np.repeat(short_names(stems), [len(run.samples) for run in runs.values()])
    cells = [cell for run in runs.values() for cell in run.samples]
    first.X = sparse.vstack([run.X for run in runs.values()], "csr")
    first.samples = [f"{label}:{cell}" for label, cell in zip(labels, cells, strict=True)]
    first.obs = {"run": pd.Categorical(labels)}
    first.notes.append(f"{len(runs)} runs were combined; the column run tells them apart.")
    return first


class _Terminated:
    """SciPy's parser crashes on a NUL byte and on a last line that has no line end."""

    def __init__(self, stream: Any) -> None:
        self.stream, self.ended = stream, False

    def read(self, size: int = -1) -> bytes:
        chunk = self.stream.read(size)
        if b"\0" in chunk:
            raise ValueError("it holds binary data")
        if chunk or self.ended:
            return chunk
        self.ended = True
        return b"\n"


def _by_row(stored: sparse.coo_matrix) -> sparse.csr_matrix:
    data = as_floats(stored.data)
    if (stored.row[1:] >= stored.row[:-1]).all():
        # 10x lists its entries cell by cell, so the arrays can be used as they are.
        indptr = np.searchsorted(stored.row, np.arange(stored.shape[0] + 1, dtype=stored.row.dtype))
        X = sparse.csr_matrix((data, stored.col, indptr), stored.shape)
    else:
        X = sparse.csr_matrix((data, (stored.row, stored.col)), stored.shape)
    X.sum_duplicates()
    return X


def _listed(file: File, options: ReadOptions) -> list[list[str]]:
    """The rows of a list of names, without any header."""
    separator = "," if file.name.lower().endswith(".csv") else "\t"
    lines = filter(str.strip, TextTable(file, options).lines())
    rows = [[cell.strip('" ') for cell in line.split(separator)] for line in lines]
    if rows and rows[0] in (["x"], ["", "x"]):
        # R writes a vector under this header, with row numbers before the names.
        return [row[-1:] for row in rows[1:]]
    return rows[1:] if rows and LIST_HEADER.fullmatch(rows[0][0]) else rows
