import pytest
from playwright.sync_api import expect

from core.analysis.record import Group
from tests.browser.studies import blobs

pytestmark = pytest.mark.usefixtures("no_background_jobs")


def test_a_hidden_class_costs_a_group_nothing_and_re_embedding_takes_the_name(open_study):
    samples = [f"S{i}" for i in range(9)]
    dashboard = open_study(blobs(), dims=2, groups=[Group("mixed", samples)])
    page = dashboard.page
    page.get_by_label("Hide A").click()
    page.get_by_role("button", name="mixed", exact=True).click()
    expect(page.locator("#selection-verdict h2")).to_have_text("mixed: 9 samples")
    page.get_by_label("Hide A").click()
    expect(page.locator("#selection-count")).to_have_text("6 selected")
    page.locator("#legend").get_by_text("B", exact=True).click()
    dashboard.edit_group("mixed", "Set to selection")
    expect(page.locator("#selection-deleted")).to_contain_text("23 samples, including 3 not shown")

    page.locator("#selection-name").press_sequentially("All of B")
    dashboard.repainting(lambda: page.click("#selection-embed"))
    expect(page.locator("#plot-subtitle")).to_contain_text("20 samples")
    assert [group.name for group in dashboard.stored().groups] == ["mixed", "All of B"]
