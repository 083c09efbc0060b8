"""The page's settings, the command and the .h5ad file."""

import json

import anndata
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import core
from dashboard import cli
from dashboard.address import View
from dashboard.export import h5ad
from dashboard.export.h5ad.draft import Draft
from dashboard.results import differences as results
from dashboard.results.difference_settings import CutOffs, difference_options
from tests.small_study import small_study, write_files


@pytest.fixture(scope="module")
def study():
    study = small_study()
    return anndata.AnnData(study.X, study.obs.assign(dose=[0, 1, 2, 10] * (study.n_obs // 4)))


def options_of(study, **settings):
    view = View({f"differences-{name}": value for name, value in settings.items()})
    return difference_options(view, core.Analysis(study))


def test_settings_that_do_not_fit_the_study_are_passed_over(study):
    stale = {"column": "gone", "level": "Z", "covariates": ["gone", "class", 3], "within": "dose2"}
    assert options_of(study, **stale, method="voom") == options_of(study)
    assert options_of(study, column="dose").numeric
    chosen = options_of(study, column="dose", level=10, covariates="batch")
    assert (chosen.level, chosen.reference, chosen.covariates) == ("10", "0", ("batch",))


@pytest.mark.parametrize(
    "question",
    [{}, {"column": "dose"}, {"level": "A", "interaction": "dose"}, {"column": "Group: <b>"}],
)
def test_every_kind_of_question_is_worded_drawn_and_saved(study, question, tmp_path):
    analysis = core.Analysis(study, subject=None, groups={"<b>": study.obs_names[:9]})
    found = analysis.differences(**question)
    assert ("FDR" in results.headline(found, CutOffs())) != found.drawn
    figures = [results.overview(analysis, found, CutOffs(), plot) for plot in results.PLOTS]
    text = json.dumps([*figures, results.values_figure(analysis, found, 0)])
    assert "<b>" not in text and "NaN" not in text
    settings = question or {"level": ""}
    view = {f"differences-{name}": value for name, value in settings.items()}
    list(h5ad.genes.differences(draft := Draft(analysis, View(view), None)))
    h5ad.write(analysis, View(view), draft.contents, tmp_path / "out.h5ad")
    saved = anndata.read_h5ad(tmp_path / "out.h5ad").varm["differences"]
    assert_allclose(saved["difference"].abs(), found.table["difference"].abs())


def test_the_command(tmp_path, capsys):
    study = small_study()
    study.obs["age"] = [20.5 + (7 * number) % 31 for number in range(study.n_obs)]
    write_files(tmp_path, study)
    files = ["differences", str(tmp_path / "expression.csv")]
    files += ["--samples", str(tmp_path / "samples.csv")]
    cli.main([*files, "--label", "age", "--adjust", "batch,class", "--json"])
    genes = pd.DataFrame(json.loads(capsys.readouterr().out)["genes"]).set_index("gene")
    read = core.read_study(tmp_path / "expression.csv", samples=tmp_path / "samples.csv")
    expected = core.differential_expression(read, "age", covariates=["batch", "class"])
    assert_allclose(genes["p_value"], expected["p_value"][genes.index])
    with pytest.raises(SystemExit, match="“class” and “subject” are confounded"):
        cli.main([*files, "--label", "class", "--class", "A", "--adjust", "subject"])
