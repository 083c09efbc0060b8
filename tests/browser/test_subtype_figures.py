"""Choosing among the subtypes' figures, and their columns."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.planted_study import planted_study


def test_each_figure_shows_with_its_own_control_and_the_choice_is_kept(open_study):
    study = planted_study()
    study.obs["os_days"], study.obs["dead"] = np.arange(study.n_obs) + 1.5, 1
    study.obs.loc[study.obs_names[::4], "dead"] = 0
    dashboard = open_study(study, label="lineage", tab="subtypes")
    page, exhibit = dashboard.page, dashboard.page.locator("#subtypes-exhibit")
    legend = page.locator("#subtypes-heatmap .legend")
    expect(legend).to_contain_text("myeloid")
    expect(page.locator("#subtypes-against")).to_be_hidden()
    dashboard.choose("subtypes-tracks", "os_days")
    page.keyboard.press("Escape")
    expect(legend).to_contain_text("os_days")

    for title, drawn in (("Dot plot", ".point"), ("Consensus", ".hm"), ("Survival", ".js-line")):
        dashboard.press("subtypes-figure", title)
        figure = page.locator(f"[id^=subtypes-{title.lower().replace(' ', '-')}]")
        expect(figure.locator(drawn).first).to_be_attached()
        expect(page.locator("#subtypes-tracks")).to_be_hidden()
    dashboard.press("subtypes-figure", "Against a column")
    dashboard.choose("subtypes-against", "batch")
    expect(exhibit).to_contain_text("The subtypes do not match “batch”")
    page.wait_for_url("**subtypes-against=batch**")
    page.reload()
    expect(exhibit).to_contain_text("Subtypes against “batch”")
    with page.expect_download() as saved:
        page.click("#subtypes-numbers-csv")
    assert pd.read_csv(saved.value.path(), index_col=0).to_numpy().sum() == study.n_obs
