"""The 3D view through hiding, panning, zooming and saving."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.studies import blobs
from tests.browser.test_saving import saved, words

pytestmark = pytest.mark.usefixtures("no_background_jobs")

FILLS_ITS_PLACE = """() => {
  const plot = eigenscope.byId("plot-3d");
  return plot.layout.width === plot.clientWidth && plot.layout.height === plot.clientHeight;
}"""


def test_a_panned_view_with_every_class_hidden_returns_and_is_saved_whole(open_study):
    dashboard = open_study(blobs())
    page, home = dashboard.page, dashboard.positions()
    plot, legend = (page.locator(name).bounding_box() for name in ("#plot-3d", "#legend"))
    assert plot["x"] + plot["width"] <= legend["x"] + 0.5

    page.mouse.move(*home[0])
    page.mouse.down(button="right")
    page.mouse.move(home[0][0] + 70, home[0][1] + 20, steps=4)
    page.mouse.up(button="right")
    dashboard.still()
    panned = dashboard.positions()
    assert panned[0] != pytest.approx(home[0], abs=20)
    for name in "ABCA":
        page.locator(f"#legend .mark[title$=' {name}']").click()
    page.wait_for_function("eigenscope.plot.points().x.length === 20")
    page.get_by_role("button", name="Hide A").click()
    expect(page.locator("#legend .hidden-class")).to_have_count(3)
    expect(page.locator("#saved")).to_have_text("Saved")
    page.goto(page.url)
    dashboard.painted()
    page.locator("#legend").get_by_text("A", exact=True).click()
    dashboard.still()
    assert len(dashboard.positions()) == 20
    assert dashboard.positions()[0] == pytest.approx(panned[0], abs=2)

    def places(svg):
        return [point.get("transform") for point in svg.iterfind(".//{*}path[@class='point']")]

    whole = saved(page, "eigenplot")
    dashboard.move_camera((0, 0), -600)
    assert not np.allclose(dashboard.positions()[0], panned[0], atol=5)
    zoomed = saved(page, "eigenplot")
    assert len(places(whole)) == 20 and places(zoomed) == places(whole)
    assert "Test study · 20 of 60 samples · 40 genes · Euclidean distance" in words(zoomed)
    assert sum(word.startswith("PC") for word in words(zoomed)) == 3


def test_a_wide_legend_or_a_narrow_window_cuts_no_axis_title(open_study):
    dashboard = open_study(blobs(classes=[f"CD4+/CD45RA+/CD25- naive T cell {i}" for i in "123"]))
    page = dashboard.page
    for width, height in [(1366, 768), (1024, 640), (1024, 900)]:
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_function(FILLS_ITS_PLACE)
        dashboard.still()
        picture = Image.open(io.BytesIO(page.locator("#plot-3d").screenshot())).convert("L")
        # Below the heading, and without the panels' borders.
        ink = np.asarray(picture)[60:-1, 1:-1] < 245
        columns, rows = (np.flatnonzero(ink.any(axis=axis)) for axis in (0, 1))
        assert columns[0] > 0 and columns[-1] < ink.shape[1] - 1 and rows[-1] < len(ink) - 1
        assert np.ptp(columns) > 0.7 * ink.shape[1], "the box is no smaller than it need be"
