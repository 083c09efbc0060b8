"""An edit changes what it names, in the study as it is stored by then, and nothing else."""

import numpy as np
import pandas as pd
import pytest

from core import InputError
from core.analysis.columns import drawn_columns
from core.analysis.gene_lists import pasted_genes
from core.analysis.record import Derivation, Record
from core.reading.annotation import column_texts
from dashboard.services import Services
from dashboard.storage.changes import annotation_change, cells_change, save_slow, written
from dashboard.tabs.data.search import found_samples
from dashboard.ui.undo import save, save_recipe
from tests.small_study import small_record, small_study


@pytest.fixture
def services(tmp_path):
    started = Services(tmp_path / "home")
    yield started
    started.close()


@pytest.mark.parametrize(
    ("cells", "typed", "expected"),
    [
        (["EU", "NA", "NA", "EU"], "Asia", ["Asia", "NA", "NA", "EU"]),
        (["+", "-", "-", "-"], "", ["", "-", "-", "-"]),
        (["other", "1.1", "1.10", "2.1"], "2.1", ["2.1", "1.1", "1.10", "2.1"]),
        (["a", "b", "b", "a"], " NA ", ["", "b", "b", "a"]),
    ],
)
def test_typing_in_one_cell_changes_no_other(cells, typed, expected):
    assert column_texts(pd.Series(written("x", cells, {0: typed}))) == expected


def test_a_column_whose_slip_is_mended_holds_numbers():
    assert written("x", ["4o", "51", "62.5", "70"], {0: "40"}).tolist() == [40, 51, 62.5, 70]


def test_a_class_that_is_a_number_is_found_but_a_measurement_is_not():
    sheet = pd.DataFrame({"year": [2020, 2021] * 2, "dose": [0.5, 2020.5, 2, 3]}, list("abcd"))
    assert found_samples(sheet, "2020").tolist() == [0, 2]


@pytest.mark.parametrize(
    ("search", "expected"),
    [
        ("male", [0, 2]),
        ("MAL", [0, 2]),
        ("fem", [1, 3]),
        ("emale", []),
        ("responder", [0, 3]),
        ("respond", [0, 3]),
        ("non responder", [1, 2]),
        ("stage i", [0]),
        ("i male", [0]),
        ("ii", [1, 2]),
        ("treated", [0, 2]),
        ("treated_1", [0]),
        ("_1", [0, 1]),
        ("123", [3]),
        ("+/+", [0]),
        ("β (", []),
    ],
)
def test_a_search_finds_no_label_that_merely_contains_it(search, expected):
    sheet = {
        "sex": ["Male", "Female"] * 2,
        "response": ["responder", "non-responder", "non-responder", "responder"],
        "stage": ["Stage I", "Stage II", "Stage II", "Stage III"],
        "genotype": ["+/+", "+/-", "-/-", None],
        "arm": ["treated", None, None, "not treated"],
    }
    names = ["treated_1", "untreated_1", "treated_10", "GSM45123"]
    assert found_samples(pd.DataFrame(sheet, names), search).tolist() == expected


def test_a_cell_edited_while_a_sheet_is_read_is_kept(services, tmp_path):
    store, study_id = services.store, services.store.add(small_record())
    (tmp_path / "s.csv").write_text("id,class\nS01,new\nS02,new\nS03,new\n")
    meanwhile = [cells_change("class", {10: "theirs"})]

    def slow(record):
        if meanwhile:
            store.edit(study_id, meanwhile.pop())
        return annotation_change(tmp_path / "s.csv")(record)

    save_slow(store, study_id, slow)
    assert store.load(study_id).study.obs["class"].iloc[[0, 10]].tolist() == ["new", "theirs"]


def test_found_subtypes_that_a_sheet_replaces_are_still_drawn_from_the_data(services, tmp_path):
    store, study_id = services.store, services.store.add(small_record())
    store.edit(study_id, cells_change("Found", {0: "a", 1: "b", 2: "b"}))
    store.edit(study_id, lambda _: {"derived": {"Found": Derivation("subtypes")}})
    (tmp_path / "s.csv").write_text("id,class,Found\nS01,new,c\nS02,new,b\nS03,new,b\n")
    store.edit(study_id, annotation_change(tmp_path / "s.csv"))
    record = store.load(study_id)
    assert "class (earlier)" in record.study.obs
    assert drawn_columns(record) == {"Found", "Found (earlier)"}


def test_pasted_names_are_found_once_a_gene_table_brings_them(services, tmp_path):
    scope = {"study": services.store.add(small_record())}
    assert pasted_genes(services.analysis(scope), "TP53")[1] == ["TP53"]
    (tmp_path / "g.csv").write_text("id,symbol\nG0001,MYC\nG0002,TP53\nG0003,KRAS\n")
    services.store.edit(scope["study"], annotation_change(tmp_path / "g.csv"))
    assert pasted_genes(services.analysis(scope), "TP53")[0].tolist() == [1]


def test_no_sample_comes_back_that_the_recipe_cannot_take(services):
    study = small_study()
    study.X[0, 0] = -1
    scope = {"study": services.store.add(Record.of(study, "Negative"))}
    services.store.edit(scope["study"], lambda _: {"excluded": ["S01", "S02"]})
    save_recipe(services, scope, "a log", unit="linear", log=True)
    with pytest.raises(InputError, match="positive"):
        save(services, scope, "restoring", lambda _: {"excluded": []})
    save(services, scope, "restoring", lambda _: {"excluded": ["S01"]})
    assert np.isfinite(services.analysis(scope).prepared.values).all()
