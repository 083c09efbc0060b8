from playwright.sync_api import expect

from tests.browser.studies import blobs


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
