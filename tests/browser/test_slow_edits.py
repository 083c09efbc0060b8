"""Edits made while the server is slow, down, or busy with another window."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from dashboard.storage.store import Store
from tests.browser.delays import EDITS, hold
from tests.browser.driver import retype
from tests.browser.studies import blobs

pytestmark = pytest.mark.usefixtures("no_background_jobs")


@pytest.fixture
def dashboard(open_study):
    return open_study(blobs(), dims=2)


def select_class(page, name):
    page.locator("#legend").get_by_text(name, exact=True).click()


def save(page, name):
    retype(page.locator("#selection-name"), name)
    page.keyboard.press("Enter")


def stored_groups(dashboard):
    record = Store(dashboard.server.home).load(dashboard.study())
    return {group.name: group.samples[0] for group in record.groups}


def test_groups_saved_behind_a_slow_one_all_arrive_in_order(dashboard):
    page = dashboard.page
    release = hold(page, EDITS, handled=False)
    for name in "ABC":
        select_class(page, name)
        save(page, f"like {name}")
    retype(page.locator("#selection-name"), "half typed")
    page.wait_for_timeout(500)
    expect(page.locator("#saved")).to_have_text("Saving…")
    assert stored_groups(dashboard) == {}

    release()
    expect(page.locator("#saved")).to_have_text("Saved")
    saved = list(stored_groups(dashboard).items())
    assert saved == [("like A", "S0"), ("like B", "S1"), ("like C", "S2")]
    expect(page.locator(".selection-group")).to_have_count(3)
    expect(page.locator("#selection-name")).to_have_value("half typed")


def test_the_same_request_twice_is_served_twice(dashboard):
    page = dashboard.page
    select_class(page, "A")
    for _ in range(2):
        page.click("#selection-save")
    expect(page.locator(".selection-group")).to_have_count(2)
    save(page, "third")
    expect(page.locator("#selection-name")).to_have_value("")
    assert list(stored_groups(dashboard)) == ["Selection 1", "Selection 2", "third"]


def test_a_slow_choice_of_samples_gives_way_to_a_newer_one(dashboard):
    page = dashboard.page
    select_class(page, "A")
    dashboard.repainting(lambda: save(page, "first"))
    page.get_by_role("button", name="Clear", exact=True).click()
    release = hold(page, EDITS, handled=False)
    page.get_by_role("button", name="first", exact=True).click()
    select_class(page, "B")
    release()
    expect(page.locator("#saved")).to_have_text("Saved")
    page.wait_for_timeout(300)
    assert min(dashboard.selected()) == 1
    page.get_by_role("button", name="first", exact=True).click()
    expect(page.locator("#selection-verdict h2")).to_have_text("first: 20 samples")


def test_an_edit_that_does_not_arrive_is_not_called_saved(dashboard):
    page = dashboard.page
    select_class(page, "A")
    expect(page.locator("#saved")).to_have_text("Saved")
    page.route(EDITS, lambda route: route.abort())
    save(page, "first")
    expect(page.locator("#saved")).to_have_text("Not saved")
    expect(page.locator("#toast-box")).to_contain_text("not answering")

    page.unroute(EDITS)
    page.click("#selection-save")
    expect(page.locator("#saved")).to_have_text("Saved")
    assert list(stored_groups(dashboard)) == ["first"]
    dashboard.faults.clear()


def test_settings_that_could_not_be_saved_are_sent_again(dashboard):
    page = dashboard.page
    page.route("**/view", lambda route: route.fulfill(json={"error": "The disk is full."}))
    page.click("[data-method=lem]")
    expect(page.locator("#saved")).to_have_text("Not saved")
    page.unroute("**/view")
    expect(page.locator("#saved")).to_have_text("Saved")
    assert '"lem"' in Store(dashboard.server.home).entry(dashboard.study()).view


def test_a_question_that_gets_no_answer_says_so(dashboard):
    dashboard.page.route("**/_dash-update-component*", lambda route: route.abort())
    select_class(dashboard.page, "A")
    expect(dashboard.page.locator("#toast-box")).to_contain_text("not answering")
    dashboard.page.unroute_all()
    dashboard.page.reload()
    dashboard.faults.clear()


def test_a_page_whose_study_was_deleted_elsewhere_says_so(dashboard):
    page = dashboard.page
    expect(page.locator("#saved")).to_have_text("Saved")
    Store(dashboard.server.home).delete(dashboard.study())
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#saved")).to_have_text("Not saved")
    expect(page.locator("#toast-box")).to_contain_text("has been deleted")


def test_a_page_catches_up_with_another_window(dashboard):
    page = dashboard.page
    expect(page.locator("#plot-subtitle")).to_contain_text("60 samples")
    Store(dashboard.server.home).edit(dashboard.study(), lambda _: {"excluded": ["S0", "S3"]})
    select_class(page, "A")
    expect(page.locator("#plot-subtitle")).to_contain_text("58 samples")
    expect(page.locator("#selection-count")).to_have_text("18 selected")
    expect(page.locator("#selection-verdict h2")).to_have_text("A: 18 samples")


def test_a_page_says_so_when_another_window_renames_the_group_it_shows(dashboard):
    page, banner = dashboard.page, dashboard.page.locator("#banner")
    select_class(page, "A")
    save(page, "first")
    page.get_by_role("button", name="Edit first").click()
    page.get_by_role("button", name="Use as labels").click()
    expect(page.locator("#label")).to_contain_text("Group: first")
    page.locator("#selection-groups").get_by_role("button", name="Plot alone").click()
    expect(page.locator("#plot-subtitle")).to_contain_text("20 samples")
    assert "renamed" not in banner.text_content()

    Store(dashboard.server.home).edit(
        dashboard.study(), lambda now: {"groups": [replace(now.groups[0], name="second")]}
    )
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#plot-subtitle")).to_contain_text("60 samples")
    expect(banner).to_contain_text("“first” has been renamed or removed, so all samples are shown")
    expect(banner).to_contain_text("“Group: first” has been renamed or removed, so no labels")
    dashboard.choose("label", "Group: second")
    expect(banner).not_to_contain_text("no labels")
    banner.get_by_role("button", name="Dismiss").click()
    expect(banner).not_to_contain_text("renamed")
