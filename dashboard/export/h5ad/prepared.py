"""The prepared values in the shape of the study, as a layer of the .h5ad file."""

from typing import Any

import numpy as np
from scipy import sparse

from core.analysis.analysis import Analysis
from core.common.limits import require_memory


def in_study_shape(analysis: Analysis) -> Any:
    """The prepared values, with NaN (in a sparse matrix, nothing) for gaps and the unused."""
    prepared, shape = analysis.prepared, analysis.record.study.shape
    values = prepared.measured
    if values.shape == shape:
        return sparse.csr_matrix(values) if sparse.issparse(values) else values
    if sparse.issparse(values) and _same_entries(values, study := analysis.record.study.X):
        return sparse.csr_matrix((values.data, study.indices, study.indptr), shape)
    if sparse.issparse(values):
        values, counts = values.tocsr(), np.zeros(shape[0] + 1, dtype=np.int64)
        counts[analysis.samples + 1] = np.diff(values.indptr)
        columns = prepared.genes.astype(values.indices.dtype)[values.indices]
        return sparse.csr_matrix((values.data, columns, counts.cumsum()), shape)
    require_memory(shape[0] * shape[1] * values.itemsize, "Writing the prepared values")
    whole = np.full(shape, np.nan, values.dtype)
    whole[np.ix_(analysis.samples, prepared.genes)] = values
    return whole


def _same_entries(values: Any, study: Any) -> bool:
    """Preparation adds no entry to a sparse matrix, so as many entries means the same ones."""
    by_rows = sparse.issparse(study) and study.format == values.format == "csr"
    return by_rows and study.nnz == values.nnz and study.has_canonical_format
