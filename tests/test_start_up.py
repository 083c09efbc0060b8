"""A command loads what it needs and no more, and nothing is lost by that."""

import inspect
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import core
from core.analysis import gene_ranking
from dashboard.loading import zarr_is_optional

ROOT = Path(__file__).resolve().parents[1]
OTHER_FEATURES = {"core.subtypes", "core.outcomes", "core.pathways", "core.prediction"}
OTHER_LIBRARIES = {"dask", "pydantic", "sklearn", "scipy.stats", "scipy.spatial", "dash"}


def printed(program):
    return subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).split()


@pytest.mark.parametrize("command, own", [("embed", "core.embeddings"), ("rank", "core.ranking")])
def test_a_command_loads_no_other_feature(tmp_path, command, own):
    values = np.random.default_rng(0).normal(8, 1, (300, 12)).round(2)
    matrix = pd.DataFrame(values).add_prefix("S").add_prefix("G", axis=0)
    matrix.to_csv(tmp_path / "expression.csv", index_label="gene")
    sheet = pd.DataFrame({"sample": matrix.columns, "class": ["a", "b"] * 6})
    sheet.to_csv(tmp_path / "samples.csv", index=False)
    words = [command, str(tmp_path), "--out", str(tmp_path.with_suffix(".csv"))]
    loaded = printed(f"import sys, dashboard.cli as c; c.main({words}); print(*sys.modules)")
    assert own in loaded and not (OTHER_FEATURES | OTHER_LIBRARIES) & set(loaded)


def test_dask_can_be_used_after_anndata_was_loaded_without_it():
    pytest.importorskip("dask")
    program = """from dashboard.loading import loading_libraries
with loading_libraries():
    import anndata
import dask
print(dask.delayed(abs)(-2).compute())"""
    assert printed(program) == ["2"]


def test_what_was_put_off_still_works_and_so_does_anndata(tmp_path):
    program = f"""import sys
from dashboard.loading import loading_libraries
with loading_libraries():
    import anndata, core, numpy
print("zarr" in sys.modules, "numpy.f2py" in sys.modules)
core.load_example("pbmc").write_h5ad(path := {str(tmp_path / "copy.h5ad")!r})
print(anndata.read_h5ad(path).X.nnz == core.load_example("pbmc").X.nnz)
import zarr
print(zarr.ones(3)[:].sum(), numpy.polynomial.Polynomial([1, 2])(3))"""
    assert printed(program) == [str(not zarr_is_optional()), "False", "True", "3.0", "7.0"]


def test_every_method_of_an_analysis_is_its_function():
    assert core.Analysis.ranking is gene_ranking.ranked_genes
    methods = dict(inspect.getmembers(core.Analysis, inspect.isfunction))
    deferred = [n for n, x in vars(core.Analysis).items() if type(x).__name__ == "_Function"]
    assert len(deferred) > 30 and all(methods[name].__doc__ for name in deferred)
