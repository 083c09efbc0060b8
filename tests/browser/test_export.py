import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from core.analysis.record import Group
from dashboard.storage.store import Store
from tests.browser.driver import Dashboard
from tests.export.hostile import MARKUP
from tests.small_study import small_study


def download(page, item, folder):
    page.get_by_role("button", name="Export").click()
    with page.expect_download(timeout=300_000) as started:
        page.locator("#export-menu").get_by_role("button", name=item).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


@pytest.mark.usefixtures("no_background_jobs")
def test_coordinates_are_those_on_the_screen(open_study, server, tmp_path):
    dashboard = open_study(small_study(), dims=2, method="isomap", kappa=6)
    dashboard.lasso_around([0, 1, 6])
    table = pd.read_csv(download(dashboard.page, ".csv", tmp_path))
    pixels = np.array([point for _, point in sorted(dashboard.positions().items())])
    assert np.corrcoef(table["Isomap 1"], pixels[:, 0])[0, 1] > 0.9999
    assert set(np.flatnonzero(table["selected"])) == dashboard.selected()
    workbook = pd.read_excel(download(dashboard.page, ".xlsx", tmp_path), engine="calamine")
    pd.testing.assert_frame_equal(workbook, table)
    assert not list((server.home / "uploads").glob("*/*coordinates*"))


@pytest.mark.usefixtures("no_background_jobs")
def test_an_exported_analysis_is_uploaded_and_looks_the_same(open_study, server, tmp_path):
    dashboard = open_study(small_study(), dims=2, method="lle", kappa=7, label="batch")
    page, store = dashboard.page, Store(server.home)
    study, group = page.evaluate("eigenscope.view.all().study"), Group("mine", ["S01", "S02"])
    store.edit(study, lambda _: {"groups": [group], "excluded": ["S40"]})
    page.reload()
    dashboard.painted()
    before, path = dashboard.positions(), download(page, ".h5ad", tmp_path)
    dashboard.tab("Data")
    zone = page.locator("#data-tab [data-upload]").first.get_attribute("data-upload")
    with page.expect_navigation(url=lambda url: study not in url):
        dashboard.upload(zone, path)
    dashboard.tab("Explore")
    expect(page.locator("#plot-title")).to_contain_text("Locally linear embedding, κ = 7")
    assert dashboard.positions() == before
    assert store.load(page.evaluate("eigenscope.view.all().study")).groups == [group]


def test_copy_as_python_fills_the_clipboard_with_a_script_that_runs(browser, server, idle_tab):
    dashboard = Dashboard(browser, server, context=idle_tab.context)
    dashboard.open(study="example-khan", dims=2, method="lem")
    dashboard.context.grant_permissions(["clipboard-read", "clipboard-write"])
    for name in ("Export", "Copy as Python"):
        dashboard.page.get_by_role("button", name=name).click()
    expect(dashboard.page.locator("#script-status")).to_contain_text("Copied")
    exec(dashboard.page.evaluate("navigator.clipboard.readText()"), names := {})
    assert (names["embedding"].method, len(names["coordinates"])) == ("lem", 83)
    dashboard.context.clear_permissions()
    dashboard.close()


@pytest.mark.slow
@pytest.mark.usefixtures("no_background_jobs")
def test_the_report_draws_offline_and_users_text_stays_text(open_study, browser, tmp_path):
    study = small_study()
    study.obs["class"] = study.obs["class"].cat.rename_categories({"A": MARKUP})
    study.var_names = [MARKUP, *study.var_names[1:]]
    dashboard = open_study(study, dims=2, **{"compare-to": 3, "compare-repeats": 3})
    path, faults = download(dashboard.page, "Report", tmp_path), []
    dashboard.page.goto("about:blank")
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda note: note.type == "error" and faults.append(note.text))
        page.on("request", lambda ask: ask.url.startswith("http") and faults.append(ask.url))
        page.goto(path.as_uri(), timeout=120_000)
        figures = page.locator("[data-figure]")
        assert figures.count() >= 12
        expect(figures.filter(has=page.locator(".main-svg"))).to_have_count(figures.count())
        expect(page.locator("article h3").first).to_contain_text(MARKUP)
        assert page.locator("img").count() == 0 and faults == []
