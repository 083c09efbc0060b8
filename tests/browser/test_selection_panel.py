import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from playwright.sync_api import expect
from scipy import stats

from tests.browser.driver import retype

HIDDEN = range(14)  # A subtype of class A that the sheet does not know.


def planted():
    rng = np.random.default_rng(0)
    X = rng.normal(8, 0.5, (90, 600)) + rng.normal(0, 1, 600)
    X[:14, :40] += 2.5
    X[:14, 0] += 3
    X[50:, 100:160] += 2.5
    sheet = pd.DataFrame(index=[f"S {i}" for i in range(90)])
    sheet["class"] = pd.Categorical(["A"] * 50 + ["B"] * 40)
    sheet["survival_months"] = rng.exponential(np.where(np.arange(90) < 14, 4, 40))
    sheet["dead"] = (rng.random(90) < 0.8).astype(int)
    sheet["relapse"] = np.arange(90) % 2
    genes = ["<b>Top</b>", *(f"Gene{i}" for i in range(1, 600))]
    return AnnData(X, obs=sheet, var=pd.DataFrame(index=genes))


@pytest.fixture
def lassoed(open_study):
    dashboard = open_study(planted(), dims=2)
    dashboard.lasso_around(HIDDEN)
    expect(dashboard.page.locator("#selection-verdict h2")).to_have_text("14 samples")
    return dashboard


def paste(page, text):
    page.locator("#selection-by-names").evaluate("details => details.open = true")
    retype(page.locator("#selection-pasted"), text)
    page.click("#selection-paste")


def download(page, button):
    with page.expect_download() as saved:
        page.click(button)
    return pd.read_csv(saved.value.path())


@pytest.mark.usefixtures("no_background_jobs")
def test_a_lasso_gets_a_verdict_and_markers_without_p_values(lassoed):
    page = lassoed.page
    expect(page.locator("#selection-verdict")).to_contain_text("Distinct group")
    expect(page.locator("#separation .point")).to_have_count(90)
    expect(page.locator("#selection-cohesion")).not_to_be_empty()
    expect(page.locator("#selection-top-markers td").first).to_have_text("<b>Top</b>")
    page.click("#selection-open-markers")
    expect(page.locator("#volcano .annotation").first).to_have_text("<b>Top</b>")
    expect(page.locator("#markers-grid .selection-gene").first).to_have_text("<b>Top</b>")
    retype(page.locator("#markers-grid .ag-floating-filter input:visible"), "gene599")
    expect(page.locator("#markers-grid .selection-gene")).to_have_text(["Gene599"])
    table = download(page, "#markers-csv")
    assert len(table) == 600
    assert not {"p_value", "fdr"} & set(table)
    page.click("#selection-open-heatmap")
    expect(page.locator("#marker-heatmap")).to_contain_text("<b>Top</b>")
    page.keyboard.press("Escape")
    expect(page.locator("#selection-drawer")).to_be_hidden()
    page.locator("#selection-top-markers td button").first.click()
    expect(page.locator("#plot-2d .cbtitle")).to_have_text("<b>Top</b>")


@pytest.mark.usefixtures("no_background_jobs")
def test_a_class_from_the_legend_gets_an_fdr_until_it_is_edited(open_study):
    dashboard = open_study(planted(), dims=2)
    page = dashboard.page
    page.locator("#legend").get_by_text("A", exact=True).click()
    expect(page.locator("#selection-top-markers")).to_contain_text("FDR")
    x, y = dashboard.positions()[0]
    dashboard.lasso([(x - 5, y - 5), (x + 5, y - 5), (x + 5, y + 5), (x - 5, y + 5)], "subtract")
    expect(page.locator("#selection-top-markers")).to_contain_text("no p-values")
    expect(page.locator("#selection-top-markers")).not_to_contain_text("FDR")


@pytest.mark.usefixtures("no_background_jobs")
def test_a_cut_through_one_cloud_is_not_called_distinct(open_study):
    dashboard = open_study(planted()[50:].copy(), dims=2)
    positions = dashboard.positions()
    dashboard.lasso_around(sorted(positions, key=positions.get)[:15], margin=2)
    expect(dashboard.page.locator("#selection-verdict")).to_contain_text("Not separated")


def test_none_one_and_all_get_plain_messages(open_study):
    page = open_study(planted(), dims=2).page
    expect(page.locator("#selection-invitation")).to_be_visible()
    paste(page, "S 3\nnobody")
    expect(page.locator("#selection-paste-outcome")).to_contain_text("Not in this study: nobody")
    expect(page.locator("#selection-verdict h2")).to_have_text("S 3")
    expect(page.locator("#selection-top-markers")).to_contain_text("at least two samples")
    # Nobody types 90 names.
    retype(page.locator("#selection-pasted"), "")
    page.keyboard.insert_text(", ".join(f"S {i}" for i in range(90)))
    page.click("#selection-paste")
    expect(page.locator("#selection-verdict")).to_contain_text("Every sample is selected")
    expect(page.locator("#selection-markers")).to_be_hidden()
    page.get_by_role("button", name="Clear", exact=True).click()
    expect(page.locator("#selection-invitation")).to_be_visible()
    expect(page.locator("#selection-verdict")).to_be_hidden()


def test_one_click_selects_a_suggestion_with_the_verdict_it_promised(open_study):
    dashboard = open_study("chiaretti", label="lineage", dims=2)
    page = dashboard.page
    card = page.locator(".selection-suggestion", has_text="Within B-cell").first
    size, promised = int(card.locator("b").inner_text().split()[0]), card.get_attribute("title")
    card.click()
    expect(page.locator("#selection-headline")).to_have_text(promised)
    expect(page.locator("#selection-verdict")).to_contain_text(f"the other {95 - size} in B-cell")
    expect(page.locator("#separation .point")).to_have_count(95)
    expect(page.locator("#selection-top-markers")).to_contain_text(f"{size} against {95 - size}")
    expect(page.locator("#selection-cohesion")).not_to_be_empty()
    assert len(dashboard.selected()) == size

    retype(page.locator("#selection-name"), "Found")
    page.click("#selection-save")
    page.get_by_role("button", name="Clear", exact=True).click()
    page.get_by_role("button", name="Found", exact=True).click()
    expect(page.locator("#selection-verdict")).to_contain_text(f"Found: {size} samples")
    expect(page.locator("#selection-verdict")).to_contain_text(f"the other {95 - size} in B-cell")
    expect(page.locator("#selection-headline")).to_have_text(promised)


@pytest.mark.usefixtures("no_background_jobs")
def test_a_new_selection_is_compared_with_the_rest_and_downloads_name_both_sides(lassoed):
    page, markers = lassoed.page, lassoed.page.locator("#selection-top-markers")
    lassoed.choose("selection-against", "B")
    expect(markers).to_contain_text("the selection and B (14 against 40)")
    page.click("#selection-open-markers")
    with page.expect_download() as saved:
        page.click("#markers-csv")
    assert saved.value.suggested_filename == "markers-the-selection-vs-B.csv"
    sides = pd.read_csv(saved.value.path())[["group", "compared_with"]].drop_duplicates()
    assert sides.to_numpy().tolist() == [["the selection", "B"]]
    page.click("#selection-close")

    page.locator("#legend").get_by_text("A", exact=True).click()
    expect(markers).to_contain_text("in A than in the rest (50 against 40)")
    expect(page.locator("#selection-against")).to_have_text("the rest")


@pytest.mark.usefixtures("no_background_jobs")
def test_comparing_within_a_class_and_with_another(lassoed):
    page = lassoed.page
    expect(page.locator("#selection-top-markers")).to_contain_text("14 against 76")
    lassoed.choose("selection-against", "B")
    expect(page.locator("#selection-top-markers")).to_contain_text("14 against 40")
    page.reload()
    expect(page.locator("#selection-top-markers")).to_contain_text("14 against 40")
    page.click("#selection-within")
    expect(page.locator("#selection-verdict")).to_contain_text("the other 36 in A")
    expect(page.locator("#selection-top-markers")).to_contain_text("14 against 36")
    page.get_by_role("button", name="Back to all samples").click()
    expect(page.locator("#selection-verdict")).to_contain_text("the other 76")
    lassoed.repainting(lambda: page.click("#selection-embed"))
    expect(page.locator("#banner")).to_contain_text("Selection 1")
    page.wait_for_function("eigenscope.plot.onScreen().samples.length === 14")


@pytest.mark.usefixtures("no_background_jobs")
def test_a_group_is_saved_renamed_edited_deleted_and_restored(lassoed):
    page, groups = lassoed.page, lassoed.page.locator("#selection-groups")

    def edit(action):
        if not groups.get_by_role("button", name=action).is_visible():
            groups.get_by_role("button", name="Edit").click()
        groups.get_by_role("button", name=action).click()

    retype(page.locator("#selection-name"), "<i>mine</i>")
    page.keyboard.press("Enter")
    expect(groups.locator("header")).to_contain_text("<i>mine</i>14from the data")
    retype(page.locator("#selection-name"), "<i>mine</i>")
    page.click("#selection-save")
    expect(page.locator("#toast-box")).to_contain_text("already a group")
    edit("Use as labels")
    expect(page.locator("#banner")).to_contain_text("drawn from the data")
    retype(groups.get_by_label("Name", exact=True), "subtype")
    edit("Rename")
    expect(page.locator("#label")).to_contain_text("Group: subtype")
    expect(page.locator("#legend")).to_contain_text("subtype")
    expect(groups.locator("header")).to_contain_text("subtype14")
    edit("Hide outline")
    page.wait_for_function("eigenscope.plot.answer().outlines.length === 0")
    paste(page, "S 1;S 2;S 3")
    expect(page.locator("#selection-verdict h2")).to_have_text("3 samples")
    edit("Set to selection")
    expect(groups.locator("header")).to_contain_text("subtype3")
    groups.get_by_role("button", name="Undo").click()
    expect(groups.locator("header")).to_contain_text("subtype14")
    edit("Delete")
    expect(page.locator("#label")).to_contain_text("No labels")
    expect(groups.locator("header")).to_have_count(0)
    groups.get_by_role("button", name="Undo").click()
    expect(groups.locator("header")).to_contain_text("subtype14")
    page.reload()
    lassoed.painted()
    groups.get_by_role("button", name="subtype", exact=True).click()
    expect(page.locator("#selection-verdict h2")).to_have_text("subtype: 14 samples")
    expect(page.locator("#selection-top-markers")).to_contain_text("no p-values")


@pytest.mark.usefixtures("no_background_jobs")
def test_survival_is_drawn(lassoed):
    page = lassoed.page
    page.click("#selection-open-survival")
    expect(page.locator("#survival-page")).to_contain_text("Survival is shorter in the selection")
    expect(page.locator("#survival-curves .legend")).to_contain_text("the selection (14)")
    curves, sheet = download(page, "#survival-csv"), planted().obs
    assert curves["at_risk"].max() == 76
    times = [
        stats.CensoredData.right_censored(side["survival_months"], side["dead"] == 0)
        for side in (sheet[:14], sheet[14:])
    ]
    assert curves["log_rank_p"].to_numpy() == pytest.approx(stats.logrank(*times).pvalue, rel=1e-4)
    lassoed.choose("survival-event", "relapse")
    expect(page.locator("#survival-page")).to_contain_text("“relapse” is read as event for “1”")
    page.reload()
    page.click("#selection-open-survival")
    expect(page.locator("#survival-event")).to_contain_text("relapse")
