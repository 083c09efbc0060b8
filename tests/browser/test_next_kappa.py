"""The embeddings at the neighbouring values of κ are asked for before the user does."""

import pytest

pytestmark = pytest.mark.usefixtures("no_background_jobs")


def test_the_next_kappas_are_prepared_once_the_page_is_idle(open_study):
    dashboard = open_study(method="lle", kappa=8, dims=2)

    def is_next(response):
        if not response.url.endswith("explore/thumbnail"):
            return False
        view = response.request.post_data_json["view"]
        return (view["method"], view["kappa"]) == ("lle", 10)

    page = dashboard.page
    with page.expect_response(is_next) as above:
        page.locator("#kappa [role=slider]").press("ArrowRight")
    assert "x" in above.value.json()
    assert page.evaluate("eigenscope.plot.answer().title").endswith("κ = 9")
