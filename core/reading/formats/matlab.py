"""MATLAB files up to version 7, as machine-learning collections distribute them."""

import re
from typing import Any

import numpy as np
from scipy import sparse

from core.common.errors import InputError
from core.common.read_options import GENES_IN_ROWS, SAMPLES_IN_ROWS, ReadOptions
from core.reading import vocabulary as words
from core.reading.annotation import sheet_column
from core.reading.files import File
from core.reading.matrix import Matrix, as_floats, chosen_layer, damage_reported, require_size
from core.reading.tables import cell_text

MATLAB_NUMBERS = re.compile(r"double|single|u?int\d+|sparse|logical")


def read_matlab(file: File, options: ReadOptions) -> Matrix:
    """One numeric variable, with every vector of a fitting length as its names or labels."""
    from loky import ProcessPoolExecutor
    from scipy.io import loadmat, whosmat

    # SciPy's parser crashes on some damaged files, so it gets a process of its own.
    with damage_reported(file.name, "a MATLAB file"), ProcessPoolExecutor(1) as apart:
        listing = apart.submit(whosmat, str(file.path), appendmat=False).result()
        variables = {name: (shape, kind) for name, shape, kind in listing}
        layers = [
            name
            for name, (shape, kind) in variables.items()
            if MATLAB_NUMBERS.fullmatch(kind) and len(shape) == 2 and min(shape) > 1
        ]
        if not layers:
            raise InputError(f"{file.name} holds no numeric matrix. Save one as the variable X.")
        chosen = chosen_layer(file.name, layers, options.layer)
        shape, kind = variables[chosen]
        dense_bytes = 0 if kind == "sparse" else 32 * shape[0] * shape[1]
        require_size(file.name, min(shape), max(shape), dense_bytes)
        vectors = [
            name
            for name, (size, kind) in variables.items()
            if np.prod(size) in shape
            and (kind in ("cell", "char") or MATLAB_NUMBERS.fullmatch(kind))
        ]
        settings = {"variable_names": [chosen, *vectors], "squeeze_me": True, "appendmat": False}
        loaded = apart.submit(loadmat, str(file.path), **settings).result()
        columns = {name: _cells(loaded[name]) for name in vectors}
        matrix = _matrix(loaded[chosen], columns, options.orientation)
    matrix.details = {"layer": chosen, "layers": layers}
    return matrix


def _cells(vector: Any) -> list[str]:
    if sparse.issparse(vector):
        vector.check_format(full_check=True)
        vector = vector.toarray().squeeze()
    return [cell_text(value).strip() for value in vector.tolist()]


def _matrix(X: Any, columns: dict[str, list[str]], orientation: str | None) -> Matrix:
    labels = {len(cells) for cells in columns.values() if 2 * len(set(cells)) <= len(cells)}
    labels_columns = X.shape[1] in labels and X.shape[0] not in labels
    orientation = orientation or (GENES_IN_ROWS if labels_columns else SAMPLES_IN_ROWS)
    if sparse.issparse(X):
        X.check_format(full_check=True)
    X = X.T if orientation == GENES_IN_ROWS else X
    X = (
        sparse.csr_matrix(X, dtype=float)
        if sparse.issparse(X)
        else np.ascontiguousarray(as_floats(X))
    )
    matrix = Matrix(X, [""] * X.shape[0], [""] * X.shape[1], "MATLAB", orientation)
    for name, cells in columns.items():
        names = len(set(cells)) > 0.9 * len(cells) and not cells[0].lstrip("-")[:1].isdigit()
        if len(cells) == X.shape[0] and not words.GENE_HEADER.fullmatch(words.key(name)):
            if names and not any(matrix.samples):
                matrix.samples = cells
            else:
                matrix.obs[name] = sheet_column(name, cells, matrix.notes)
        elif names and len(cells) == X.shape[1]:
            matrix.genes = cells
    return matrix
