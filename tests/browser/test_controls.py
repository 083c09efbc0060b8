"""Explore's controls take what is typed, show only where they act, and fit a small window."""

from itertools import pairwise

import pytest
from playwright.sync_api import expect

from tests.browser.driver import TWO_FRAMES, point_at, retype
from tests.browser.studies import blobs

HEADER_BOXES = """() => [...document.querySelectorAll(
    "#header :is(h1, .tab, #saved, .field > label, .dash-dropdown, #export), #header > .button")]
  .map(part => part.getBoundingClientRect()).filter(box => box.width)
  .map(box => [box.left, box.right])"""
OVERFLOWING = """() => [...document.querySelectorAll("html, main.shown, #toolbar, #controls")]
  .filter(part => part.scrollWidth > part.clientWidth).map(part => part.id || part.tagName)"""


def click(target):
    point_at(target)
    target.page.mouse.down()
    target.page.mouse.up()


@pytest.mark.usefixtures("no_background_jobs")
def test_the_gene_search_takes_text_while_a_gene_is_chosen(open_study):
    dashboard = open_study(blobs(), dims=2, gene=3)
    page = dashboard.page
    search, ellipses = page.locator(".dash-dropdown-search"), page.get_by_text("Class ellipses")
    for name, pause in (("G12", 0), ("G27", 120)):
        click(page.locator("#gene"))
        page.wait_for_timeout(pause)
        page.keyboard.type(name, delay=pause)
        expect(search).to_have_value(name)
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.press("ControlOrMeta+c")
        match = page.locator(".dash-dropdown-content").get_by_text(name, exact=True)
        dashboard.repainting(match.click)
        expect(page.locator("#gene")).to_have_text(name)
    click(page.locator("#gene"))
    expect(search).to_have_value("")
    page.evaluate(TWO_FRAMES)
    page.keyboard.press("ControlOrMeta+v")
    expect(search).to_have_value("G27")
    page.keyboard.press("Backspace")
    expect(page.locator(".dash-dropdown-content").get_by_text("G21")).to_be_visible()
    page.keyboard.press("ArrowDown")
    expect(search).not_to_be_focused()
    page.keyboard.press("Escape")

    expect(ellipses).to_be_hidden()
    back = page.get_by_role("button", name="Back to class colours")
    dashboard.repainting(lambda: click(back))
    expect(page.locator("#legend .name")).to_have_text(["A", "B", "C"])
    expect(back).to_be_hidden()
    expect(ellipses).to_be_visible()


@pytest.mark.usefixtures("no_background_jobs")
def test_kappa_shows_where_it_acts_and_is_the_kappa_used(open_study):
    dashboard = open_study(blobs(83), dims=2)
    page = dashboard.page
    box, title = page.locator("#kappa input[type=number]"), page.locator("#plot-title")
    for idle in (box, page.locator("#kappa-curve"), page.locator("#axis-z")):
        expect(idle).to_be_hidden()
    expect(page.locator("#loadings")).to_be_visible()
    click(page.get_by_text("Neighbour graph"))
    retype(box, "50")
    click(page.get_by_text("Neighbour graph"))
    expect(box).to_be_hidden()

    dashboard.press("method", "Isomap")
    expect(title).to_have_text("Isomap, κ = 50")
    expect(page.locator("#loadings")).to_be_hidden()
    expect(page.locator("#kappa-limit")).to_be_hidden()
    dashboard.press("method", "t-SNE")
    expect(title).to_contain_text("embedding, κ = 41")
    expect(box).to_have_value("41")
    expect(page.locator("#kappa-limit")).to_contain_text("41 is the largest κ that t-SNE")
    with page.expect_download() as saving:
        page.click("#stage [data-format=svg]")
    assert "κ = 41" in saving.value.path().read_text(encoding="utf-8")
    dashboard.press("method", "Isomap")
    expect(title).to_have_text("Isomap, κ = 41")
    retype(box, "48")
    expect(title).to_have_text("Isomap, κ = 48")


@pytest.mark.usefixtures("no_background_jobs")
def test_choosing_the_same_option_again_closes_a_list(open_study):
    dashboard = open_study(blobs(), dims=2)
    dashboard.choose("label", "class")
    expect(dashboard.page.locator(".dash-dropdown-content")).to_be_hidden()
    expect(dashboard.page.locator("#label")).to_have_text("class")


def test_every_tab_fits_a_small_window(open_study):
    dashboard = open_study(blobs(), size=(1024, 640), dims=2)
    page = dashboard.page
    click(page.locator("#legend .name").first)
    retype(page.locator("#selection-name"), "Mine")
    page.click("#selection-save")
    dashboard.edit_group("Mine", "Delete")
    expect(page.locator("#undo")).to_be_visible()
    loaded = {"Data": ".ag-row", "Compare": "table", "Genes": ".ag-row", "Explore": "#legend"}
    for tab, content in ({"Subtypes": "h2", "Predict": "h2"} | loaded).items():
        dashboard.tab(tab)
        page.wait_for_selector(f"main.shown {content}", state="attached")
        page.wait_for_function(f"!({OVERFLOWING})().length")
    for width in (1024, 1250, 1366, 1500):
        page.set_viewport_size({"width": width, "height": 640})
        boxes = page.evaluate(HEADER_BOXES)
        assert all(left[1] <= right[0] + 1 for left, right in pairwise(boxes)), width
        assert boxes[-1][1] <= width
        assert page.locator("#study").bounding_box()["width"] > 90
