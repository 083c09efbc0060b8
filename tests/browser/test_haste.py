"""Double clicks, and refreshes and exports that wait for nothing."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from dashboard.storage.record import Group
from dashboard.storage.store import Store
from tests.browser.delays import EDITS, hold
from tests.browser.studies import blobs


def stored(dashboard):
    expect(dashboard.page.locator("#saved")).to_have_text("Saved")
    return Store(dashboard.server.home).load(dashboard.study())


def press_twice(button, how):
    if how == "double click":
        button.dblclick()
    else:
        button.click()
        button.click()


def with_group(open_study, **view):
    dashboard = open_study(blobs(), dims=2, **view)
    groups = [Group("old", ["S0", "S1", "S2", "S3"])]
    Store(dashboard.server.home).edit(dashboard.study(), lambda _: {"groups": groups})
    dashboard.page.reload()
    dashboard.painted()
    dashboard.page.get_by_role("button", name="Edit old").click()
    return dashboard


@pytest.mark.parametrize("how", ["double click", "two clicks"])
def test_filling_a_column_twice_can_still_be_undone(open_study, how):
    dashboard = open_study(blobs(12), tab="data")
    page = dashboard.page
    page.fill("#data-value", "oops")
    press_twice(page.locator("#data-fill"), how)
    assert set(stored(dashboard).study.obs["class"]) == {"oops"}
    page.click("#data-undo")
    assert stored(dashboard).study.obs["class"].tolist() == list("ABC") * 4


@pytest.mark.parametrize("how", ["double click", "two clicks"])
def test_replacing_a_group_twice_can_still_be_undone(open_study, how):
    dashboard = with_group(open_study)
    page = dashboard.page
    page.click("#legend >> text=B")
    press_twice(page.get_by_role("button", name="Set to selection"), how)
    assert len(stored(dashboard).groups[0].samples) == 20
    page.locator("#selection-groups").get_by_role("button", name="Undo").click()
    assert stored(dashboard).groups[0].samples == ["S0", "S1", "S2", "S3"]


def test_a_double_click_saves_one_group(open_study):
    dashboard = open_study(blobs(), dims=2)
    dashboard.page.click("#legend >> text=B")
    dashboard.page.dblclick("#selection-save")
    assert [group.name for group in stored(dashboard).groups] == ["Selection 1"]


def test_the_colours_follow_a_renamed_group(open_study):
    dashboard = with_group(open_study)
    page = dashboard.page
    dashboard.choose("colour", "Group: old")
    expect(page.locator("#legend")).to_contain_text("old")
    page.locator("#selection-groups").get_by_label("Name", exact=True).fill("new")
    page.keyboard.press("Enter")
    expect(page.locator("#legend")).to_contain_text("new")
    expect(page.locator("#colour")).to_have_text("Group: new")


@pytest.mark.parametrize("buttons", [["#samples-csv"], ["#export-open", "[data-kind=csv]"]])
def test_a_file_waits_for_the_edits_before_it(open_study, buttons):
    dashboard = open_study(blobs(12), tab="data")
    page = dashboard.page
    release = hold(page, EDITS)
    for label in ("first", "second"):
        page.fill("#data-value", label)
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
