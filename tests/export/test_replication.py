"""A classifier in another study: the tab, report, script and .h5ad file give the same numbers."""

import io
from contextlib import closing
from html import escape
from types import SimpleNamespace

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import core
from core.analysis.record import Group, Panel
from dashboard.address import View
from dashboard.export import h5ad, report
from dashboard.export.report.markup import markup
from dashboard.export.script import python_script
from dashboard.results.replication import CHOSEN
from dashboard.services import Services
from dashboard.storage.opening import add_files
from dashboard.storage.spreadsheets import table_bytes
from dashboard.tabs.predict.new_samples import trial_of
from dashboard.web.app import create_app
from tests.small_study import small_study

TITLE, CLASS, SHARED = "<i>Mine", "<b>A", 4


def cohort(seed, prefix):
    """The genes have the same levels in every cohort, and the first class dies soonest."""
    study, rng = small_study(48, 400, seed), np.random.default_rng(seed)
    codes = np.arange(48) // 2 % 3
    raised = 2.5 * (np.arange(400) // 30 == codes[:, None])
    study.X = (
        rng.normal(np.linspace(5, 10, 400)[np.arange(400) * 7 % 400], 0.7, (48, 400)) + raised
    ).round(3)
    days = rng.exponential(np.where(codes == 0, 100, 900)).round() + 1
    study.obs = study.obs[["class"]].assign(os_days=days, dead=(np.arange(48) % 5 > 0) * 1)
    study.obs["class"] = study.obs["class"].cat.rename_categories({"A": CLASS})
    study.obs_names = [f"{prefix}{number}" for number in range(48)]
    return study


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    first, second = cohort(1, "First"), cohort(2, "Second")
    second.X[:SHARED] = first.X[:SHARED]
    second.X[-1] = np.random.default_rng(0).permutation(second.X[-1])
    second = second[:, 5:].copy()
    folder = tmp_path_factory.mktemp("files")
    with closing(Services(tmp_path_factory.mktemp("home"))) as services:
        scopes = []
        for name, study in {"first": first, "second": second}.items():
            study.write_h5ad(file := folder / f"{name}.h5ad")
            scopes.append({"study": add_files(services.store, file, None), "label": "class"})
        client = create_app(services, "/").server.test_client()

        def edit(name, scope, **details):
            return client.post(f"/edits/{name}", json={"scope": scope, "details": details}).json

        menus = {"classes": "column:class", "genes": "automatic", "method": "pca", "kappa": 10}
        id = edit("freeze", scopes[0], **menus)["props"][CHOSEN]["value"]
        services.store.classifiers.rename(id, TITLE)
        expected = core.Analysis(second).replication(core.train_classifier(first, "class"))
        view = {"tab": "predict", "predict-part": "other", CHOSEN: id}
        yield SimpleNamespace(
            services=services,
            store=services.store,
            edit=edit,
            menus=menus,
            scopes=scopes,
            analysis=services.analysis(scopes[1]),
            id=id,
            view=view,
            expected=expected,
        )


def test_the_tab_and_the_script_give_what_core_gives(case):
    expected = case.expected
    assert expected.replicated and len(expected.shared_samples) == SHARED
    shown = trial_of(case.services, case.scopes[1], case.id, case.scopes[1]["study"])
    exec(python_script(case.store, case.analysis, View(case.view), None), script := {})
    for found in shown.found, script["replication"]:
        assert found.table.equals(expected.table) and found.confusion.equals(expected.confusion)
        assert found.predictions.equals(expected.predictions)
    assert script["places"].equals(shown.places)
    saved = pd.read_csv(io.BytesIO(table_bytes(shown.table, ".csv")), index_col="sample")
    assert saved["label"].to_dict() == expected.predictions["label"].to_dict()


def test_the_report_tells_of_it_only_where_it_is_applied(case, monkeypatch):
    own = [each for each in report.SECTIONS if each[0].startswith("Replication")]
    monkeypatch.setattr(report, "SECTIONS", own)

    def written(analysis, view):
        return [*report.steps(analysis, view, None)][-1].result

    page, expected = written(case.analysis, case.view), case.expected
    said = [expected.headline, *expected.notes, *expected.table.iloc[:, 3:].to_numpy().ravel()]
    assert all(markup(sentence) in page for sentence in said)
    assert page.count('data-name="replication-survival-curves"') == 3
    assert escape(TITLE) in page and TITLE not in page and CLASS not in page
    assert "Replication" not in written(case.analysis, {})
    assert "Replication" not in written(case.services.analysis(case.scopes[0]), case.view)


def test_the_h5ad_file_holds_it_without_the_first_studys_samples(case, tmp_path):
    *_, last = h5ad.steps(case.analysis, case.view, None)
    cache = case.services.cache
    cache.write("results", last.result)
    h5ad.write(case.analysis, View(case.view), cache.read("results"), file := tmp_path / "a.h5ad")
    held, expected = anndata.read_h5ad(file).uns["replication"], case.expected
    assert (held["classifier"], held["headline"]) == (TITLE, expected.headline)
    assert_allclose(held["predictions"]["confidence"], expected.predictions["confidence"])
    assert held["predictions"]["in_both"].sum() == SHARED and b"First" not in file.read_bytes()
    assert held["confusion"]["samples"].tolist() == expected.confusion.to_numpy().ravel().tolist()
    ratios = held["hazard_ratios"].query("of == @CLASS")["hazard_ratio"]
    worst = next(group for group in expected.groups if group.name == CLASS)
    assert_allclose(ratios, worst.curves.hazards.table["hazard_ratio"])


def test_kept_classes_are_derived_and_overwrite_no_column(case):
    scope = case.scopes[1]
    assert "already" in case.edit("keep-classes", scope, id=case.id, typed="class")["error"]
    undo = case.edit("keep-classes", scope, id=case.id, typed=" My  guess")["undo"]
    analysis, table = case.services.analysis(scope), case.expected.predictions
    familiar = table["familiar"]
    assert analysis.column("My guess")[familiar].tolist() == table["label"][familiar].tolist()
    assert not familiar.all() and analysis.column("My guess")[~familiar].isna().all()
    assert "My guess" not in analysis.known_sheet
    case.edit(undo["name"], scope, **undo["details"])
    assert "My guess" not in case.services.analysis(scope).sheet


def test_a_group_is_frozen_on_a_panel_or_on_its_best_markers(case):
    scope, first = case.scopes[0], case.services.analysis(case.scopes[0])
    panel = Panel("eight genes", list(range(10, 18)), [])
    group = Group("early deaths", list(first.names[first.labels == CLASS]))
    case.store.edit(scope["study"], lambda _: {"groups": [group], "panels": {"p": panel}})
    genes = {}
    for choice in ("panel:p", "best:20", "automatic"):
        menus = case.menus | {"classes": "column:Group: early deaths", "genes": choice}
        id = case.edit("freeze", scope | {"panel": "p"}, **menus)["props"][CHOSEN]["value"]
        model = case.store.classifiers.model(case.store.classifiers[id])
        assert model.classes == ("early deaths", "not early deaths")
        genes[choice] = model.genes
    assert sorted(genes["panel:p"]) == list(first.record.study.var_names[10:18])
    assert len(genes["best:20"]) == 20 < len(genes["automatic"])
    assert "no longer" in case.edit("freeze", scope, **menus | {"genes": "panel:gone"})["error"]
