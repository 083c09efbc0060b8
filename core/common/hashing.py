"""Hashes of matrices, tables and settings, which serve as cache keys."""

import hashlib
from typing import Any

import numpy as np
import orjson
import pandas as pd
from scipy import sparse


def matrix_parts(matrix: Any) -> dict[str, np.ndarray]:
    """The plain arrays that make up a dense or sparse matrix."""
    if not sparse.issparse(matrix):
        return {"values": np.ascontiguousarray(matrix)}
    rows = matrix.tocsr()
    return {"data": rows.data, "indices": rows.indices, "indptr": rows.indptr}


def matrix_hash(matrix: Any) -> str:
    """SHA-256 of the matrix's shape, type and values."""
    content = hashlib.sha256(f"{matrix.shape} {matrix.dtype}".encode())
    for part in matrix_parts(matrix).values():
        content.update(part.data)
    return content.hexdigest()


def fingerprint(*parts: Any) -> str:
    """A short key for settings, arrays and tables."""
    options = orjson.OPT_SORT_KEYS | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    return hashlib.sha256(orjson.dumps(parts, _plain, options)).hexdigest()[:32]


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame | pd.Series):
        rows = pd.util.hash_pandas_object(value, index=True).to_numpy()
        columns = value.dtypes.to_dict() if isinstance(value, pd.DataFrame) else None
        return [str(columns), hashlib.sha256(rows.tobytes()).hexdigest()]
    return value.tolist()
