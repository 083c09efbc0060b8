"""Writing an .h5ad file that may need compressing, with plain gzip that every HDF5 reader has."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np
from anndata import AnnData
from scipy import sparse

from core.common.hashing import matrix_parts
from core.common.limits import limit

_GZIP: dict[str, Any] = {"compression": "gzip", "compression_opts": 1}


def write_file(out: AnnData, path: Path) -> None:
    """Compression is slow, so it is kept for a file that might be too large to open again.

    `out` may lose its matrices.
    """
    matrices = {"X": out.X} | {f"layers/{name}": layer for name, layer in out.layers.items()}
    size = sum(part.nbytes for each in matrices.values() for part in matrix_parts(each).values())
    if size <= 0.8 * limit("upload_bytes"):
        out.write_h5ad(path, convert_strings_to_categoricals=False)
        return
    # anndata lays out empty matrices, since it would compress all their arrays in one way.
    stored = {name: matrix for name, matrix in matrices.items() if sparse.issparse(matrix)}
    for name in stored:
        empty = sparse.csr_matrix(out.shape, dtype=stored[name].dtype)
        if name == "X":
            out.X = empty
        else:
            out.layers[name.removeprefix("layers/")] = empty
    out.write_h5ad(path, convert_strings_to_categoricals=False, **_GZIP)
    with h5py.File(path, "r+") as file:
        _fill(file, stored)


def _fill(file: h5py.File, matrices: dict[str, Any]) -> None:
    """Column numbers are most of the work. Those that repeat the last matrix's are stored once."""
    last: tuple[np.ndarray, h5py.Dataset] | None = None
    for name, matrix in matrices.items():
        group = file[name]
        for part, values in matrix_parts(matrix).items():
            del group[part]
            if part == "indices" and last and np.array_equal(values, last[0]):
                group[part] = last[1]
                continue
            # Grouping their bytes helps rising integers, and hinders values that recur.
            group.create_dataset(
                part, data=values, maxshape=(None,), shuffle=part != "data", **_GZIP
            )
        last = matrix_parts(matrix)["indices"], group["indices"]
