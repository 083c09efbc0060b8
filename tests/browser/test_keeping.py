import json
import os
import shutil
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from core.analysis.record import Group
from dashboard.storage.store import Store
from tests import running
from tests.browser.delays import hold
from tests.browser.driver import Dashboard, point_at, retype
from tests.serving.proxy import tls_proxy
from tests.small_study import small_record, small_study

pytestmark = pytest.mark.usefixtures("no_background_jobs")

LATE_TIMERS = """() => {
  const later = setTimeout;
  window.setTimeout = (task, delay, ...rest) => later(task, delay || 40, ...rest);
}"""


def row_of(page, study):
    return page.locator("#studies tr").filter(has=page.locator(f"input[id*='{study}']"))


def names(home):
    return {entry.id: entry.name for entry in Store(home).entries()}


def use_another_study(server):
    """A page that cannot read its address would now open this one."""
    store = Store(server.home)
    study = store.add(small_record())
    assert store.entries()[0].id == study


def test_studies_are_renamed_deleted_and_reopened(open_study, server):
    other, spare = (Store(server.home).add(small_record(name)) for name in ("Other", "Spare"))
    dashboard = open_study(small_study(), dims=2)
    page, own = dashboard.page, dashboard.study()
    page.get_by_role("button", name="Manage").click()
    # On a busy page, timers come after the keys that follow them.
    page.evaluate(LATE_TIMERS)
    retype(row_of(page, own).get_by_role("textbox"), "<b>Trial</b> 7")
    page.keyboard.press("Enter")
    expect(page.locator("#study")).to_contain_text("<b>Trial</b> 7")
    retype(row_of(page, own).get_by_role("textbox"), " ")
    page.keyboard.press("Enter")
    expect(page.locator("#studies-status")).to_contain_text("needs a name")

    row_of(page, other).get_by_role("button", name="Delete").click()
    row_of(page, other).get_by_role("button", name="Keep").click()
    for _ in ("ask", "confirm"):
        row_of(page, spare).get_by_role("button", name="Delete").click()
    expect(row_of(page, spare)).to_have_count(0)
    expect(page.get_by_role("button", name="Keep")).to_have_count(0)
    assert spare not in names(server.home)
    assert (names(server.home)[own], names(server.home)[other]) == ("<b>Trial</b> 7", "Other")

    row_of(page, other).get_by_role("link", name="Open").click()
    expect(page.locator("#study")).to_contain_text("Other")
    page.get_by_role("button", name="Manage").click()
    for _ in ("ask", "confirm"):
        row_of(page, other).get_by_role("button", name="Delete").click()
    expect(page.locator("#study")).to_contain_text("Trial")


def test_a_question_stays_with_its_study_and_a_deletion_can_be_undone(open_study, server):
    store = Store(server.home)
    third, second, first = (store.add(small_record(name)) for name in ("C", "<i>B</i>", "A"))
    dashboard = open_study(small_study(), dims=2, groups=[Group("mine", ["S01", "S02"])])
    page, own = dashboard.page, dashboard.study()
    page.get_by_role("button", name="Manage").click()
    release = hold(page, "**/studies/delete", lambda ask: first in ask.post_data, handled=False)
    for study in (first, first, second):
        row_of(page, study).get_by_role("button", name="Delete").click()
    question = page.locator(".study-question:visible")
    confirm = question.get_by_role("button", name="Delete").bounding_box()
    release.arrived()
    release()
    expect(row_of(page, first)).to_have_count(0)
    expect(question).to_contain_text("Delete “<i>B</i>”?")
    assert question.get_by_role("button", name="Delete").bounding_box() == confirm
    page.mouse.click(confirm["x"] + 9, confirm["y"] + 9)
    expect(row_of(page, second)).to_have_count(0)
    assert {first, second, third} & set(names(server.home)) == {third}

    offers = page.locator("#undo-offers .message")
    offers.filter(has_text="“<i>B</i>” was deleted").get_by_role("button", name="Undo").click()
    expect(row_of(page, second)).to_have_count(1)
    assert {first, second} & set(names(server.home)) == {second}

    for _ in ("ask", "confirm"):
        row_of(page, own).get_by_role("button", name="Delete").click()
    page.wait_for_url(lambda url: own not in url, wait_until="commit")
    offers.filter(has_text="Test study").get_by_role("button", name="Undo").click()
    page.wait_for_url(f"**/?study={own}*")
    expect(page.locator("#selection-group-rows")).to_contain_text("mine")


@pytest.mark.slow
def test_a_name_is_saved_by_the_same_click_that_opens_its_study(browser, tmp_path):
    other, own = (Store(tmp_path).add(small_record(name)) for name in ("Other", "Own"))
    with running.server(tmp_path) as server:
        dashboard = Dashboard(browser, server).open(study=own, dims=2)
        page = dashboard.page
        page.get_by_role("button", name="Manage").click()
        retype(row_of(page, other).get_by_role("textbox"), "Renamed")
        point_at(row_of(page, other).get_by_role("link", name="Open"))
        page.mouse.down()
        expect(page.locator("#studies-status")).to_contain_text("Saved as")
        page.mouse.up()
        expect(page.locator("#study")).to_have_text("Renamed")
        dashboard.close()


def test_a_damaged_study_says_so_and_can_be_deleted(open_study, server):
    dashboard, store = open_study(small_study(), dims=2), Store(server.home)
    broken = store.add(small_record("Broken"))
    os.truncate(server.home / "studies" / store.entries()[0].folder / "values.npy", 0)
    page = dashboard.page
    page.goto(server.url(study=broken))
    expect(page.locator("#unopenable")).to_contain_text("“Broken” are damaged")
    page.get_by_role("button", name="Manage").click()
    for _ in ("ask", "confirm"):
        row_of(page, broken).get_by_role("button", name="Delete").click()
    expect(page.locator("#study")).to_contain_text("Test study")


@pytest.mark.parametrize("study", ["123456789012", "1234567890e1"])
def test_a_study_whose_id_reads_as_a_number_is_the_one_that_opens(open_study, server, study):
    Store(server.home).add(replace(small_record(f"Numbered {study}"), id=study))
    dashboard = open_study(small_study(), dims=2)
    page = dashboard.page
    dashboard.switch_to(f"Numbered {study}")
    page.wait_for_url(f"**/?study={study}&*dims=*")
    expect(page.locator("#saved")).to_have_text("Saved")
    address = page.url
    use_another_study(server)
    page.goto(address)
    expect(page.locator("#study")).to_contain_text(f"Numbered {study}")
    expect(page.locator("#saved")).to_have_text("Saved")
    assert Store(server.home).entries()[0].id == study


def test_an_address_of_a_study_that_is_gone_opens_no_other(open_study, server):
    page = open_study(small_study(), dims=2).page
    page.goto(server.url(study="0123456789ab"))
    expect(page.locator("#unopenable")).to_contain_text("has been deleted")
    page.get_by_role("button", name="Manage").click()
    page.get_by_role("link", name="Open").first.click()
    expect(page.locator("#study")).to_contain_text("Test study")


def test_a_setting_too_long_for_the_address_comes_back_with_its_study(open_study, server):
    dashboard, long = open_study(small_study(), dims=2, method="lem"), "é, " * 30_000
    page, own = dashboard.page, dashboard.study()
    page.evaluate("pasted => eigenscope.view.update({pasted})", long)
    expect(page.locator("#saved")).to_have_text("Saved")
    use_another_study(server)
    page.reload()
    expect(page.locator("#plot-title")).to_contain_text("Laplacian")
    assert (dashboard.study(), page.evaluate("eigenscope.view.all().pasted")) == (own, long)


def test_a_refresh_keeps_a_change_that_the_address_does_not_show_yet(open_study, server):
    dashboard = open_study(small_study(), dims=2, method="lem")
    page = dashboard.page
    expect(page.locator("#saved")).to_have_text("Saved")
    page.evaluate("() => { history.replaceState = () => {} }")
    dashboard.repainting(lambda: page.click("[data-method=isomap]"))
    old_address = page.url
    assert "method=lem" in old_address
    page.reload()
    dashboard.painted()
    assert "Isomap" in page.text_content("#plot-title")

    page.goto(old_address)
    dashboard.painted()
    assert "Laplacian" in page.text_content("#plot-title")


def test_two_windows_on_one_study_do_not_disturb_each_other(open_study):
    first = open_study(small_study(), dims=2, method="lem")
    second = open_study(small_study(), dims=2).open(study=first.study(), dims=2, method="isomap")
    before = first.positions()
    second.lasso_around([0, 1, 6, 7])
    second.repainting(lambda: second.choose("label", "batch"))
    first.page.reload()
    first.painted()
    assert first.positions() == before and first.selected() == set()
    expect(first.page.locator("#label")).to_contain_text("class")
    expect(second.page.locator("#plot-title")).to_contain_text("Isomap")


def test_a_slow_answer_never_overwrites_a_newer_one(open_study):
    page = open_study(small_study(), dims=2).page
    release = hold(page, "**/explore/plot", lambda ask: '"mmp"' in ask.post_data, handled=False)
    page.locator("#method").get_by_text("MMP").click()
    release.arrived()
    page.click("[data-method=lem]")
    expect(page.locator("#plot-title")).to_contain_text("Laplacian")
    release()
    page.wait_for_timeout(1000)
    expect(page.locator("#plot-title")).to_contain_text("Laplacian")


def test_the_page_may_not_call_another_address(open_study, server):
    dashboard = open_study(small_study(), dims=2)
    ask = "url => fetch(url, {mode: 'no-cors'}).then(() => 'sent', () => 'blocked')"
    own = f"127.0.0.1:{urlsplit(server.address).port}/assets/icon.svg"
    assert dashboard.page.evaluate(ask, f"http://{own}") == "sent"
    assert dashboard.page.evaluate(ask, f"http://{own.replace('127.0.0.1', 'localhost')}") != "sent"
    assert any("Content Security Policy" in fault for fault in dashboard.faults)
    dashboard.faults.clear()


@pytest.mark.slow
def test_an_open_page_and_a_bookmark_work_again_after_a_kill(browser, tmp_path):
    study = Store(tmp_path).add(small_record())
    with running.server(tmp_path) as first:
        dashboard = Dashboard(browser, first).open(study=study, dims=2)
        page = dashboard.page
        dashboard.repainting(lambda: page.click("[data-method=lle]"))
        expect(page.locator("#saved")).to_have_text("Saved")
        first.process.kill()
    bookmark = page.url
    assert "token" not in parse_qs(urlsplit(bookmark).query)
    assert json.loads(Store(tmp_path).entries()[0].view)["method"] == "lle"
    with running.server(tmp_path, "--port", urlsplit(bookmark).port):
        dashboard.repainting(lambda: page.click("[data-method=lem]"))
        page.goto(bookmark)
        expect(page.locator("#plot-title")).to_contain_text("Locally linear")
        dashboard.context.clear_cookies()
        assert page.goto(bookmark).status == 403
    dashboard.close()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl for a certificate")
def test_behind_a_tls_proxy_under_a_path(browser, tmp_path):
    Store(tmp_path / "home").add(small_record())
    with (
        tls_proxy(tmp_path, "/scope/") as proxy,
        running.server(tmp_path / "home", "--public-url", proxy.url) as server,
        browser.new_context(ignore_https_errors=True) as context,
    ):
        proxy.forward_to(server)
        page, failed = context.new_page(), []
        page.on("response", lambda answer: answer.status >= 400 and failed.append(answer.url))
        page.goto(server.url(dims=2))
        expect(page.locator("#plot-title")).to_contain_text("Principal")
        expect(page.locator("#saved")).to_have_text("Saved")
        assert page.url.startswith(f"{proxy.url}?") and "token" not in page.url
        assert [(cookie["secure"], cookie["path"]) for cookie in context.cookies()] == [
            (True, "/scope/")
        ]
        assert failed == []
