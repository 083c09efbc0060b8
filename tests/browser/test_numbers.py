"""The number beside a slider is the value in use, and a pasted list gets its own accuracy."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_genes import expect_rows, expected_top, make_study

pytestmark = pytest.mark.usefixtures("no_background_jobs")


def typed(page, slider, keys, then=None):
    box = page.locator(f"#{slider} input[type=number]")
    box.click()
    box.press("ControlOrMeta+a")
    box.press("Delete")
    box.press_sequentially(keys, delay=20)
    if then:
        box.press(then)


def expect_in_use(page, slider, value):
    expect(page.locator(f"#{slider} input[type=number]")).to_have_value(str(value))
    page.wait_for_function("([id, v]) => eigenscope.view.all()[id] === v", arg=[slider, value])


def test_the_number_shown_is_the_value_used(open_study):
    study = make_study(n=60, per_class=6, shift=1.2)
    dashboard = open_study(study, method="isomap", dims=2, **{"genes-method": "semimm"})
    page = dashboard.page
    for keys, then, value in [
        ("80", None, 50),
        ("15", None, 15),
        ("", "Tab", 15),
        ("1", "Enter", 2),
        ("7.6", "Tab", 8),
        ("-3", "Tab", 2),
        ("80", "Tab", 50),
    ]:
        typed(page, "kappa", keys, then)
        expect_in_use(page, "kappa", value)
    dashboard.tab("Genes")
    for slider, keys, value in [("lam", "0.234", 0.23), ("lam", "0.07", 0.07), ("k", "99", 30)]:
        typed(page, f"genes-{slider}", keys, "Tab")
        expect_in_use(page, f"genes-{slider}", value)
    expect_rows(page, expected_top(study, "semimm", lam=0.07, k=30))


def test_sliders_end_where_the_samples_do(open_study):
    dashboard = open_study(make_study(n=24), kappa=80, dims=2, **{"genes-k": 28})
    page = dashboard.page
    expect_in_use(page, "kappa", 23)
    dashboard.tab("Compare")
    expect(page.locator("#compare-neighbours")).to_have_text("23")
    page.evaluate("eigenscope.set('subset', {data: ['class', 'class 0']})")
    expect(page.locator("#compare-neighbours")).to_have_text("11")
    dashboard.tab("Genes")
    expect_in_use(page, "genes-k", 11)
    dashboard.tab("Explore")
    expect_in_use(page, "kappa", 11)


def test_a_pasted_list_is_scored_unless_the_labels_chose_it(open_study):
    study = make_study(shift=0, seed=1)
    dashboard = open_study(study, tab="genes")
    page, sentence = dashboard.page, dashboard.page.locator("#genes-enough")
    page.click("#genes-paste summary")
    page.locator("#genes-pasted").press_sequentially("probe3 probe4 probe5")
    expect(sentence).to_contain_text("With your 3 pasted genes")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text("\n".join(expected_top(study, "auto", count=20)))
    expect(sentence).to_contain_text("These labels seem to have chosen your list")
    expect(sentence).to_contain_text("not reliably better than guessing")
    page.click("#genes-embed-list")
    expect(page.locator("#banner")).to_contain_text("chosen afresh on half of the labels")
    dashboard.tab("Compare")
    expect(page.locator("#compare-advice h2")).to_have_text("Nothing to recommend")
