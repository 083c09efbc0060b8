"""Frozen classifiers in the workspace: kept, renamed, removed, and erased with their study."""

import sqlite3
from contextlib import closing

import pytest

import core
from core.analysis.record import Record
from core.common.errors import InputError
from dashboard.services import Services
from dashboard.storage import classifiers
from dashboard.storage.opening import add_files
from dashboard.storage.rereading import read_again
from dashboard.storage.store import Store
from dashboard.web import studies
from tests.small_study import small_record, small_study, write_files
from tests.storage.test_erasing import SECRET, traces


@pytest.fixture(scope="module")
def study():
    study = small_study()
    study.obs_names = [SECRET, *study.obs_names[1:]]
    return study


@pytest.fixture(scope="module")
def model(study):
    return core.train_classifier(study, "class")


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "home")


def titles(store):
    return [kept.title for kept in store.classifiers.values()]


def test_a_classifier_is_kept_once_as_its_file_under_a_name_of_its_own(store, study, model):
    kept, was = store.classifiers.add(" My  classes ", model)
    assert was is None and store.classifiers.add("Again", model) == (kept, kept)
    other, _ = store.classifiers.add("My classes", core.train_classifier(study, "batch"))
    later = Store(store.home)
    assert titles(later) == ["My classes (2)", "My classes"]
    assert later.classifiers.file(kept).decode() == model.to_json()
    assert later.classifiers.model(kept).predict(study).equals(model.predict(study))
    store.classifiers.rename(other.id, "Batches")
    with pytest.raises(InputError, match="needs a name"):
        store.classifiers.rename(other.id, " ")
    assert later.classifiers[other.id].title == "Batches"


def test_a_removed_classifier_can_be_restored_for_a_day(store, model, monkeypatch):
    kept, _ = store.classifiers.add("Mine", model)
    store.classifiers.remove(kept.id)
    store.sweep()
    assert titles(store) == []
    store.classifiers.restore(kept.id)
    assert store.classifiers[kept.id] == kept
    monkeypatch.setattr(classifiers, "UNDO_MILLISECONDS", -1000)
    store.sweep()
    assert traces(store.home)
    store.classifiers.remove(kept.id)
    store.sweep()
    store.classifiers.restore(kept.id)
    assert titles(store) == [] and not traces(store.home)


@pytest.mark.parametrize("uploaded", [False, True])
def test_it_goes_with_its_study_unless_its_file_was_uploaded(tmp_path, study, model, uploaded):
    with closing(Services(tmp_path)) as services:
        store = services.store
        source, other = store.add(Record.of(study, "First")), store.add(small_record())
        kept, _ = store.classifiers.add("Mine", model, source)
        store.classifier_file(store.load(other), kept)
        if uploaded:
            store.classifiers.add("From a file", model)
        warned = "1 frozen classifier will be erased" in str(studies._list(services, None))
        assert warned != uploaded
        folder = services.delete(source).folder
        assert titles(store) == ["Mine"] * uploaded
        services.undo_delete(folder)
        assert titles(store) == ["Mine"]
        services.delete(source)
    assert titles(store) == ["Mine"] * uploaded and bool(traces(tmp_path)) == uploaded


def test_it_outlasts_another_reading_of_its_study(store, study, model, tmp_path):
    write_files(tmp_path, study)
    source = add_files(store, tmp_path / "expression.csv", tmp_path / "samples.csv")
    kept, _ = store.classifiers.add("Mine", model, source)
    copy = store.classifier_file(store.load(source), kept)
    heir = read_again(store, source, {"separator": "comma"})
    assert [entry.id for entry in store.entries()] == [heir]
    assert store.classifiers[kept.id].source == heir
    assert store.classifiers.file(store.classifiers[kept.id]) == copy.read_bytes()


def test_a_damaged_one_says_so_and_can_be_removed(store, study, model):
    sound, _ = store.classifiers.add("Sound", core.train_classifier(study, "batch"))
    damaged, _ = store.classifiers.add("Mine", model)
    with closing(sqlite3.connect(store.home / "workspace.sqlite")) as database, database:
        cut = "UPDATE documents SET content = substr(content, 1, 40) WHERE key LIKE ?"
        database.execute(cut, [f"%{damaged.id}"])
    with pytest.raises(InputError, match="damaged"):
        store.classifiers.model(store.classifiers[damaged.id])
    store.classifiers.remove(damaged.id)
    assert list(store.classifiers) == [sound.id]
