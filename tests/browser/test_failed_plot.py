from functools import partial

import pytest
from playwright.sync_api import expect

from tests.browser.delays import CALLBACKS
from tests.browser.studies import blobs


@pytest.mark.usefixtures("no_background_jobs")
def test_a_failed_plot_leaves_nothing_of_the_last_one(open_study):
    dashboard = open_study(blobs(24), method="lda", dims=2)
    page = dashboard.page
    score = page.locator("[data-method=lda] .score")
    expect(score).to_contain_text("%")

    dashboard.choose("label", "No labels")
    expect(page.locator("#plot-message")).to_contain_text("label")
    expect(score).to_have_text("unavailable")
    expect(page.locator("#plot-title")).to_be_empty()
    expect(page.locator("#legend > *")).to_have_count(0)
    expect(page.locator("[data-method=pca] .score")).not_to_be_empty()

    dashboard.repainting(lambda: dashboard.choose("label", "class"))
    expect(score).to_contain_text("%")
    expect(page.locator("#legend > *")).to_have_count(3)


def test_a_failed_callback_leaves_nothing_of_its_last_answer(open_study):
    dashboard = open_study(blobs(), method="isomap", dims=2)
    page = dashboard.page
    results = ["#selection-headline", "#selection-top-markers table", "#kappa-curve-plot .trace"]

    def refuse(route):
        route.continue_(post_data=route.request.post_data.replace(study, "gone"))

    study = dashboard.study()
    failures = [(refuse, "Correlation", "LLE"), (lambda route: route.abort(), "Euclidean", "LEM")]
    for failure, distance, method in failures:
        page.locator("#legend .name").first.click()
        for result in results:
            expect(page.locator(result).first).to_be_attached()
        page.route(CALLBACKS, failure)
        dashboard.repainting(partial(dashboard.press, "metric", distance))
        for result in results:
            expect(page.locator(result)).to_have_count(0)
        page.click("#toast-box.error")
        page.unroute(CALLBACKS)
        dashboard.repainting(partial(dashboard.press, "method", method))
        page.get_by_role("button", name="Clear", exact=True).click()
    # The browser and Dash log each lost request, but our own scripts must not fail.
    assert not any("/assets-" in fault for fault in dashboard.faults)
    dashboard.faults.clear()
