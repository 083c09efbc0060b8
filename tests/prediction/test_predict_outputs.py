"""Predictions in an analysis, a kept column, the command and the .h5ad file."""

import json

import anndata
import numpy as np
import pandas as pd
import pytest

import core
from core.analysis.columns import default_label
from core.analysis.predictions import kept_predictions, prediction_source
from core.samples.testable import TOO_FEW_LABELS
from dashboard import cli
from dashboard.address import View
from dashboard.results.picture import Picture
from dashboard.results.scores import thumbnail_score
from tests.small_study import small_study, write_files


def labelled(count):
    study = small_study(36, 200)
    labels = study.obs["class"]
    study.obs = labels.where(labels.groupby(labels, observed=True).cumcount() < count).to_frame()
    return study


def test_explore_genes_and_predict_agree_on_too_few_labels():
    few = core.Analysis(labelled(5))
    assert few.predictions().accuracy.sentence == TOO_FEW_LABELS
    assert few.embedding_score("pca").measure == "trustworthiness"
    assert "too few labels" in thumbnail_score(few, Picture.of(View({}), few))["sentence"]
    with pytest.raises(core.InputError, match=TOO_FEW_LABELS):
        few.accuracy_by_gene_count()

    enough = core.Analysis(labelled(6))
    accuracy = enough.predictions().accuracy
    assert accuracy.low < accuracy.value <= accuracy.high
    assert enough.embedding_score("pca").measure == "balanced_accuracy"
    assert accuracy.sentence in thumbnail_score(enough, Picture.of(View({}), enough))["definition"]
    assert len(
        core.accuracy_by_gene_count(enough.prepared.values, enough.labels, "t", 5, repeats=1)
    )


def test_a_kept_column_teaches_nothing_and_earns_no_p_values():
    analysis = core.Analysis(labelled(3))
    found = analysis.predictions()
    kept = analysis.with_column("Predicted", found.completed, prediction_source(analysis))
    assert kept_predictions(kept, found) == {"Predicted": True}
    assert kept.label == "class" and kept.predictions().table.equals(found.table)
    guessed = kept.changed(label="Predicted")
    with pytest.raises(core.InputError, match="holds predictions"):
        guessed.predictions()
    assert "p_value" in kept.marker_table("A").dropna(axis=1, how="all")
    assert "p_value" not in guessed.marker_table("A").dropna(axis=1, how="all")
    del kept.record.study.obs["class"]
    assert default_label(kept.record) is None


def test_a_panel_that_the_labels_chose_does_not_flatter_the_accuracy():
    study = labelled(12)
    study.X = np.random.default_rng(0).normal(8, 1, study.shape)
    analysis = core.Analysis(study)
    best = core.rank_genes(study.X, "t", analysis.labels)["rank"].to_numpy() <= 10
    assert core.predict_labels(study.X[:, best], analysis.labels).attrs["expected_accuracy"] > 0.6
    panel = core.Panel("ten genes", np.flatnonzero(best).tolist(), [], pasted=True)
    assert not core.Analysis(study, panel=panel).predictions().accuracy.beats_guessing


@pytest.fixture
def files(tmp_path, monkeypatch):
    write_files(tmp_path, labelled(8))
    monkeypatch.chdir(tmp_path)


def predict(*words):
    cli.main(["predict", *words])


def test_the_command_saves_a_classifier_and_applies_it_even_to_one_sample(files, capsys):
    predict("expression.csv", "--samples", "samples.csv", "--save", "m.json", "--out", "own.csv")
    own = pd.read_csv("own.csv", index_col="sample")
    assert own["class"].notna().all() and own["given"].isna().sum() == 12
    capsys.readouterr()

    predict("expression.csv", "--model", "m.json", "--out", "again.csv", "--json")
    assert json.loads(capsys.readouterr().out)["status"] == "cannot tell"
    assert pd.read_csv("again.csv")["label"].tolist() == own["class"].tolist()
    pd.read_csv("expression.csv", index_col=0).iloc[:, [2]].to_csv("one.csv")
    predict("one.csv", "--model", "m.json", "--out", "one-class.csv")
    assert pd.read_csv("one-class.csv")["label"].tolist() == [own["class"].iat[2]]


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("", "no labels to learn from"),
        ("--model samples.csv", "samples.csv"),
        ("--samples samples.csv --n-genes 5", "Add --save"),
        ("--samples samples.csv --save samples.csv", "one of the inputs"),
        ("--samples samples.csv --save same --out same", "different names"),
    ],
)
def test_the_command_refuses_with_the_reason(files, words, reason):
    with pytest.raises(SystemExit, match=reason):
        predict("expression.csv", *words.split())


def test_the_h5ad_file_holds_predictions_that_do_not_come_back_as_labels(files):
    cli.main(["report", "expression.csv", "--samples", "samples.csv", "--out", "all.h5ad"])
    saved = anndata.read_h5ad("all.h5ad")
    predict("all.h5ad", "--out", "classes.csv")
    table = pd.read_csv("classes.csv")
    assert table["given"].isna().sum() == 12
    assert saved.obs["predicted_class"].tolist() == table["label"].tolist()
    assert saved.uns["predictions"]["expected_accuracy"]["value"] > 0.9
