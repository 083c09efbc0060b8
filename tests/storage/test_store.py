import os
import shutil
import sqlite3
import threading
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from core.analysis.record import DECISIONS, Group, Panel, Record
from core.common.errors import InputError
from core.common.hashing import matrix_hash
from core.preparation import Recipe
from core.reading import read_gene_sets
from dashboard.storage import store as store_module
from dashboard.storage.changes import cells_change
from dashboard.storage.home import open_home, read_token
from dashboard.storage.migrations import FORMAT_VERSION
from dashboard.storage.store import Store
from dashboard.storage.uploads import Uploads
from tests.small_study import small_record, small_study


def snapshot(folder):
    return {
        path: (path.stat().st_mode, path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in [folder, *folder.rglob("*")]
    }


@pytest.mark.parametrize("convert", [np.asarray, np.asfortranarray, np.float32, sparse.csr_matrix])
def test_a_study_and_every_decision_come_back(tmp_path, convert):
    study = small_study()
    study.X = convert(study.X)
    record = replace(
        Record.of(study, "=Étude"),
        recipe=Recipe(log=True, offset=1.0, batch="batch"),
        roles={"age": "technical"},
        excluded=["S03"],
        groups=[Group("early", ["S01", "S02"], drawn=False)],
        panels={"p": Panel("two genes", [4, 9], ["S01"])},
        gene_sets={"set": ["G0001"]},
    )
    Store(tmp_path).add(record)
    loaded = Store(tmp_path).load(record.id)
    assert matrix_hash(loaded.study.X) == record.matrix_hash
    pd.testing.assert_frame_equal(loaded.study.obs, study.obs)
    assert all(getattr(loaded, key) == getattr(record, key) for key in ("name", *DECISIONS))


def test_a_change_that_fails_changes_nothing(tmp_path):
    store = Store(tmp_path)
    study = store.add(small_record())
    with pytest.raises(TypeError):
        store.edit(study, lambda _: {"excluded": ["S01"], "roles": object()})
    assert Store(tmp_path).load(study).excluded == []


def test_deleting_leaves_no_trace_of_the_study(tmp_path):
    def traces():
        files = filter(os.path.isfile, tmp_path.rglob("*"))
        return [path for path in files if b"Jane Roe" in path.read_bytes() or ".npy" in path.name]

    store = Store(tmp_path)
    study = store.add(replace(small_record(), groups=[Group("Jane Roe" * 2000, ["S01"])]))
    assert len(traces()) == 2
    store.delete(study)
    assert traces() == []
    with pytest.raises(InputError, match="deleted"):
        store.load(study)


def test_a_newer_format_is_refused_untouched(tmp_path):
    Store(tmp_path).add(small_record())
    with closing(sqlite3.connect(tmp_path / "workspace.sqlite")) as database:
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    (tmp_path / "workspace.sqlite").chmod(0o644)
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match="newer Eigenscope"):
        Store(tmp_path)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("content", [b"not a database" * 99, b"", None])
def test_a_damaged_or_lost_database_is_explained_and_no_matrix_is_swept(tmp_path, content):
    Store(tmp_path).add(small_record())
    path = tmp_path / "workspace.sqlite"
    path.unlink() if content is None else path.write_bytes(content)
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match=r"workspace\.sqlite.*Restore"):
        Store(tmp_path).sweep()
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("kept_bytes", [0, 500])
def test_a_damaged_matrix_is_explained_and_spares_the_other_studies(tmp_path, kept_bytes):
    store = Store(tmp_path)
    broken = store.add(small_record("Broken"))
    os.truncate(next(tmp_path.rglob("values.npy")), kept_bytes)
    whole = store.add(small_record("Whole"))
    with pytest.raises(InputError, match=r"Broken.*damaged"):
        store.load(broken)
    assert store.load(whole).name == "Whole"
    store.delete(broken)


def test_a_sweep_spares_a_study_on_its_way_in(tmp_path, monkeypatch):
    def write_then_sweep(*arguments):
        write_folder(*arguments)
        (sweeper := threading.Thread(target=Store(tmp_path).sweep)).start()
        sweeper.join()

    write_folder = store_module.write_folder
    monkeypatch.setattr(store_module, "write_folder", write_then_sweep)
    study = Store(tmp_path).add(small_record())
    assert Store(tmp_path).load(study).study.shape == (40, 600)


def test_an_existing_folder_keeps_its_mode_and_ours_in_it_are_private(tmp_path):
    tmp_path.chmod(0o755)
    (tmp_path / "thesis.txt").write_text("mine")
    before = snapshot(tmp_path)[tmp_path / "thesis.txt"]
    Store(tmp_path).add(small_record())
    Uploads(tmp_path / "uploads").new_batch()
    read_token(tmp_path)
    assert tmp_path.stat().st_mode & 0o777 == 0o755
    assert snapshot(tmp_path)[tmp_path / "thesis.txt"] == before
    assert [path.name for path in tmp_path.iterdir() if path.stat().st_mode & 0o77] == [
        "thesis.txt"
    ]


@pytest.mark.parametrize("name", ["cache", "studies", "uploads"])
def test_a_users_own_folder_with_one_of_our_names_is_never_adopted(tmp_path, name):
    (tmp_path / name).mkdir()
    (tmp_path / name / "results.csv").write_text("mine")
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match=name):
        open_home(tmp_path)
    assert snapshot(tmp_path) == before


def test_the_token_lasts_unless_others_could_read_it(tmp_path):
    token = read_token(tmp_path)
    assert read_token(tmp_path) == token
    (tmp_path / "access-token").chmod(0o644)
    assert read_token(tmp_path) != token


def test_a_moved_folder_opens(tmp_path):
    study = Store(tmp_path / "here").add(small_record())
    shutil.move(tmp_path / "here", moved := tmp_path / "a ?#% ü")
    assert Store(moved).load(study).name == "Small"


@pytest.mark.parametrize("name", ["../escape", "/etc/escape", "a/../../escape", ""])
def test_an_upload_stays_inside_its_folder(tmp_path, name):
    uploads = Uploads(tmp_path)
    with pytest.raises(InputError, match="not a usable file name"):
        uploads.receive(uploads.new_batch(), name, 0, None)


def test_old_uploads_are_swept(tmp_path):
    uploads = Uploads(tmp_path)
    old, new = uploads.new_batch(), uploads.new_batch()
    os.utime(tmp_path / old, (0, 0))
    uploads.sweep()
    assert [path.name for path in tmp_path.iterdir()] == [new]


def test_a_study_edited_since_is_not_deleted(tmp_path):
    store = Store(tmp_path)
    study = store.add(small_record())
    before = store.entry(study).revision
    after = store.edit(study, lambda _: {"excluded": ["S01"]})
    assert not store.delete(study, before) and store.load(study).excluded == ["S01"]
    assert store.delete(study, after) and store.entries() == []


def overwrite(home, key, content):
    with closing(sqlite3.connect(home / "workspace.sqlite")) as database, database:
        database.execute("UPDATE documents SET content = ? WHERE key = ?", [content, key])


def test_an_edit_reads_again_only_what_it_changed(tmp_path):
    store, other = Store(tmp_path), Store(tmp_path)
    study = store.add(replace(small_record(), gene_sets={"a": ["G0001"]}, excluded=["S01"]))
    before = store.load(study)
    other.edit(study, cells_change("class", {0: "new"}))
    after = store.load(study)
    assert after.study.obs["class"].iloc[0] == "new" != before.study.obs["class"].iloc[0]
    assert after.gene_sets is before.gene_sets and after.excluded is before.excluded
    other.edit(study, lambda now: {"gene_sets": {**now.gene_sets, "b": ["G0002"]}})
    assert store.load(study).gene_sets == {"a": ["G0001"], "b": ["G0002"]}
    assert list(before.gene_sets) == ["a"]


def test_gene_sets_are_not_parsed_until_they_are_used(tmp_path):
    study = Store(tmp_path).add(small_record())
    assert not Store(tmp_path).load(study).gene_sets
    overwrite(tmp_path, "gene_sets", b'{"a": [')
    (store := Store(tmp_path)).edit(study, cells_change("class", {0: "new"}))
    sets = store.load(study).gene_sets
    assert sets
    with pytest.raises(InputError, match="gene sets are damaged"):
        sets["a"]


def test_a_decision_that_was_never_stored_has_its_default(tmp_path):
    study = Store(tmp_path).add(replace(small_record(), excluded=["S01"], subject="batch"))
    with closing(sqlite3.connect(tmp_path / "workspace.sqlite")) as database, database:
        database.executemany("DELETE FROM documents WHERE key = ?", [[key] for key in DECISIONS])
    record = Store(tmp_path).load(study)
    assert (record.excluded, record.subject, record.recipe) == ([], None, Recipe())


def test_gene_sets_are_kept_as_a_file_that_reads_back(tmp_path):
    sets, store = {"a b": ["G0001", "Gène"], "c": ["G0002"]}, Store(tmp_path)
    record = store.load(store.add(replace(small_record(), gene_sets=sets)))
    assert read_gene_sets(store.gene_sets_file(record, sets)) == sets
