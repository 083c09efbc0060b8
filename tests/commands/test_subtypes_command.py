"""`eigenscope subtypes` and `Analysis.subtypes`, on planted subtypes."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import core
from core.analysis.subtypes import subtypes_job
from dashboard.cli import main
from tests.planted_study import planted_study
from tests.small_study import write_files

TRUTH = np.repeat([0, 1, 2], [18, 24, 30])


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(study, options):
        write_files(tmp_path, study)
        main(["subtypes", "expression.csv", *options.split()])
        return capsys.readouterr().out

    return run


def test_the_table_holds_the_planted_subtypes_as_the_analysis_has_them(run):
    said = run(planted_study(), "--out subtypes.csv")
    table = pd.read_csv("subtypes.csv")
    assert said.startswith("These 72 samples fall into 3 subtypes; all are firm.")
    assert adjusted_rand_score(TRUTH, table["subtype"]) == 1
    named_for = table["subtype"].str.extract(r"G(\d+) high")[0].astype(int)
    assert list(named_for // 30) == list(TRUTH)
    own = core.Analysis(core.read_study("expression.csv")).subtypes()
    assert list(own.labels) == list(table["subtype"])


def test_noise_has_no_subtypes(run):
    answer = json.loads(run(planted_study(subtype_effect=0), "--json"))
    assert (answer["headline"], answer["subtypes"]) == ("No subtypes here.", [])
    assert [row["subtype"] for row in answer["samples"]] == [None] * 72


def test_a_batch_is_named_and_can_be_set_aside(run):
    study, sheet = planted_study(batch_effect=2), "--samples samples.csv"
    assert "--set-aside batch" in run(study, f"{sheet} --out subtypes.csv")
    answer = json.loads(run(study, f"{sheet} --set-aside batch --json"))
    assert adjusted_rand_score(TRUTH, [row["subtype"] for row in answer["samples"]]) == 1
    assert answer["tree"]["split"]["conclusion"].startswith("distinct")


def test_one_class_can_be_searched_and_the_tree_cut(run):
    within = "--samples samples.csv --label lineage --within lymphoid --json"
    answer = json.loads(run(planted_study(), within))
    assert sorted(each["size"] for each in answer["subtypes"]) == [18, 24]
    assert len(json.loads(run(planted_study(), "--n-subtypes 2 --json"))["subtypes"]) == 2
    with pytest.raises(SystemExit, match="no class “other”"):
        run(planted_study(), within.replace("lymphoid", "other"))


def test_the_search_is_not_redone_for_other_labels_or_a_kept_column():
    analysis = core.Analysis(planted_study(), label="lineage")
    partition, key = analysis.subtypes(), subtypes_job(analysis).key
    kept = analysis.with_column("Subtype", partition.labels, partition.derivation)
    assert subtypes_job(kept.changed(label="Subtype", metric="correlation")).key == key
    assert subtypes_job(analysis.changed(subset=["lineage", "lymphoid"])).key != key
