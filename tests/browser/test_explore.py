import io
import re

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.studies import blobs

pytestmark = pytest.mark.usefixtures("no_background_jobs")

COORDS = """() => {
  const {x, y, z, samples} = eigenscope.plot.points();
  return Array.from(samples, (sample, i) => [sample, x[i], y[i], z[i]]).sort((a, b) => a[0] - b[0]);
}"""
TRACES = "eigenscope.plot.answer().figure.data.map(trace => trace.name)"


def coords(dashboard):
    return np.array(dashboard.page.evaluate(COORDS))[:, 1:]


def eye(dashboard):
    return list(dashboard.page.evaluate("eigenscope.plot.scene().getCamera().eye").values())


def test_camera_holds_and_the_address_restores_the_view(open_study):
    dashboard = open_study()
    page, home = dashboard.page, eye(dashboard)
    dashboard.move_camera((150, 30), -100)
    turned = eye(dashboard)
    assert turned != pytest.approx(home, abs=0.1)

    dashboard.repainting(lambda: dashboard.press("method", "Isomap"))
    dashboard.repainting(lambda: page.locator("#kappa [role=slider]").press("ArrowRight"))
    dashboard.repainting(lambda: dashboard.choose("colour", "Nothing"))
    dashboard.repainting(lambda: dashboard.press("dims", "2D"))
    dashboard.repainting(lambda: dashboard.press("dims", "3D"))
    dashboard.repainting(lambda: dashboard.choose("axis-z", "4"))
    assert eye(dashboard) == pytest.approx(turned, abs=1e-3)

    expect(page.locator("#saved")).to_have_text("Saved")
    shown, address = coords(dashboard), page.url
    for url in (address, address.partition("&")[0]):
        page.goto(url)
        dashboard.painted()
        expect(page.locator("#plot-title")).to_have_text("Isomap, κ = 11")
        assert eye(dashboard) == pytest.approx(turned, abs=0.02)
        np.testing.assert_array_equal(coords(dashboard), shown)


def test_a_view_from_straight_above_keeps_its_turn(open_study):
    def place():
        """From the middle of the samples, since the legend's width moves the whole plot."""
        positions = dashboard.positions()
        return positions[0] - np.mean(list(positions.values()), axis=0)

    dashboard = open_study(blobs())
    dashboard.move_camera((0, 400), 0)
    dashboard.move_camera((120, 40), 0)
    assert np.abs(eye(dashboard)[:2]).max() < 1e-3
    before = place()
    dashboard.repainting(lambda: dashboard.choose("colour", "Nothing"))
    dashboard.still()
    assert place() == pytest.approx(before, abs=2)
    expect(dashboard.page.locator("#saved")).to_have_text("Saved")
    dashboard.page.reload()
    dashboard.painted()
    dashboard.still()
    assert place() == pytest.approx(before, abs=2)


def test_zoom_and_hidden_classes_outlast_an_edit_and_a_reload(open_study):
    dashboard = open_study(blobs(), dims=2)
    page = dashboard.page
    page.get_by_role("button", name="Hide B").click()
    expect(page.get_by_role("button", name="Show B")).to_be_visible()
    whole = dashboard.positions()
    page.locator("#legend").get_by_text("A", exact=True).click()
    dashboard.move_camera((30, 10), 100)
    zoomed = dashboard.positions()
    assert len(zoomed) == 40 and zoomed[0] != pytest.approx(whole[0], abs=5)

    dashboard.repainting(lambda: page.click("#selection-save"))
    assert dashboard.positions()[0] == pytest.approx(zoomed[0], abs=0.5)
    expect(page.locator("#saved")).to_have_text("Saved")
    page.reload()
    dashboard.painted()
    assert dashboard.positions().keys() == zoomed.keys()
    assert dashboard.positions()[0] == pytest.approx(zoomed[0], abs=0.5)

    dashboard.repainting(lambda: dashboard.press("method", "MDS"))
    dashboard.repainting(lambda: dashboard.press("method", "PCA"))
    assert dashboard.positions()[0] == pytest.approx(whole[0], abs=0.5)


def test_a_garbled_address_falls_back_to_defaults(open_study):
    view = {
        "method": "[1]",
        "kappa": "many",
        "label": "7",
        "subset": "3",
        "camera": "x",
        "flip": "2",
        "zoom": '{"xaxis": 1}',
        "hidden": "7",
    }
    dashboard = open_study(blobs(), dims=2, **view)
    expect(dashboard.page.locator("#plot-title")).to_have_text("Principal component analysis")
    expect(dashboard.page.locator("#label")).to_have_text("class")


def test_axes_keep_their_direction_between_neighbouring_kappas(open_study):
    dashboard = open_study(method="lle", kappa=8)
    before, reversed_once = coords(dashboard), False
    for _ in range(10):
        dashboard.repainting(
            lambda: dashboard.page.locator("#kappa [role=slider]").press("ArrowRight")
        )
        now = coords(dashboard)
        assert all(np.corrcoef(a, b)[0, 1] > 0 for a, b in zip(before.T, now.T, strict=True))
        before = now
        flipped = dashboard.page.evaluate("eigenscope.plot.answer().flip")
        if not reversed_once and any(axis <= 3 for axis in flipped):
            reversed_once = True
            dashboard.page.locator("#legend .name").first.click()
            dashboard.repainting(lambda: dashboard.page.click("#selection-save"))
            np.testing.assert_array_equal(coords(dashboard), before)
    assert reversed_once, "left alone, no axis would have flipped, so nothing was tested"


def test_colour_by_gene_and_overlays(open_study):
    study = blobs()
    study.obs["site"] = np.repeat(["north", "south"], 30)
    dashboard = open_study(study, dims=2)
    page = dashboard.page
    dashboard.repainting(lambda: page.click("text=Class ellipses"))
    dashboard.repainting(lambda: page.click("text=Neighbour graph"))
    assert page.evaluate(TRACES) == [
        "Neighbour graph",
        "Ellipse",
        "A",
        "Ellipse",
        "B",
        "Ellipse",
        "C",
    ]

    page.click("#gene")
    page.locator(".dash-dropdown-search").press_sequentially("g12")
    dashboard.repainting(page.locator(".dash-dropdown-content").get_by_text("G12").click)
    colours = page.evaluate("[...eigenscope.plot.answer().figure.data.at(-1).marker.color]")
    np.testing.assert_allclose(colours, study.X[:, 12], rtol=1e-6)

    dashboard.choose("label", "site")
    expect(page.locator("#legend .name")).to_have_text(["north", "south"])


def test_names_stay_text_and_a_column_of_many_values_draws(open_study):
    markup = "<img src=x onerror=alert(1)><b>%{x}</b> $x$"
    study = blobs(n=300, classes=(markup, "plain"))
    study.obs["tube"] = [f"tube {i}" for i in range(300)]
    dashboard = open_study(study, dims=2)
    page, positions = dashboard.page, dashboard.positions()
    expect(page.locator("#legend .name").first).to_have_text(markup)
    outermost = min(range(0, 300, 2), key=lambda sample: positions[sample][1])
    page.mouse.move(*positions[outermost], steps=2)
    expect(page.locator("#plot-2d .hovertext")).to_contain_text(f"S{outermost}class: {markup}")
    dashboard.repainting(lambda: dashboard.choose("colour", "tube"))
    assert len(dashboard.positions()) == 300


def test_adjustments_and_failures_are_shown(open_study):
    dashboard = open_study(blobs(n=8, classes=("A", "B")), method="isomap", label="")
    page = dashboard.page
    expect(page.locator("#plot-title")).to_have_text("Isomap, κ = 7")
    dashboard.press("method", "LDA")
    expect(page.locator("#plot-message")).to_contain_text("label")
    dashboard.repainting(lambda: dashboard.choose("label", "class"))
    expect(page.locator("#plot-message")).to_be_hidden()
    expect(page.locator("#plot-notes")).to_contain_text(re.compile("one axis|first axis", re.I))


def test_the_dark_theme_is_remembered(open_study):
    dashboard = open_study(blobs())
    dashboard.page.click("#theme")
    dashboard.page.reload()
    dashboard.painted()
    assert np.asarray(Image.open(io.BytesIO(dashboard.page.screenshot()))).mean() < 100
