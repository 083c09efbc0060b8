"""Double clicks, and refreshes and exports that wait for nothing."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from core.analysis.record import Group
from dashboard.storage.store import Store
from tests.browser.delays import EDITS, hold
from tests.browser.driver import retype
from tests.browser.studies import blobs

pytestmark = pytest.mark.usefixtures("no_background_jobs")


def twice(button):
    """Yields after a double click, and again after two single ones."""
    button.dblclick()
    yield
    button.click()
    button.click()
    yield


def with_group(open_study):
    dashboard = open_study(blobs(), dims=2, groups=[Group("old", ["S0", "S1", "S2", "S3"])])
    dashboard.page.get_by_role("button", name="Edit old").click()
    return dashboard


def test_filling_a_column_twice_can_still_be_undone(open_study):
    dashboard = open_study(blobs(12), tab="data")
    page = dashboard.page
    retype(page.locator("#data-value"), "oops")
    for _ in twice(page.locator("#data-fill")):
        assert set(dashboard.stored().study.obs["class"]) == {"oops"}
        page.click("#data-undo")
        assert dashboard.stored().study.obs["class"].tolist() == list("ABC") * 4


def test_replacing_a_group_twice_can_still_be_undone(open_study):
    dashboard = with_group(open_study)
    page = dashboard.page
    page.click("#legend >> text=B")
    for _ in twice(page.get_by_role("button", name="Set to selection")):
        assert len(dashboard.stored().groups[0].samples) == 20
        page.locator("#selection-groups").get_by_role("button", name="Undo").click()
        assert dashboard.stored().groups[0].samples == ["S0", "S1", "S2", "S3"]


def test_a_double_click_and_a_held_enter_key_each_save_one_group(open_study):
    dashboard = open_study(blobs(), dims=2)
    dashboard.page.click("#legend >> text=B")
    dashboard.page.dblclick("#selection-save")
    assert [group.name for group in dashboard.stored().groups] == ["Selection 1"]
    dashboard.page.click("#selection-name")
    for _ in range(3):
        dashboard.page.keyboard.down("Enter")
    assert [group.name for group in dashboard.stored().groups] == ["Selection 1", "Selection 2"]


@pytest.mark.parametrize("arrives", [True, False])
def test_another_study_opens_only_once_the_last_edit_is_saved(open_study, server, arrives):
    dashboard = open_study(blobs(), dims=2)
    page, own, held = dashboard.page, dashboard.study(), []
    page.on("dialog", lambda dialog: dashboard.faults.append(dialog.type) or dialog.dismiss())
    page.route(EDITS, lambda route: held.append(route))
    page.click("#legend >> text=B")
    with page.expect_request(EDITS):
        page.click("#selection-save")
    dashboard.switch_to("Swiss roll (example)")
    page.wait_for_timeout(300)
    held[0].continue_() if arrives else held[0].fulfill(json={"error": "The disk is full."})
    expect(page.locator("#study")).to_contain_text("Swiss roll" if arrives else "Test study")
    expect(page.locator("#plot-subtitle")).to_contain_text("800 sam" if arrives else "60 sam")
    assert len(Store(server.home).load(own).groups) == arrives


def test_the_colours_and_the_comparison_follow_a_renamed_group(open_study):
    dashboard = with_group(open_study)
    page = dashboard.page
    page.click("#legend >> text=B")
    dashboard.choose("selection-against", "old")
    dashboard.choose("colour", "Group: old")
    expect(page.locator("#legend")).to_contain_text("old")
    dashboard.repainting(lambda: page.click("#selection-save"))
    expect(page.locator(".selection-group")).to_have_count(2)
    retype(page.locator("#selection-groups").get_by_label("Name", exact=True).first, "new")
    page.keyboard.press("Enter")
    expect(page.locator("#legend")).to_contain_text("new")
    expect(page.locator("#colour")).to_have_text("Group: new")
    expect(page.locator("#selection-against")).to_have_text("new")


@pytest.mark.parametrize("buttons", [["#samples-csv"], ["#export-open", "[data-kind=csv]"]])
def test_a_file_waits_for_the_edits_before_it(open_study, buttons):
    dashboard = open_study(blobs(12), tab="data")
    page = dashboard.page
    release = hold(page, EDITS)
    for label in ("first", "second"):
        retype(page.locator("#data-value"), label)
        page.click("#data-fill")
    release.arrived()
    with page.expect_download() as download:
        for button in buttons:
            page.click(button)
        page.wait_for_timeout(1500)
        release()
    assert set(pd.read_csv(download.value.path())["class"]) == {"second"}


def test_an_export_has_the_selection_after_a_refresh_on_another_tab(open_study):
    dashboard = open_study(blobs(12), dims=2)
    page = dashboard.page
    page.click("#legend >> text=B")
    dashboard.tab("Data")
    page.reload()
    page.wait_for_selector("#data-tab.shown > *")
    page.click("#export-open")
    with page.expect_download() as download:
        page.click("[data-kind=csv]")
    assert np.flatnonzero(pd.read_csv(download.value.path())["selected"]).tolist() == [1, 4, 7, 10]


def test_a_turn_outlasts_a_refresh_in_the_same_moment(open_study):
    dashboard = open_study(blobs())
    page = dashboard.page
    eye = "Object.values(eigenscope.plot.scene().getCamera().eye)"
    home = page.evaluate(eye)
    page.mouse.move(600, 400)
    page.mouse.down()
    page.mouse.move(750, 430, steps=3)
    dashboard.still()
    turned = page.evaluate(eye)
    page.evaluate("addEventListener('pointerup', () => setTimeout(() => location.reload()))")
    with page.expect_event("load"):
        page.mouse.up()
    dashboard.painted()
    assert page.evaluate(eye) == pytest.approx(turned, abs=0.02)
    assert turned != pytest.approx(home, abs=0.1)
