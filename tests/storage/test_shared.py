"""One prepared copy for the server and its worker. Two caches on one folder stand for them."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from types import SimpleNamespace

import numpy as np
import pytest
from anndata import AnnData
from scipy import sparse

from benchmarks.synthetic import cell_counts
from core import Analysis
from core.analysis import analysis as analysis_module
from core.common.arrays import dense
from core.geometry import geometry as geometry_module
from core.geometry.reduced import ReducedSpace
from dashboard.storage import cache as cache_module
from dashboard.storage import shared
from dashboard.storage.cache import Cache
from dashboard.storage.shared import SharedArrays


@pytest.fixture(autouse=True)
def small_counts_as_large(monkeypatch):
    monkeypatch.setattr(cache_module, "code_version", lambda: "one")
    monkeypatch.setattr(cache_module, "SHARED_VALUES", 1000)
    monkeypatch.setattr(shared, "SPARE_BYTES", 0)


def cells(convert=sparse.csr_matrix):
    return AnnData(convert(cell_counts(120, 6000)[0]))


def refuse(*_):
    raise AssertionError("computed a second time")


@pytest.mark.parametrize("convert", [sparse.csr_matrix, dense])
def test_the_second_process_computes_nothing_and_gets_the_same(tmp_path, monkeypatch, convert):
    alone = Analysis(study := cells(convert))
    expected = alone.geometry.neighbours(10)
    Analysis(study, cache=Cache(tmp_path)).geometry.neighbours(10)
    monkeypatch.setattr(analysis_module, "prepare", refuse)
    monkeypatch.setattr(geometry_module, "leading_scores", refuse)
    monkeypatch.setattr(ReducedSpace, "nearest", refuse)
    second = Analysis(study, cache=Cache(tmp_path))
    np.testing.assert_array_equal(second.geometry.neighbours(10), expected)
    np.testing.assert_array_equal(second.geometry.span, alone.geometry.span)
    for field in fields(alone.prepared):
        ours, theirs = (getattr(each.prepared, field.name) for each in (second, alone))
        assert type(ours) is type(theirs)
        np.testing.assert_equal(*(dense(x) if sparse.issparse(x) else x for x in (ours, theirs)))
    assert second.geometry.denoised
    np.testing.assert_array_equal(*(each.prepared.scale.counts.reads for each in (second, alone)))
    with pytest.raises(AssertionError, match="second time"):
        _ = Analysis(study, cache=Cache(tmp_path), excluded=["0"]).prepared


def test_an_array_under_several_names_is_stored_once(tmp_path):
    values = np.arange(1000.0)
    first, second = SharedArrays(tmp_path).get("key", lambda: (values, values[:]))
    assert first is second
    assert isinstance(first.base, np.memmap)
    assert len(list(tmp_path.rglob("*.npy"))) == 1


def test_a_write_to_a_shared_array_reaches_nobody_else(tmp_path):
    SharedArrays(tmp_path).get("key", lambda: np.zeros(9))[:] = 1
    assert not SharedArrays(tmp_path).get("key", refuse).any()


def test_those_who_ask_together_wait_for_one_result(tmp_path):
    calls, together = [], threading.Barrier(3)

    def compute():
        calls.append(threading.Event().wait(0.1))
        return np.ones(3)

    def ask(_):
        together.wait()
        return SharedArrays(tmp_path).get("key", compute).sum()

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(ask, range(3))) == [3, 3, 3]
    assert len(calls) == 1


@pytest.mark.parametrize("part", ["outline", "0.npy"])
def test_an_unfinished_entry_is_made_again(tmp_path, part):
    SharedArrays(tmp_path).get("key", lambda: np.zeros(999))
    path = tmp_path / "key" / part
    path.write_bytes(path.read_bytes()[:-5])
    assert SharedArrays(tmp_path).get("key", lambda: np.ones(999)).all()
    assert SharedArrays(tmp_path).get("key", refuse).all()


def test_the_folder_stays_within_its_bound(tmp_path):
    arrays = SharedArrays(tmp_path, most_bytes=20_000)
    for key, size in enumerate([1000, 1000, 1000, 3000]):
        assert arrays.get(str(key), lambda size=size: np.ones(size)).sum() == size
    assert sum(path.stat().st_size for path in tmp_path.rglob("*.npy")) <= 20_000
    assert arrays.get("2", refuse).all()


def test_a_full_or_unusable_disk_only_ends_the_sharing(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    assert SharedArrays(tmp_path / "file" / "shared").get("key", lambda: np.ones(3)).all()
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10))
    assert SharedArrays(tmp_path).get("key", lambda: np.ones(3)).all()
    assert not list(tmp_path.rglob("*.npy"))


def test_erasing_lets_go_of_the_files(tmp_path):
    analysis = Analysis(cells(), cache=(cache := Cache(tmp_path / "cache")))
    before = analysis.prepared
    assert list(tmp_path.rglob("*.npy"))
    assert cache.erase()
    assert not list(tmp_path.rglob("*.npy"))
    assert analysis.prepared is not before
