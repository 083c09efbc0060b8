import re

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from playwright.sync_api import expect

import core
from dashboard.storage.store import Store
from tests.browser.driver import TWO_FRAMES, point_at, retype
from tests.ranking.studies import planted


def make_study(genes=600, n=40, **settings):
    X, labels = planted(n=n, genes=genes, **settings)
    names = [f"G{number:05d}" for number in range(genes)]
    names[1], names[-1], names[-2] = "<b>=1+1</b>", "TWIN", "TWIN"
    var = pd.DataFrame({"symbol": names}, index=[f"probe{number}" for number in range(genes)])
    var["description"] = np.where(np.arange(genes) % 100 == 7, "protein kinase", "other")
    obs = pd.DataFrame({"class": labels}, index=[f"S{number:02d}" for number in range(n)])
    return AnnData(X + 8, obs, var)


def expected_top(study, method, labels=None, count=8, **settings):
    labels = study.obs["class"] if labels is None else labels
    table = core.rank_genes(core.prepare(study).values, method, labels, **settings)
    return study.var["symbol"].iloc[np.argsort(table["rank"].to_numpy())[:count]].tolist()


def cell(page, row, column="name"):
    return page.locator(f"#genes-grid .ag-row[row-id][row-index='{row}'] [col-id='{column}']")


def expect_rows(page, names):
    for row, name in enumerate(names):
        expect(cell(page, row)).to_have_text(name)


def enter(page, slider, value):
    box = page.locator(f"#{slider} input[type=number]").last
    retype(box, str(value))
    box.press("Enter")


def download(page, button):
    with page.expect_download() as saved:
        page.click(f"#{button}")
    return pd.read_csv(saved.value.path())


def stored(dashboard):
    return Store(dashboard.server.home).load(dashboard.page.evaluate("eigenscope.view.all().study"))


def test_the_table_follows_method_and_sliders_and_survives_a_reload(open_study):
    study = make_study(per_class=6, shift=1.2)
    dashboard = open_study(study, tab="genes")
    page = dashboard.page
    expect_rows(page, expected_top(study, "auto"))
    expect(cell(page, 0, "stability")).to_have_text(re.compile(r"\d+%"))
    for idle in ("#genes-lam", "#genes-k", "#genes-gamma", "#genes-protocol"):
        expect(page.locator(idle)).to_be_hidden()
    dashboard.press("genes-method", "semiMM")
    seen, settings = [expected_top(study, "semimm")], {}
    expect_rows(page, seen[0])
    for name, value in {"gamma": 2, "k": 12, "lam": 0.05}.items():
        enter(page, f"genes-{name}", value)
        settings[name] = value
        seen.append(expected_top(study, "semimm", **settings))
        assert seen[-1] != seen[-2]
        expect_rows(page, seen[-1])
    thumb = page.locator("#genes-lam [role=slider]").bounding_box()
    dashboard.drag([(thumb["x"] + 8, thumb["y"] + 8), (600, thumb["y"] + 8)], steps=12)
    last = expected_top(study, "semimm", **settings | {"lam": 1})
    expect_rows(page, last)
    page.reload()
    expect_rows(page, last)


def test_search_paste_sort_filter_and_export_at_60000_genes(open_study):
    study = make_study(genes=60_000, per_class=2)
    page = open_study(study, tab="genes").page
    count = page.locator("#genes-count")
    expect(count).to_have_text("60,000 genes")
    point_at(page.locator("#genes-grid"))
    page.mouse.wheel(0, 10**7)
    expect(cell(page, 59_999, "rank")).to_have_text("60,000")
    retype(page.locator("#genes-search"), "no such gene")
    expect(page.locator("#genes-message")).to_contain_text("No gene matches")
    retype(page.locator("#genes-search"), "KINASE")
    expect(count).to_have_text("600 of 60,000 genes")
    page.click("#genes-grid .ag-header-cell[col-id=name]")
    expect_rows(page, ["G00007", "G00107"])
    page.get_by_role("button", name="Show all").click()
    expect(count).to_have_text("60,000 genes")
    page.click("#genes-paste summary")
    retype(page.locator("#genes-pasted"), "twin, probe1\ng00020 NOPE")
    expect_rows(page, ["<b>=1+1</b>", "G00020", "TWIN", "TWIN"])
    expect(page.locator("#genes-notes")).to_contain_text("Not in this study: NOPE.")
    page.click("#genes-lead")
    assert download(page, "genes-found-csv")["id"].tolist()[:2] == ["probe1", "probe20"]
    page.get_by_role("button", name="Show all").click()
    point_at(page.locator("#genes-grid .ag-header-cell[col-id=rank]"))
    page.click("#genes-grid [col-id=rank] .ag-header-cell-filter-button")
    retype(page.locator(".ag-filter input").first, "25")
    expect(count).to_have_text("25 of 60,000 genes")
    full = download(page, "genes-csv")
    assert full["rank"].tolist() == list(range(1, 60_001))
    assert {"description", "score", "rank_semimm", "mean_class 1"} <= set(full)


@pytest.mark.usefixtures("no_background_jobs")
def test_a_clicked_gene_is_drawn_and_colours_the_eigenplot(open_study):
    study = make_study()
    dashboard = open_study(study, tab="genes")
    page, names = dashboard.page, expected_top(study, "auto", count=20)
    expect(page.locator("#genes-gene-name")).to_have_text(names[0])
    cell(page, 3).click()
    expect(page.locator("#genes-gene-name")).to_have_text(names[3])
    expect(page.locator("#genes-values .scatterlayer .point")).to_have_count(40)
    ticks = page.locator("#genes-heatmap .ytick text")
    expect(ticks).to_have_count(20)
    assert set(ticks.all_text_contents()) == set(names)
    page.click("#genes-colour")
    dashboard.painted()
    expect(page.locator("#gene")).to_contain_text(names[3])


def test_editing_labels_reranks_and_keeps_the_original_column(open_study):
    study = make_study(per_class=3, shift=1)
    dashboard = open_study(study, tab="genes", **{"genes-method": "fisher"})
    page, labels = dashboard.page, study.obs["class"].copy()
    expect(page.locator("#genes-curve-status")).to_contain_text("too few labels")
    dashboard.press("genes-side", "Edit labels")
    for samples, label in [(["S07", "S09"], "class 1"), (["S00"], None)]:
        for sample in samples:
            page.locator("#genes-samples").get_by_text(sample).click()
        expect(page.locator("#genes-samples .ag-row-selected")).to_have_count(len(samples))
        retype(page.locator("#genes-class"), label or "")
        page.click("#genes-label" if label else "#genes-unlabel")
        labels[samples] = label
        expect(page.locator("#genes-lead")).to_contain_text(f"{labels.count()} of 40 samples")
        expect_rows(page, expected_top(study, "fisher", labels))
    sheet = stored(dashboard).study.obs
    assert sheet["class"].count() == 6 and sheet["class (edited)"].count() == 7


@pytest.mark.parametrize(
    ("shift", "verdict"), [(2, "genes are enough"), (0, "no better than guessing")]
)
def test_the_curve_tells_signal_from_noise(open_study, shift, verdict):
    dashboard = open_study(make_study(shift=shift), tab="genes", **{"genes-per_class": 4})
    page = dashboard.page
    expect(page.locator("#genes-enough")).to_contain_text(verdict)
    expect(page.locator("#genes-accuracy .legendtext")).to_have_count(7)
    expect(page.locator("#genes-curve-notes")).to_contain_text("SVM) on the same labels")
    if shift:
        dashboard.press("genes-protocol", "All training labels")
        expect(page.locator("#genes-curve-notes")).to_contain_text(
            "10 tests. Each test picks genes with 4"
        )
        expect(page.locator("#genes-curve-notes")).to_contain_text("SVM) on all of that 60%")
        dashboard.choose("genes-metric", "AUC")
        expect(page.locator("#genes-enough")).to_contain_text("AUC on test samples")
        assert len(download(page, "genes-curve-csv")) == 7 * 60 * 10


def open_filter(page, grid, column):
    """Open a column's filter, and walk the pointer from the heading onto its box."""
    opener = page.locator(f"#{grid} [col-id={column}] .ag-header-cell-filter-button")
    point_at(opener)
    opener.click()
    point_at(box := page.locator(".ag-filter input").first, steps=12)
    page.evaluate(TWO_FRAMES)
    return box


def test_filters_stay_open_under_the_pointer_and_compare_what_is_shown(open_study):
    dashboard = open_study(make_study(), tab="genes")
    page = dashboard.page
    expect(cell(page, 0, "marked_class")).to_contain_text("class")
    expect(page.locator("#genes-grid [col-id=score]")).to_have_count(0)
    shown = cell(page, 4, "log2_fold_change").inner_text()
    box = open_filter(page, "genes-grid", "log2_fold_change")
    page.locator(".ag-filter .ag-select").first.click()
    page.get_by_role("option", name="Equals").click()
    retype(box, shown)
    expect(page.locator("#genes-count")).to_contain_text("of 600 genes")
    expect(cell(page, 0, "log2_fold_change")).to_have_text(shown)
    expect(box).to_be_visible()
    page.keyboard.press("Escape")
    dashboard.press("genes-side", "Edit labels")
    retype(open_filter(page, "genes-samples", "sample"), "S07")
    expect(page.locator("#genes-samples .ag-row [col-id=sample]")).to_have_text(["S07"])


def test_a_bookmarked_filter_shows_its_column(open_study):
    rule = '{"rank_t": {"filterType": "number", "type": "lessThanOrEqual", "filter": 7}}'
    page = open_study(make_study(), tab="genes", **{"genes-grid-filters": rule}).page
    expect(page.locator("#genes-count")).to_have_text("7 of 600 genes")
    page.set_viewport_size({"width": 1920, "height": 1080})
    expect(page.locator("#genes-grid .ag-header-cell[col-id=rank_t]")).to_be_visible()


@pytest.mark.usefixtures("no_background_jobs")
def test_embedding_lists_its_genes_and_a_pasted_list_does_not_take_their_place(open_study):
    study = make_study()
    dashboard = open_study(study, tab="genes", **{"genes-pasted": "probe3 probe400 probe500"})
    page = dashboard.page
    expect(page.locator("#genes-lead")).to_contain_text("Only the genes of your pasted list")
    expect(page.locator("#genes-embed-list")).to_have_text("Embed with your 3 pasted genes")
    expect(page.locator("#genes-enough")).to_contain_text(re.compile("are enough.*your 3 pasted"))
    page.click("#genes-embed")
    dashboard.painted()
    expect(page.locator("#banner")).to_contain_text("the top 20 genes by Auto")
    (panel,) = stored(dashboard).panels.values()
    assert len(panel.genes) == 20 and len(panel.chosen_on) == 20
    used, top = (
        study.var["symbol"].iloc[panel.genes].tolist(),
        expected_top(study, "auto", count=20),
    )
    replaced = "Replaced: " + ", ".join(name for name in top if name not in used)
    expect(page.locator("#panel-genes p")).to_have_text([", ".join(used), replaced])
    expect(page.locator("#panel-genes b")).to_have_text([name for name in used if name not in top])


def test_without_labels_auto_ranks_and_fisher_says_what_to_do(open_study):
    dashboard = open_study(make_study(), tab="genes", label="")
    page = dashboard.page
    expect(page.locator("#genes-lead")).to_contain_text("without labels")
    expect(page.locator("#genes-per_class")).to_be_hidden()
    dashboard.press("genes-method", "Fisher")
    expect(page.locator("#genes-message")).to_contain_text("needs labels from at least two classes")
    dashboard.press("genes-method", "Laplacian")
    expect(cell(page, 0, "rank")).to_have_text("1")
    expect(page.locator("#genes-message")).to_be_empty()


def test_a_large_study_is_ranked_in_the_background(open_study):
    study = make_study(n=4100, genes=40, per_class=4, markers=4)
    page = (dashboard := open_study(study, tab="genes")).page
    expect_rows(page, expected_top(study, "auto", count=5))
    dashboard.press("genes-columns", "All columns")
    expect(cell(page, 0, "marked_class")).to_have_text(re.compile("class"))
    page.set_viewport_size({"width": 2400, "height": 900})
    expect(cell(page, 0, "rank_semimm")).to_have_text(re.compile(r"\d+"))
    expect(page.locator("#genes-heatmap .ytick text")).to_have_count(20)
