import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.test_selection_panel import HIDDEN, planted

pytestmark = pytest.mark.usefixtures("no_background_jobs")


def clinical():
    """The hidden subtype dies early. The sheet is written as the GDC writes it."""
    study = planted()
    days, dead = (30 * study.obs["survival_months"]).round(), study.obs["dead"] == 1
    status = np.where(dead, "Dead", "Alive").astype(object)
    status[-4:] = "Not Reported", "Not Reported", "Withdrawn", None
    study.obs = study.obs[["class", "relapse"]].assign(
        vital_status=pd.Categorical(status),
        days_to_death=days.where(dead),
        days_to_last_follow_up=days.mask(dead),
        rfs_days=days // 2 + 1,
    )
    return study


def test_a_group_drawn_on_a_picture_of_the_outcome_gets_no_survival_test(open_study):
    dashboard = open_study(planted(), dims=2, label="relapse", method="mmp")
    page = dashboard.page
    places = dashboard.positions()
    dashboard.lasso_around(sorted(places, key=places.get)[:20])
    page.click("#selection-open-survival")
    expect(page.locator("#survival-page")).to_contain_text("was shaped by “relapse”")
    page.click("#label")
    page.locator(".dash-dropdown-content").wait_for()
    page.keyboard.press("Escape")
    expect(page.locator(".dash-dropdown-content")).to_be_hidden()
    expect(page.locator("#survival-page")).to_be_visible()
    # Nor does one that is pieced together from the outcome's own classes.
    page.keyboard.press("Escape")
    dashboard.repainting(lambda: dashboard.press("method", "PCA"))
    page.locator("#legend .name").first.click()
    page.locator("[data-action=invertSelection]").click()
    page.click("#selection-open-survival")
    expect(page.locator("#survival-page")).to_contain_text("was shaped by “relapse”")


def test_an_unclear_value_is_asked_and_the_answers_are_kept_and_undone(open_study):
    dashboard = open_study(clinical(), dims=2)
    page = dashboard.page
    dashboard.lasso_around(HIDDEN)
    page.click("#selection-open-survival")
    curves = page.locator("#survival-page")

    def row(value):
        return page.locator("#survival-reading").get_by_role("group", name=value, exact=True)

    def expect_meaning(value, meaning):
        expect(row(value).locator("[aria-pressed=true]")).to_have_text(meaning)

    expect(curves).to_contain_text("what is meant by “Withdrawn”")
    expect_meaning("Not Reported", "Unknown")
    row("Withdrawn").get_by_text("Censored").click()
    expect(curves).to_contain_text("Survival is shorter in the selection")
    expect(page.locator("#survival-last_seen")).to_contain_text("days_to_last_follow_up")

    dashboard.choose("survival-event", "relapse")
    expect(page.locator("#survival-time")).to_contain_text("rfs_days")
    expect_meaning("1", "Event")
    page.click("#undo")
    expect(page.locator("#survival-event")).to_contain_text("vital_status")
    expect(page.locator("#survival-time")).to_contain_text("days_to_death")

    page.reload()
    page.click("#selection-open-survival")
    expect_meaning("Withdrawn", "Censored")
    expect(curves).to_contain_text("Survival is shorter in the selection")
