import io
import json
import shutil
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import diskcache
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.common.memory import Memory
from core.embeddings import Embedding
from dashboard.storage import cache as cache_module
from dashboard.storage.cache import Cache
from dashboard.storage.codec import decode, encode

SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
NESTED = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
    max_leaves=12,
)


@pytest.fixture(autouse=True)
def one_version(monkeypatch):
    monkeypatch.setattr(cache_module, "code_version", lambda: "one")


class TouchesWhenUnpickled:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(NESTED)
def test_plain_values_come_back_with_their_types(value):
    assert repr(decode(encode(value))) == repr(value)


def test_results_tables_and_arrays_come_back():
    table = pd.DataFrame(
        {"a": [1.5, np.nan], "b": pd.Categorical(["x", None]), "c": ["=1", "é"]}, index=["007", "7"]
    )
    table.attrs["notes"] = ("κ was lowered.",)
    embedding = Embedding(np.eye(3, dtype="f4"), "pca", None, ("x", "y", "z"))
    back = decode(encode({"table": table, "series": table["a"], "embedding": embedding}))
    pd.testing.assert_frame_equal(back["table"], table)
    pd.testing.assert_series_equal(back["series"], table["a"])
    assert back["table"].attrs == table.attrs
    assert back["embedding"].axis_names == ("x", "y", "z")
    np.testing.assert_array_equal(back["embedding"].coords, embedding.coords, strict=True)


@pytest.mark.parametrize("module, name", [("subprocess", "Popen"), ("dashboard.cli", "main")])
def test_only_our_result_types_are_built(module, name):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("outline", json.dumps(["result", module, name, ["dict"]]))
    with pytest.raises(ValueError, match="not one of our result types"):
        decode(buffer.getvalue())


def test_a_result_outlives_the_process_but_not_the_code(tmp_path, monkeypatch):
    assert Cache(tmp_path).get("key", lambda: 1) == 1
    assert Cache(tmp_path).get("key", lambda: 2) == 1
    monkeypatch.setattr(cache_module, "code_version", lambda: "another")
    assert Cache(tmp_path).get("key", lambda: 3) == 3


def test_a_planted_pickle_is_never_loaded(tmp_path):
    folder, sign = tmp_path / "cache", tmp_path / "unpickled"
    key = cache_module.code_version() + "key"
    with diskcache.Cache(folder) as plain:
        plain[key] = TouchesWhenUnpickled(sign)
        plain.get(key)
    assert sign.exists(), "diskcache alone does load it"
    sign.unlink()
    assert Cache(folder).get("key", lambda: "computed") == "computed"
    assert not sign.exists()


def test_the_disk_stays_within_its_bound(tmp_path):
    cache = Cache(tmp_path, disk_bytes=2**21)
    for number, size in enumerate([100] * 300 + [10_000] * 40 + [10**6]):
        cache.write(str(number), np.zeros(size))
    assert sum(path.stat().st_size for path in tmp_path.rglob("*.val")) <= 2**21
    assert cache.read("339") is not None
    assert cache.read("0") is None


def overwrite(pattern, change):
    def damage(folder):
        for path in list(folder.rglob(pattern)):
            path.write_bytes(change(path.read_bytes()))

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        shutil.rmtree,
        overwrite("cache.db*", lambda content: b"x" * len(content)),
        overwrite("*.val", lambda content: content[:99]),
        overwrite("*.val", lambda content: content[:5000] + b"flip" + content[5004:]),
    ],
)
def test_a_damaged_cache_heals(tmp_path, damage):
    running = Cache(tmp_path)
    running.write("key", np.zeros(9000))
    damage(tmp_path)
    assert Cache(tmp_path).get("key", lambda: "again") == "again"
    assert Cache(tmp_path).get("key", lambda: "thrice") == "again"
    running.write("other", "shared")
    assert Cache(tmp_path).read("other") == "shared"


def test_memory_drops_the_least_recently_used():
    memory = Memory(max_bytes=5 * 800, max_entries=99)
    for key in [0, 1, 2, 3, 4, 0, 5]:
        memory.get(key, lambda: np.zeros(100))
    assert memory.get(0, lambda: "recomputed").shape == (100,)
    assert memory.get(1, lambda: "recomputed") == "recomputed"


def test_many_threads_compute_a_value_once():
    memory, calls, together = Memory(10**6, 10), [], threading.Barrier(6)

    def compute():
        calls.append(threading.Event().wait(0.05))
        return "value"

    def ask(_):
        together.wait()
        return memory.get("key", compute)

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(ask, range(6))) == {"value"}
    assert len(calls) == 1


def test_a_failure_is_not_remembered():
    memory = Memory(10**6, 10)
    with pytest.raises(ZeroDivisionError):
        memory.get("key", lambda: 1 / 0)
    assert memory.get("key", lambda: 1) == 1
