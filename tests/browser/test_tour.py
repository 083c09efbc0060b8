"""The first screen of a new workspace, and its tour."""

from playwright.sync_api import expect

import core
from core.examples import DISCOVERY, HELD_OUT
from dashboard.storage.store import Store
from tests import running
from tests.browser.driver import Dashboard


def test_from_the_first_screen_to_a_confirmation_by_keyboard(browser, tmp_path):
    with running.server(tmp_path) as server:
        dashboard = Dashboard(browser, server).open()
        page = dashboard.page
        current = page.locator("#tour [aria-current]")
        expect(current).to_contain_text("Find subtypes")
        for found in ("CD3D high", "16 T-cell", "T cell selection", "“ALL1/AF4” for 6 of these 6"):
            expect(page.locator("#subtypes-tree")).to_contain_text(found)

        current.press("Tab")
        page.keyboard.press("Enter")
        expect(current).to_contain_text("Predict from six labels")
        expect(page.locator("#predict-answer")).to_contain_text("58 unlabelled samples")

        page.keyboard.press("Tab")
        with page.expect_event("load"):
            page.keyboard.press("Enter")
        expect(current).to_contain_text("Confirm in held-out samples")
        expect(page.locator("#other-result h2").first).to_contain_text("high” replicate; ")
        expect(page.locator(".other-evidence")).to_contain_text("4 samples are too few to show")
        assert dashboard.study() == f"example-{HELD_OUT}"
        classifiers = Store(server.home).classifiers
        (kept,) = classifiers.listed().values()
        alone = core.Analysis(core.load_example(DISCOVERY), label=None)
        assert classifiers.model(kept).genes == alone.freeze(alone.subtypes()).genes

        page.press("#tour-close", "Enter")
        expect(page.locator("#tour-open")).to_be_focused()
        dashboard.open(study=f"example-{DISCOVERY}")
        expect(page.locator("#tour")).to_be_hidden()
        page.click("#tour-open")
        page.get_by_role("button", name="Use your own data").click()
        expect(page.locator("#data-tab")).to_be_visible()
        dashboard.close()
        assert dashboard.faults == [] and server.log.read_text() == ""
