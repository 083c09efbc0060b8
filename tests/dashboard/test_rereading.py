"""Correcting a reading keeps the user's work, or keeps the study that holds it."""

import json
from dataclasses import replace

import pytest

from core import InputError, default_recipe
from core.analysis.record import Group, Panel
from dashboard.storage.changes import annotation_change, cells_change
from dashboard.storage.opening import add_files
from dashboard.storage.rereading import read_again
from dashboard.storage.store import Store
from tests.small_study import small_study

MATRIX = "gene,Length,a,b,c\nTP53,9,1,2,3\nMYC,8,4,5,6\nMYC,7,7,8,9\nKRAS,6,2,2,1\n"


@pytest.fixture
def edited(tmp_path):
    files = {
        "m.csv": MATRIX,
        "s.csv": "id,class\na,X\nb,X\nc,Y\n",
        "g.csv": "id,symbol\nMYC,c-myc\n",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    store = Store(tmp_path / "home")
    study_id = add_files(store, tmp_path / "m.csv", tmp_path / "s.csv")
    store.edit(study_id, cells_change("class", {0: "Z"}))
    store.edit(study_id, annotation_change(tmp_path / "g.csv"))
    work = {
        "groups": [Group("g", ["a", "b"])],
        "excluded": ["c"],
        "panels": {"p": Panel("p", [2], [])},
    }
    store.edit(study_id, lambda _: {**work, "name": "Mine"})
    for name in files:
        (tmp_path / name).unlink()
    return store, study_id


def test_work_is_carried_to_the_new_reading(edited):
    store, study_id = edited
    old = store.load(study_id)
    new = store.load(read_again(store, study_id, {"value_columns": ["Length"]}))
    assert new.study.obs["class"].dropna().to_dict() == {"a": "Z", "b": "X", "c": "Y"}
    assert new.study.var["symbol"].dropna().tolist() == ["c-myc", "c-myc"]
    assert (new.groups, new.excluded, new.panels) == (old.groups, old.excluded, old.panels)
    assert [(entry.name, entry.n_samples) for entry in store.entries()] == [("Mine", 4)]


def test_earlier_ids_lead_to_the_latest_reading_until_it_is_deleted(edited):
    store, first = edited
    second = read_again(store, first, {"value_columns": ["Length"]})
    third = read_again(store, second, {"value_columns": ["Length"], "separator": "comma"})
    assert [store.successor(id) for id in (first, second, third, first[:6])] == [
        third,
        third,
        None,
        None,
    ]
    store.delete(third)
    assert store.successor(first) is None


def test_the_earlier_reading_stays_when_work_would_be_lost(edited):
    store, study_id = edited
    new = store.load(read_again(store, study_id, {"annotation_columns": ["a"]}))
    assert new.groups[0].samples == ["b"]
    old = store.load(study_id)
    assert (old.name, old.study.obs.loc["a", "class"]) == ("Mine (earlier reading)", "Z")


@pytest.mark.parametrize(
    "meanwhile, names", [({}, []), ({"excluded": []}, ["Mine (other reading)"])]
)
def test_changing_a_reading_back_brings_the_work_back(edited, meanwhile, names):
    store, study_id = edited
    old = store.load(study_id)
    other = read_again(store, study_id, {"annotation_columns": ["a"]})
    if meanwhile:
        store.edit(other, lambda _: meanwhile)
    back = store.load(read_again(store, other, {}))
    assert (back.groups, back.study.obs.loc["a", "class"]) == (old.groups, "Z")
    assert [entry.name for entry in store.entries()] == ["Mine", *names]


def test_only_edited_cells_overrule_a_sheet_that_is_matched_anew(tmp_path):
    (tmp_path / "m.csv").write_text(MATRIX)
    (tmp_path / "s.csv").write_text("id,rerun,class\na,c,X\nb,a,Y\nc,b,Z\n")
    store = Store(tmp_path / "home")
    study_id = add_files(store, tmp_path / "m.csv", tmp_path / "s.csv", sheet_key="id")
    store.edit(study_id, cells_change("class", {0: "mine"}))
    new = store.load(read_again(store, study_id, {"sheet_key": "rerun"}))
    assert new.study.obs["class"].tolist() == ["mine", "Z", "X"]


def test_settings_are_carried_but_for_a_gene_that_may_have_moved(edited):
    store, study_id = edited
    settings = {"label": "", "genes-lam": 0, "compare-to": 4}
    store.save_view(study_id, settings | {"genes-gene": 2})
    new = read_again(store, study_id, {"value_columns": ["Length"]})
    assert json.loads(store.entry(new).view) == settings


def with_recipe(store, study_id, **fields):
    store.edit(study_id, lambda now: {"recipe": replace(now.recipe, **fields)})
    return store.load(study_id).recipe


@pytest.fixture
def layered(tmp_path):
    study = small_study(24, 120)
    study.layers["linear"], study.layers["logs"] = 2 ** (study.X + 2), study.X
    study.write_h5ad(tmp_path / "m.h5ad")
    store = Store(tmp_path / "home")
    return store, add_files(store, tmp_path / "m.h5ad", None, layer="linear")


def test_another_layer_gets_its_own_recipe_and_keeps_the_correction(layered):
    store, study_id = layered
    chosen = {"batch": "batch", "protected": "class", "variable_genes": 50}
    first = with_recipe(store, study_id, **chosen)
    logs = store.load(read_again(store, study_id, {"layer": "logs"}))
    assert first.log and not logs.recipe.log
    assert logs.recipe == replace(default_recipe(logs.study), **chosen)
    assert store.load(read_again(store, logs.id, {"layer": "linear"})).recipe == first
    assert len(store.entries()) == 1


def test_steps_chosen_for_one_layer_wait_for_it(layered):
    store, study_id = layered
    first = with_recipe(store, study_id, floor=500.0)
    logs = store.load(read_again(store, study_id, {"layer": "logs"}))
    assert logs.recipe == default_recipe(logs.study)
    assert store.load(read_again(store, logs.id, {"layer": "linear"})).recipe == first
    assert len(store.entries()) == 1


def test_the_same_values_keep_the_steps_chosen_for_them(edited):
    store, study_id = edited
    first = with_recipe(store, study_id, floor=2.5, log=True)
    new = store.load(read_again(store, study_id, {"value_columns": ["Length"]}))
    assert new.recipe == first and len(store.entries()) == 1


def test_a_note_that_a_later_sheet_outdated_does_not_return(tmp_path):
    (folder := tmp_path / "files").mkdir()
    (folder / "m.csv").write_text(MATRIX)
    (folder / "wrong.csv").write_text("id,class\nx,X\ny,Y\n")
    (tmp_path / "s.csv").write_text("id,class\na,X\nb,X\nc,Y\n")
    store = Store(tmp_path / "home")

    def complains(study_id):
        return "wrong.csv" in " ".join(store.load(study_id).study.uns["reading"]["notes"])

    study_id = add_files(store, folder, None)
    assert complains(study_id)
    store.edit(study_id, annotation_change(tmp_path / "s.csv"))
    assert not complains(study_id)
    assert not complains(read_again(store, study_id, {"value_columns": ["Length"]}))


def test_a_correction_that_fails_changes_nothing(edited):
    store, study_id = edited
    entries = store.entries()
    with pytest.raises(InputError):
        read_again(store, study_id, {"separator": "tab"})
    assert store.entries() == entries
