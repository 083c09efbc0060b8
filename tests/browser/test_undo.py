"""Undo goes back step by step, and overwrites nothing that came later."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from core.analysis.record import Group
from dashboard.storage.store import Store
from tests.browser.driver import retype
from tests.browser.studies import blobs

pytestmark = pytest.mark.usefixtures("no_background_jobs")

FIRST, SECOND = ["S0", "S1", "S2"], ["S3", "S4"]
CLASS_B = [f"S{number}" for number in range(1, 60, 3)]


@pytest.fixture
def grouped(open_study):
    return open_study(blobs(), dims=2, groups=[Group("first", FIRST), Group("second", SECOND)])


def members(dashboard):
    return {group.name: group.samples for group in dashboard.stored().groups}


def undo_group(dashboard, sentence):
    offer = dashboard.page.locator("#selection-deleted")
    expect(offer).to_contain_text(sentence)
    offer.get_by_role("button", name="Undo").click()


def set_column(page, column, text):
    retype(page.locator("#data-column"), column)
    retype(page.locator("#data-value"), text)
    page.click("#data-fill")


def test_sheet_edits_are_undone_one_by_one_and_a_new_column_goes(open_study):
    dashboard = open_study(blobs(12), tab="data")
    page = dashboard.page
    for column, text in [("class", "oops"), ("class", "again"), ("typo", "x")]:
        set_column(page, column, text)
    page.locator("#data-grid .ag-header-cell", has_text="typo").click()
    for expected in (["again"] * 12, ["oops"] * 12, list("ABC") * 4):
        page.click("#data-undo")
        assert dashboard.stored().study.obs.to_dict("list") == {"class": expected}
    expect(page.locator("#data-undo")).to_be_disabled()
    expect(page.locator("#data-grid")).not_to_contain_text("typo")


def test_the_header_undoes_files_and_edits_of_any_tab(open_study, tmp_path):
    dashboard = open_study(blobs(12), tab="data", label="")
    page, undo, before = dashboard.page, dashboard.page.locator("#undo"), dashboard.stored()
    expect(undo).to_be_hidden()
    rows = "".join(f"S{n},{'xy'[n % 2]}\n" for n in range(12))
    (tmp_path / "later.csv").write_text(f"id,diagnosis\n{rows}")
    dashboard.upload("data-annotate", tmp_path / "later.csv")
    expect(page.locator("#label")).to_have_text("diagnosis")
    dashboard.choose("preparation-standardise", "Unit variance")
    expect(undo).to_have_attribute("title", "Undo the change to “Scaling”")

    dashboard.tab("Genes")
    dashboard.press("genes-side", "Edit labels")
    page.locator('#genes-samples .ag-row[row-index="0"] [col-id=sample]').click()
    page.click("#genes-unlabel")
    expect(page.locator("#label")).to_have_text("diagnosis (edited)")
    undo.click()
    expect(page.locator("#toast-box")).to_have_text("Undid unlabelling 1 sample.")
    expect(page.locator("#label")).to_have_text("diagnosis")

    dashboard.tab("Data")
    undo.click()
    expect(page.locator("#preparation-standardise")).to_have_text("None")
    undo.click()
    expect(page.locator("#label")).to_have_text("No labels")
    expect(page.locator("#data-undo")).to_be_disabled()
    expect(undo).to_be_hidden()
    after = dashboard.stored()
    assert after.recipe == before.recipe and after.study.obs.equals(before.study.obs)


def test_two_deleted_groups_both_come_back(grouped):
    for name in ("first", "second"):
        grouped.edit_group(name, "Delete")
        expect(grouped.page.get_by_role("button", name=f"Edit {name}")).to_have_count(0)
    for name in ("second", "first"):
        undo_group(grouped, f"Deleted “{name}”")
    assert members(grouped) == {"first": FIRST, "second": SECOND}
    expect(grouped.page.locator("#selection-deleted")).to_be_empty()


@pytest.mark.parametrize(
    "since, expected",
    [
        ({}, {"first": FIRST}),
        ({"samples": ["S9"]}, {"first": ["S9"], "first earlier 1": FIRST}),
        ({"name": "renamed"}, {"renamed": CLASS_B, "first": FIRST}),
    ],
)
def test_undoing_a_replacement_keeps_what_was_done_since(grouped, since, expected):
    grouped.page.click("#legend >> text=B")
    grouped.edit_group("first", "Set to selection")
    assert members(grouped)["first"] == CLASS_B
    Store(grouped.server.home).edit(
        grouped.study(), lambda now: {"groups": [replace(now.groups[0], **since)]}
    )
    undo_group(grouped, "now has 20 samples")
    assert members(grouped) == expected
