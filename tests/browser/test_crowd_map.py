"""The lasso on a map of more samples than Plotly is given as points."""

import re

import pytest
from anndata import AnnData
from playwright.sync_api import expect

import core
from benchmarks.synthetic import cell_counts
from dashboard.figures.class_map import CROWD

pytestmark = pytest.mark.usefixtures("no_background_jobs")


def test_the_lasso_catches_the_painted_samples_too(open_study):
    study = AnnData(cell_counts(CROWD + 200, 3000)[0][:, :150])
    dashboard = open_study(study, tab="subtypes")
    plot = dashboard.page.locator("#subtypes-plot .js-plotly-plot")
    dashboard.page.wait_for_selector("#subtypes-grid .ag-row", state="attached")
    assert plot.locator(".scatterlayer .point").count() < CROWD * 0.6
    plot.scroll_into_view_if_needed()
    x, y, width, height = plot.locator(".nsewdrag").bounding_box().values()
    low, high = plot.evaluate("plot => plot._fullLayout.xaxis.range")
    path = [(0.6, 0.5), (0.6, -0.03), (-0.03, -0.03), (-0.03, 1.03), (0.6, 1.03), (0.6, 0.52)]
    dashboard.drag([(x + width * a, y + height * b) for a, b in path])
    expect(said := dashboard.page.locator("#subtypes-moving b")).to_contain_text("selected")
    caught = int(re.sub(r"\D", "", said.inner_text()))
    shares = (core.Analysis(study).embedding("pca").coords[:, 0] - low) / (high - low)
    assert CROWD * 0.6 < (shares < 0.595).sum() <= caught <= (shares < 0.605).sum() < len(shares)
