"""A compressed .h5ad file holds what a plain one does, for anndata alone."""

import anndata
import h5py
import numpy as np
import pytest
from scipy import sparse

from core.analysis.analysis import Analysis
from dashboard.export.h5ad.packing import write_file
from dashboard.export.h5ad.prepared import in_study_shape

COUNTS = np.random.default_rng(0).poisson(0.2, (40, 300)).astype(np.float32)
COUNTS[:, 7] = COUNTS[3] = 0


@pytest.mark.parametrize("same_places", [True, False])
def test_anndata_reads_the_packed_matrices(same_places, tmp_path, monkeypatch):
    monkeypatch.setenv("EIGENSCOPE_MAX_UPLOAD_BYTES", "1000")
    logs = np.log1p(COUNTS if same_places else COUNTS[:, ::-1])
    layers = {"prepared": sparse.csr_matrix(logs), "dense": logs}
    write_file(anndata.AnnData(sparse.csc_matrix(COUNTS), layers=layers), path := tmp_path / "a")
    back = anndata.read_h5ad(path)
    np.testing.assert_array_equal(back.X.toarray(), COUNTS)
    np.testing.assert_array_equal(back.layers["prepared"].toarray(), logs)
    np.testing.assert_array_equal(back.layers["dense"], logs)
    with h5py.File(path) as file:
        assert file["X/data"].compression == file["layers/dense"].compression == "gzip"
        assert (file["X/indices"] == file["layers/prepared/indices"]) == same_places


@pytest.mark.parametrize("excluded", [[], ["5"]])
def test_prepared_values_return_to_their_own_cells_and_genes(excluded):
    analysis = Analysis(anndata.AnnData(sparse.csr_matrix(COUNTS)), excluded=excluded)
    prepared, expected = analysis.prepared, np.zeros(COUNTS.shape)
    expected[np.ix_(analysis.samples, prepared.genes)] = prepared.values.toarray()
    np.testing.assert_array_equal(in_study_shape(analysis).toarray(), expected)
