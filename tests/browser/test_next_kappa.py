"""The plots that the user is likely to want next are asked for before the user does."""

from functools import partial

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.usefixtures("no_background_jobs")


def test_the_next_kappa_and_method_need_no_server_and_a_further_one_does(open_study):
    dashboard = open_study(method="lle", kappa=8, dims=2)
    page, title = dashboard.page, dashboard.page.locator("#plot-title")
    step = partial(page.locator("#kappa [role=slider]").press, "ArrowRight")

    def until_prepared(action, method, kappa):
        def is_last(response):
            view = response.url.endswith("explore/plot") and response.request.post_data_json["view"]
            return view and (view["method"], view["kappa"]) == (method, kappa)

        with page.expect_response(is_last):
            dashboard.repainting(action)

    def refuse_the_plot(route):
        ahead = route.request.post_data_json["page"].endswith("ahead")
        route.continue_() if ahead else route.fulfill(json={"error": "Not prepared."})

    until_prepared(step, "lem", 9)
    page.route("**/explore/plot", refuse_the_plot)
    until_prepared(step, "lem", 10)
    expect(title).to_contain_text("κ = 10")
    dashboard.repainting(partial(dashboard.press, "method", "Isomap"))
    prepared = dashboard.positions()
    expect(title).to_have_text("Isomap, κ = 10")
    dashboard.press("method", "MMP")
    expect(page.locator("#plot-message")).to_have_text("Not prepared.")
    page.unroute("**/explore/plot")
    dashboard.repainting(partial(dashboard.press, "method", "Isomap"))
    assert len(prepared) == 83 and dashboard.positions() == prepared
