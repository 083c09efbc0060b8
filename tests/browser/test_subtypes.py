"""The Subtypes tab, from an upload to a kept column and a figure, and its edits."""

from xml.etree import ElementTree

import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.metrics import adjusted_rand_score

from tests.browser.studies import blobs
from tests.planted_study import planted_study
from tests.shared_data import shared_path

SVG = "{http://www.w3.org/2000/svg}"

pytestmark = pytest.mark.usefixtures("no_background_jobs")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def leaf(page, size):
    sized = page.get_by_text(f"{size} samples", exact=True)
    return page.locator(".subtypes-leaf").filter(has=sized)


def test_leukaemias_without_a_sheet_give_named_subtypes_a_column_and_a_heatmap(open_study):
    dashboard, folder = open_study(blobs(12), tab="data"), shared_path("data", "all-yeoh")
    page = dashboard.page
    with page.expect_event("load"):
        dashboard.upload("data-upload", folder / "expression.csv.gz", folder / "genes.csv")
    dashboard.tab("Subtypes")
    expect(page.locator("#subtypes-answer h2")).to_contain_text("These 248 samples fall into")
    names = page.locator(".subtypes-name").all_text_contents()
    genes = set(pd.read_csv(folder / "genes.csv").stack())
    assert len(names) >= 3 and {name.removesuffix(" high") for name in names} <= genes
    page.locator("#subtypes-tab .ag-aria-description-container").wait_for(state="attached")
    assert page.evaluate("document.documentElement.scrollHeight") == page.viewport_size["height"]

    press(page, "Keep as a column")
    expect(page.locator("#label")).to_contain_text("Subtype")
    expect(page.locator("#subtypes-keep")).to_have_text("Kept as the column “Subtype”.")
    record = dashboard.stored()
    kept, truth = record.study.obs["Subtype"], pd.read_csv(folder / "samples.csv", index_col=0)
    assert set(kept.dropna()) == set(names) == set(record.derived["Subtype"].classes)
    for known in ("T-ALL", "E2A-PBX1"):
        members = truth["class"][kept.index] == known
        assert max(adjusted_rand_score(members, kept == name) for name in names) > 0.8

    figure = page.locator(".figure:has(#subtypes-heatmap .hm)")
    with page.expect_download() as download:
        figure.get_by_role("button", name="SVG").click()
    drawing = ElementTree.parse(download.value.path())
    words = " ".join("".join(text.itertext()) for text in drawing.iter(f"{SVG}text"))
    assert all(name in words for name in names)
    assert len(list(drawing.iter(f"{SVG}path"))) > 100 and not list(drawing.iter(f"{SVG}image"))


def test_set_a_batch_aside_then_rename_move_merge_and_undo(open_study):
    dashboard = open_study(planted_study(batch_effect=2), label="lineage", dims=2)
    page, headline = dashboard.page, dashboard.page.locator("#subtypes-answer h2")
    page.locator("#legend > div", has_text="myeloid").wait_for()
    page.evaluate("eigenscope.selection.choose([1, 1])")
    dashboard.tab("Subtypes")
    expect(page.locator(".subtypes-branch.cause summary").first).to_contain_text("Follows “batch”")
    press(page, "Search again with “batch” set aside")
    expect(headline).to_have_text("These 72 samples fall into 3 subtypes; all are firm.")

    leaf(page, 30).locator(".subtypes-name").click()
    page.locator(".subtypes-new-name").press_sequentially("<b>Myeloid")
    page.keyboard.press("Enter")
    expect(leaf(page, 30).locator(".subtypes-name")).to_have_text("<b>Myeloid")
    expect(leaf(page, 30)).to_contain_text("Firm")

    expect(page.locator("#subtypes-moving")).to_contain_text("2 samples selected in Explore")
    press(page, "<b>Myeloid")
    expect(leaf(page, 32)).to_contain_text("Edited")
    press(page, "Undo")
    expect(leaf(page, 30)).to_contain_text("Firm")

    expect(page.locator("#subtypes-moving")).to_contain_text("still shows what is set aside")
    expect(page.locator("#subtypes-plot .trace.scatter .point")).to_have_count(72)
    page.locator("#subtypes-plot").scroll_into_view_if_needed()
    x, y, width, height = page.locator("#subtypes-plot .nsewdrag").bounding_box().values()
    corners = [(0.01, 0.01), (0.99, 0.01), (0.99, 0.99), (0.01, 0.99), (0.01, 0.02)]
    dashboard.drag([(x + width * a, y + height * b) for a, b in corners], steps=4)
    expect(page.locator("#subtypes-moving")).to_contain_text("72 samples selected.")
    press(page, "Cancel")

    for size in (18, 24):
        leaf(page, size).get_by_role("checkbox").click()
    press(page, "Merge the ticked subtypes")
    expect(leaf(page, 42)).to_contain_text("42 lymphoid")

    press(page, "Put them back")
    expect(page.locator("#subtypes-causes")).to_contain_text("A split that follows “batch”")
    expect(page.locator("#subtypes-answer")).to_contain_text("is kept until it does: Named")
    expect(page.locator("#subtypes-changes li")).to_have_count(2)
    press(page, "Undo")
    expect(leaf(page, 30).locator(".subtypes-name")).to_have_text("<b>Myeloid")

    dashboard.choose("subtypes-within", "lymphoid (42)")
    expect(headline).to_contain_text("These 42 samples of “lymphoid” (lineage) fall into")
    assert len(dashboard.stored().subtypes[""].edits) == 2
