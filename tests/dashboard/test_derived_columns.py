"""A column drawn from the data is no evidence about them, wherever it goes."""

from dataclasses import replace

import pandas as pd
import pytest

import core
from core.analysis.analysis import Analysis, Scope
from core.analysis.batch_effects import batch_choices, drivers
from core.analysis.record import Record
from core.analysis.refitting import Refit
from dashboard.address import View
from dashboard.export import h5ad
from dashboard.export.script import python_script
from dashboard.services import Services
from dashboard.storage.changes import cells_change, with_derived
from dashboard.storage.opening import add_files
from dashboard.storage.rereading import read_again
from dashboard.tabs.data.sheet_edits import inherited_derivation
from dashboard.ui.labels import relabel
from dashboard.ui.undo import save, undo
from tests.small_study import small_study, write_files

NAMES = small_study().obs_names
FOUND = pd.Series([("one", "two", "three")[n // 2 % 3] for n in range(40)], NAMES)
INSIDE = core.Provenance(compared=NAMES[FOUND != "one"].tolist(), within="not one", tries=7)
MADE = core.Derivation("subtypes", "Found.", {"one": core.Provenance(tries=7), "two": INSIDE})


def is_evidence(analysis, group):
    """Whether the group gets p-values and a class AUC. It must be both or neither."""
    tested = "p_value" in analysis.marker_table(group)
    assert tested == (analysis.verdict(group).auc is not None)
    return tested


@pytest.fixture(scope="module")
def pair():
    """The same column as a derived one, and as one that came with the study."""
    study = small_study()
    del study.obs["class"]
    derived = Analysis(study.copy()).with_column("Subtype", FOUND, MADE)
    study.obs["Subtype"] = FOUND
    return derived.changed(label="Subtype"), Analysis(study, label="Subtype")


def test_it_earns_no_p_value_and_explains_nothing(pair):
    for analysis, known in zip(pair, (False, True), strict=True):
        assert is_evidence(analysis, "three") == known != analysis.label_is_drawn
        assert ("Subtype" in analysis.verdict(FOUND == "one").explained_by) == known
        assert ("Subtype" in drivers(analysis)[0]["column"].tolist()) == known
        assert ("Subtype" in batch_choices(analysis)) == known


def test_a_verdict_allows_for_the_search_however_the_class_is_picked(pair):
    analysis = pair[0]
    assert analysis.sample_group("two").source == INSIDE
    assert analysis.sample_group(FOUND == "two").source == INSIDE
    assert analysis.sample_group("three").source == core.Provenance(tries=7)
    assert analysis.verdict("two").p_value > analysis.verdict("two").p_alone
    moved = analysis.with_column("Subtype", FOUND.mask(NAMES == "S01", "two"), MADE)
    assert moved.sample_group("two").source.compared == [*INSIDE.compared, "S01"]


def test_keeping_it_repeats_no_work_and_overwrites_nothing():
    analysis = Analysis(small_study())
    kept = analysis.with_column("Subtype", FOUND[:30], MADE)
    assert kept.key == analysis.key and kept.sheet["Subtype"].count() == 30
    assert "Subtype" not in analysis.sheet
    with pytest.raises(core.InputError, match="already a column"):
        analysis.with_column("class", FOUND, MADE)


def test_it_follows_a_changed_study(pair):
    old = pair[0].record
    fewer = Record.of(old.study[:-1].copy(), "fewer")
    new, _ = old.refitted(Refit(fewer, {}, NAMES, True))
    assert new.derived["Subtype"].classes["two"].compared == INSIDE.compared[:-1]
    del fewer.study.obs["Subtype"]
    assert old.refitted(Refit(fewer, {}, NAMES, True))[0].derived == {}


@pytest.fixture
def page(tmp_path):
    """The services, a scope, and the offer to undo keeping the column."""
    write_files(tmp_path)
    services = Services(tmp_path / "home")
    study = add_files(services.store, tmp_path / "expression.csv", tmp_path / "samples.csv")
    scope = {"study": study, "label": "Subtype"}
    offer = save(services, scope, "keeping", lambda now: with_derived(now, "Subtype", FOUND, MADE))
    yield services, scope, offer["how to undo"]["details"]
    services.close()


@pytest.mark.parametrize("edited_since", [False, True])
def test_undo_never_leaves_the_column_without_its_origin(page, edited_since):
    services, scope, step = page
    if edited_since:
        services.store.edit(scope["study"], cells_change("Subtype", {0: "two"}))
    undo(services, scope, **step)
    record = services.store.load(scope["study"])
    assert ("Subtype" in record.study.obs) == ("Subtype" in record.derived) == edited_since


def test_copies_are_derived_too(page):
    services, scope, _ = page
    record = services.store.load(scope["study"])
    assert relabel(record, "Subtype", "copy", [0], "two")["derived"]["copy"] == MADE
    assert "copy" not in relabel(record, "class", "copy", [0], "B")["derived"]
    filled = inherited_derivation(record, "copy", "two")["derived"]["copy"]
    assert replace(filled, description=MADE.description) == MADE
    assert inherited_derivation(record, "copy", "early") == {}


def test_it_outlasts_rereading_export_and_the_copied_script(page, tmp_path):
    services, scope, _ = page
    store = services.store
    record = store.load(read_again(store, scope["study"], {}))
    analysis = Analysis(record, Scope(record.id, "Subtype"))
    assert record.derived == {"Subtype": MADE} and not is_evidence(analysis, "one")

    exec(python_script(store, analysis, View({}), None), script := {})
    assert script["analysis"].record.derived == record.derived

    *_, done = h5ad.steps(analysis, {}, None)
    h5ad.write(analysis, View({}), done.result, tmp_path / "kept.h5ad")
    assert store.load(add_files(store, tmp_path / "kept.h5ad", None)).derived == record.derived
