"""Hazard ratios under the user's covariates, in the script, report, .h5ad file and command."""

import json
from html import escape

import anndata
import pytest
from numpy.testing import assert_allclose

import core
from core.analysis.analysis import Analysis, Scope
from dashboard import cli
from dashboard.address import View
from dashboard.export import h5ad
from dashboard.export.report import survival
from dashboard.export.report.draft import Draft
from dashboard.export.report.markup import markup
from dashboard.export.script import python_script
from dashboard.results.survival_wording import conclusion
from dashboard.storage.changes import with_derived
from dashboard.storage.opening import add_files
from dashboard.storage.store import Store
from tests.outcomes.studies import DOWN, UP, cohort

NAME, COVARIATES = "<b>Mine", ["sex", "Age (years)"]


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    folder, store = tmp_path_factory.mktemp("files"), Store(tmp_path_factory.mktemp("home"))
    cohort(60, 120)[0].write_h5ad(file := folder / "study.h5ad")
    id = add_files(store, file, None)
    score = Analysis(store.load(id)).signature_score(UP, DOWN)
    store.edit(id, lambda now: with_derived(now, NAME, score.values, score.derivation))
    store.edit(id, lambda _: {"covariates": COVARIATES})
    return store, Analysis(store.load(id), Scope(id, "class")), file


def test_the_script_and_the_report_follow_a_score_and_a_gene(case):
    store, analysis, _ = case
    asked = [({}, analysis.column_survival(NAME)), ({"gene": 3}, analysis.gene_survival("UP3"))]
    for settings, found in asked:
        view = View({"colour": NAME} | settings)
        exec(python_script(store, analysis, view, None), script := {})
        assert found.hazards.covariates == tuple(COVARIATES)
        assert script["by_colour"].hazards.table.equals(found.hazards.table)
        assert_allclose(script["signature"].values, analysis.column(NAME))
        page = markup(list(survival.articles(Draft(analysis, view, None))))
        assert escape(conclusion(found)) in page and NAME not in page


def test_the_h5ad_file_holds_the_ratios_and_the_decisions(case, tmp_path):
    store, analysis, _ = case
    *_, last = h5ad.steps(analysis, {}, None)
    h5ad.write(analysis, View({}), last.result, file := tmp_path / "all.h5ad")
    ratios = anndata.read_h5ad(file).uns["eigenscope"]["hazard_ratios"]
    assert set(ratios["of"]) == {"class", NAME, "subtypes"}
    expected = analysis.column_survival(NAME).hazards.table["hazard_ratio"]
    assert_allclose(ratios.loc[ratios["of"] == NAME, "hazard_ratio"], expected)
    again = store.load(add_files(store, file, None))
    assert again.covariates == COVARIATES and again.derived == analysis.record.derived


@pytest.mark.parametrize("chosen", [None, [], COVARIATES])
def test_the_command_adjusts_as_it_is_told(case, capsys, chosen):
    words = [] if chosen is None else ["--adjust", *chosen]
    cli.main(["group", str(case[2]), "--class", "A", "--json", *words])
    said = json.loads(capsys.readouterr().out)["survival"]
    assert said["adjusted_for"] == (["Age (years)"] if chosen is None else chosen)
    expected = core.Analysis(core.read_study(case[2])).survival("A", covariates=chosen).hazards
    ratios = [row["hazard_ratio"] for row in said["hazard_ratios"]]
    assert_allclose(ratios, expected.table["hazard_ratio"])
