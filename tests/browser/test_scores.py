"""From a selection at the end of a gradient to a kept score and its genes."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.groups.test_gradient_score import N, arc_study

pytestmark = pytest.mark.usefixtures("no_background_jobs")


def test_a_gradient_is_saved_shown_found_again_and_undone(open_study):
    study, position = arc_study()
    dashboard = open_study(study, dims=2)
    page = dashboard.page
    expect(page.locator("#score")).to_be_hidden()
    dashboard.lasso_around(np.flatnonzero(position > 0.75))
    page.click("#score-save")
    expect(page.locator("#colour")).to_contain_text("Gradient score")
    expect(page.locator("#score-lists > div").first).to_contain_text("Genes that riseUP")
    expect(page.locator("#score-lists > div").last).to_contain_text("Genes that fallDOWN")
    expect(page.locator("#score-trend .scatterlayer .point")).to_have_count(2 * N)
    assert (
        dashboard.stored().study.obs["Gradient score"].corr(pd.Series(position, study.obs_names))
        > 0.98
    )

    with page.expect_download() as saved:
        page.click("#score-genes-csv")
    assert set(pd.read_csv(saved.value.path())["name"][:2]) == {"UP", "DOWN"}

    page.locator("#score").get_by_role("button", name="Close").click()
    expect(page.locator("#score")).to_be_hidden()
    page.locator("#score-rows").get_by_role("button", name="Gradient score").click()
    expect(page.locator("#score-lists")).to_be_visible()
    expect(page.locator("#score-offer")).to_have_text(
        "Saved in the sample sheet as “Gradient score”."
    )
    page.click("#undo")
    expect(page.locator("#score")).to_be_hidden()
    expect(page.locator("#score-list")).to_be_hidden()
    assert dashboard.stored().derived == {}
