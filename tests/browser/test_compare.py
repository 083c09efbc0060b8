import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from core.analysis.record import Record
from dashboard.storage.store import Store
from tests.browser.studies import blobs

QUICK = {"tab": "compare", "dims": 2, "compare-to": 4, "compare-repeats": 3}
PLOT = "id => document.querySelector(`#${id} .js-plotly-plot`)"


def finished(dashboard):
    """The page, once the advice is given and every job has ended."""
    page = dashboard.page
    expect(page.locator("#compare-advice > .lead")).to_be_visible()
    expect(page.locator("#compare-tab progress")).to_have_count(0)
    return page


def traces(page, graph):
    return page.evaluate(
        f"id => ({PLOT})(id).data.map(({{name, y, xaxis}}) => ({{name, y, xaxis}}))", graph
    )


def test_the_tab_fills_and_its_numbers_agree_with_one_another(open_study):
    dashboard = open_study(blobs(shift=1.5), **QUICK)
    page = finished(dashboard)
    rows = page.locator("#compare-scorecard tbody tr")
    expect(rows).to_have_count(6)
    expect(page.locator("#compare-scorecard")).not_to_contain_text("…")
    assert page.locator("#compare-scorecard td.best").count() >= 10
    assert page.locator("#compare-scorecard td.worst").count() >= 10
    expect(page.locator("#compare-accuracy")).not_to_contain_text("Computing")
    curves = traces(page, "compare-accuracy")
    assert len(curves) == 4 * (6 + 2)
    assert [curve["name"].split(" (")[0] for curve in curves[6:8]] == [
        "SVM on all genes",
        "Guessing",
    ]
    expect(rows.first).to_contain_text(f"{curves[0]['y'][1]:.1%}")
    expect(page.locator("#compare-rules tbody tr").first).to_contain_text(re.compile("if .*PC"))

    dashboard.press("compare-genes", "Top genes")
    expect(rows.first).to_contain_text(f"{curves[8]['y'][1]:.1%}")
    dashboard.press("compare-accuracy-kind", "Samples count equally")
    expect(page.locator("#compare-accuracy")).to_contain_text("Guessing the largest class (33%)")
    dashboard.choose("compare-measure", "SD of radius, B")
    expect(page.locator("#compare-validity .ytitle")).to_have_text("SD of radius, B")
    with page.expect_download() as saved:
        page.click("#compare-scores-csv")
    table = pd.read_csv(saved.value.path())
    assert len(table) == 2 * 6 * 3 * 3
    assert table["c45_accuracy"].notna().all()


def test_clicking_the_kappa_curve_sets_kappa_everywhere_but_not_the_advice(open_study):
    dashboard = open_study(blobs(), method="lem", **QUICK)
    page = finished(dashboard)
    advice = page.locator("#compare-advice .compare-sentence").inner_text()
    point = (
        page.locator("#compare-kappa-curves .scatterlayer .trace").first.locator(".point").nth(15)
    )
    point.scroll_into_view_if_needed()
    box = point.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=100)
    expect(page.locator("#compare-neighbours")).to_contain_text("30")
    expect(finished(dashboard).locator("#compare-advice .compare-sentence")).to_have_text(advice)
    dashboard.tab("Explore")
    expect(page.locator("#plot-title")).to_contain_text("κ = 30")
    dashboard.tab("Compare")
    dashboard.choose("compare-neighbours", "4")
    expect(page).to_have_url(re.compile("kappa=4(&|$)"))
    method = finished(dashboard).locator("#compare-use").get_attribute("data-method")
    promise = page.locator(".compare-picture .muted").inner_text()
    page.click("#compare-use")
    score = re.search(r"scores (\d+%)", promise)[1]
    expect(page.locator(f".thumbnail[data-method={method}] .score")).to_have_text(score)
    expect(page.locator(f".thumbnail[data-method={method}]")).to_have_attribute(
        "aria-pressed", "true"
    )


def test_explore_shows_scores_and_a_kappa_curve_that_can_be_clicked(open_study):
    dashboard = open_study(blobs(), method="isomap", dims=2)
    page = dashboard.page
    expect(page.locator(".thumbnail .score")).to_have_text([re.compile(r"^(9\d|100)%$")] * 6)
    expect(page.locator("#kappa-curve-key b")).to_have_text(["Isomap", "LLE", "LEM"])
    box = page.locator("#kappa-curve-target").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + 20)
    expect(page.locator("#plot-title")).to_contain_text("κ = 26")
    marker = page.locator("#kappa-curve-marker").bounding_box()
    thumb = page.locator("#kappa [role=slider]").bounding_box()
    assert abs(marker["x"] - thumb["x"] - thumb["width"] / 2) < 4


def test_without_usable_labels_the_reason_is_given_and_neighbours_decide(open_study):
    study = blobs()
    study.obs["rare"] = ["lone"] + ["common"] * 59
    dashboard = open_study(study, label="rare", **QUICK)
    page = finished(dashboard)
    expect(page.locator("#compare-advice")).to_contain_text("judged without labels")
    expect(page.locator("#compare-advice")).to_contain_text("“lone” cannot")
    expect(page.locator("#compare-scorecard th")).to_have_text(
        ["Method", "Trustworthiness", "Continuity"]
    )
    for idle in ("accuracy", "prune", "repeats", "subject"):
        expect(page.locator(f"#compare-{idle}")).to_be_hidden()
    expect(page.locator("#compare-kappa-measure")).to_have_text("Trustworthiness")
    dashboard.choose("label", "class")
    expect(page.locator("#compare-advice")).to_contain_text("in the right class")
    expect(page.locator("#compare-accuracy")).to_be_visible()
    expect(page.locator("#compare-kappa-measure")).to_have_text("SVM balanced accuracy")
    expect(page.locator("#compare-kappa-curves .ytitle")).to_have_text("SVM balanced accuracy")


def test_a_subject_column_is_used_and_its_absence_is_pointed_out(open_study):
    patients = blobs(24, 300, classes=("A", "B"), shift=0, seed=2)
    # Five samples of a patient are too many to be recognised without the column.
    study = blobs(120, 300, classes=("A", "B"), shift=0, seed=3)
    patient = np.arange(120) % 24
    study.X = (study.X + patients.X[patient]) / 2
    study.obs["patient"] = [f"P{number}" for number in patient]
    dashboard = open_study(study, label="class", **QUICK)
    advice = finished(dashboard).locator("#compare-advice")
    expect(advice).to_contain_text("count as 24 independent ones")
    expect(advice).to_contain_text("Nothing to recommend")
    dashboard.choose("compare-subject", "None")
    expect(advice).to_contain_text("tells the classes apart best")
    dashboard.page.get_by_role("button", name="Use “patient”").click()
    expect(advice).to_contain_text("Nothing to recommend")
    expect(dashboard.page.locator("#compare-subject-hint")).to_be_hidden()


def test_long_work_shows_partial_curves_and_gives_way_to_a_change(open_study):
    slow = QUICK | {"compare-to": 20, "compare-repeats": 50}
    dashboard = open_study(blobs(160, 200, tuple("ABCDEFGH"), shift=0.5), **slow)
    page = dashboard.page
    expect(page.locator("#compare-accuracy .scatterlayer .trace").first).to_be_visible()
    expect(page.locator("#compare-study-status progress")).to_be_visible()
    dashboard.tab("Explore")
    dashboard.repainting(lambda: dashboard.press("method", "LEM"))
    dashboard.tab("Compare")
    expect(page.locator("#compare-study-status progress")).to_be_visible()
    dashboard.choose("label", "No labels")
    expect(finished(dashboard).locator("#compare-advice")).to_contain_text("judged without labels")


def test_several_studies_are_compared_and_one_without_labels_is_left_out(open_study, server):
    bare = blobs(seed=3)
    del bare.obs["class"]
    others = {"<b>Second</b>": blobs(classes=("X", "Y"), seed=1), "Bare": bare}
    for name, study in others.items():
        Store(server.home).add(Record.of(study, name))
    dashboard = open_study(blobs(), **QUICK | {"compare-view": "several"})
    page = dashboard.page
    summary = page.locator("#compare-several-summary")
    expect(summary).to_contain_text("In this study")
    page.click("#compare-studies")
    for name in others:
        page.locator(".dash-dropdown-content").get_by_text(name, exact=True).click()
    page.keyboard.press("Escape")
    expect(summary).to_contain_text("Bare is left out")
    expect(summary).to_contain_text("Over 2 studies")
    expect(page.locator("#compare-by-study td:first-child")).to_have_text(
        ["Test study", "<b>Second</b>"]
    )
    expect(page.locator("#compare-tests td")).to_have_count(9 * (1 + 7))
    expect(page.locator("#compare-extremes")).to_contain_text("of 2")
    page.reload()
    expect(summary).to_contain_text("Bare is left out")
