"""Dates, and columns of very many classes, on their way through the dashboard."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.analysis.analysis import Analysis, Scope
from core.analysis.columns import label_choices, many_classes_note, too_many_classes
from core.preparation.batches import axis_drivers
from core.samples.columns import guess_label
from core.samples.labels import encode_labels
from dashboard.address import View
from dashboard.export import h5ad
from dashboard.figures.gene_values import gene_values_figure
from dashboard.figures.theme import styles
from dashboard.results.picture import Picture, layers
from dashboard.storage.cache import Cache
from dashboard.storage.changes import cells_change
from dashboard.storage.opening import add_files, read_record
from dashboard.storage.store import Store
from tests.small_study import small_study, write_files


def test_dates_are_stored_edited_coloured_corrected_for_and_exported(tmp_path):
    study = small_study(n_genes=120)
    days = pd.date_range("2020-03-14", periods=40)
    study.obs["scanned"] = days.strftime("%m/%d/%Y")
    study.obs["run"] = np.where(study.obs["batch"] == "early", "14-Mar-20", "2-Apr-20")
    write_files(tmp_path, study)
    store = Store(tmp_path / "home")
    id = add_files(store, tmp_path / "expression.csv", tmp_path / "samples.csv")
    store.edit(id, cells_change("scanned", {39: "1 May 2020"}))
    store.edit(id, lambda now: {"recipe": replace(now.recipe, batch="run")})
    record = Store(tmp_path / "home").load(id)
    assert record.study.obs["scanned"].tolist() == [*days[:39], pd.Timestamp(2020, 5, 1)]
    analysis = Analysis(record, Scope(id, "run"), Cache())
    assert analysis.prepared.batches is not None
    assert [one.name for one in layers(analysis, Picture(colour="run"))] == [
        "2020-03-14",
        "2020-04-02",
    ]
    (scale,) = layers(analysis, Picture(colour="scanned"))
    assert scale.values.tolist() == [*range(39), 48]
    drivers = axis_drivers(np.c_[scale.values, np.arange(40) % 2], record.study.obs[["scanned"]])
    assert drivers["explained"].round(1).tolist() == [1, 0]
    analysis = analysis.changed(label=None)
    *_, last = h5ad.steps(analysis, {}, None)
    h5ad.write(analysis, View({}), last.result, tmp_path / "a.h5ad")
    pd.testing.assert_frame_equal(read_record(tmp_path / "a.h5ad")[0].study.obs, record.study.obs)


def test_many_classes_are_offered_or_accounted_for():
    number = np.arange(3000)
    sheet = pd.DataFrame({"line": number % 200, "clone": number % 1500, "name": number}).astype(str)
    assert label_choices(sheet) == ["line"] and too_many_classes(sheet) == {"clone": 1500}
    assert "200 classes" in many_classes_note("line", 200) and not many_classes_note("line", 50)


def test_many_classes_are_the_default_only_under_a_name_that_says_so():
    number = np.arange(600)
    sheet = pd.DataFrame({"sex": number % 2, "town": number % 200}).astype(str)
    assert guess_label(sheet) == "sex"
    assert guess_label(sheet := sheet.assign(cell_type=sheet["town"])) == "cell_type"
    assert guess_label(sheet.assign(tissue=(number % 3).astype(str))) == "tissue"


def test_one_gene_is_shown_in_its_highest_and_lowest_classes():
    values = np.arange(600.0) % 200
    classes = encode_labels(values, 600)
    figure = gene_values_figure(values, classes, styles(classes.names), ["s"] * 600, "Value")
    shown = [*range(199, 187, -1), *range(11, -1, -1)]
    assert figure["layout"]["yaxis"]["ticktext"] == [f"{level} (3)" for level in shown]
