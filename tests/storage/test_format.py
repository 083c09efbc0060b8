"""Files written in any format must open in every later release."""

import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from core.analysis.analysis import Analysis, Scope
from core.analysis.record import Group, Panel, Provenance
from core.preparation import Recipe
from dashboard.storage.cache import Cache
from dashboard.storage.migrations import FORMAT_VERSION
from dashboard.storage.opening import read_record
from dashboard.storage.store import Store

FIXTURES = Path(__file__).with_name("fixtures")
VALUES = np.arange(240).reshape(12, 20) ** 3 % 101


@pytest.fixture
def store(tmp_path):
    return Store(shutil.copytree(FIXTURES / "workspace-1", tmp_path / "home"))


@pytest.mark.parametrize("kind", ["workspace", "analysis"])
def test_format_1_opens_with_every_decision(store, kind):
    record, view = store.load("dense"), json.loads(store.entries()[0].view)
    if kind == "analysis":
        record, view = read_record(FIXTURES / "analysis-1.h5ad")
    assert (record.name, view) == ("Dense", {"label": "class", "method": "lem", "kappa": 4})
    np.testing.assert_array_equal(record.study.X, VALUES)
    assert record.study.obs.loc["007"].to_dict() == {"class": "B", "age": 47, "patient": "P3"}
    assert record.study.var["symbol"].iloc[3] == "Gène3"
    steps = {"normalise": "median", "log": True, "offset": 1.0, "variable_genes": 10}
    assert record.recipe == Recipe(unit="linear", **steps)
    assert (record.subject, record.roles) == ("patient", {"age": "technical"})
    assert record.groups == [Group("first", ["000", "001", "002"], drawn=True, outlined=False)]
    assert record.panels == {"p": Panel("three genes", [1, 5, 7], ["000", "005"])}
    assert (record.excluded, record.gene_sets) == (["011"], {"set": ["Gène1", "Gène2"]})
    documented = hashlib.sha256(b"(12, 20) float64" + VALUES.astype(float).tobytes())
    assert record.matrix_hash == documented.hexdigest()
    picture = Analysis(record, Scope(record.id, "class", panel="p"), Cache()).embedding("pca")
    assert len(picture.coords) == 11


def test_format_1_holds_sparse_matrices_and_takes_edits(store):
    store.edit("sparse", lambda _: {"name": "Renamed"})
    record = store.load("sparse")
    assert record.name == "Renamed"
    np.testing.assert_array_equal(record.study.X.toarray(), VALUES // 50)


@pytest.mark.parametrize("kind", ["workspace", "analysis"])
def test_format_2_opens_with_what_it_added(tmp_path, kind):
    store = Store(shutil.copytree(FIXTURES / "workspace-2", tmp_path / "home"))
    assert [entry.id for entry in store.entries()] == ["dense"]
    (mark,) = (store.home / "studies").glob("*.deleted")
    assert store.load(store.deletions.undo(mark.stem)).name == "Deleted"
    record = store.load("dense")
    if kind == "analysis":
        record, _ = read_record(FIXTURES / "analysis-2.h5ad")
    np.testing.assert_array_equal(record.study.X, VALUES)
    names = [f"{i:03}" for i in range(10)]
    source = Provenance(names, names[:5], "A", "correlation", tries=3)
    assert record.groups[1] == Group("found", ["003", "004"], suggested=True, source=source)
    assert record.panels["q"] == Panel("mine", [2, 19], [], pasted=True)
    assert (record.recipe.normalise, record.recipe.fill) == ("stable", "low")
    values = {"gone": "event", "here": "censored"}
    assert record.survival == {"time": "age", "event": "state", "values": values}
    assert (record.excluded, record.gene_sets) == (["011"], {"set": ["Gène1", "Gène2"]})


@pytest.mark.parametrize("number", range(1, FORMAT_VERSION + 1))
def test_every_format_has_its_fixtures(number):
    assert (FIXTURES / f"workspace-{number}").is_dir()
    assert (FIXTURES / f"analysis-{number}.h5ad").is_file()
