"""Figures as files."""

import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.studies import blobs
from tests.export.hostile import MARKUP


def saved(page, name, format="svg"):
    with page.expect_download() as download:
        page.click(f"[data-name={name}][data-format={format}]")
    assert re.fullmatch(rf"Test-study-(\w+-)?{name}\.{format}", download.value.suggested_filename)
    content = download.value.path().read_bytes()
    return Image.open(io.BytesIO(content)) if format == "png" else ElementTree.fromstring(content)


def words(svg):
    return ["".join(text.itertext()) for text in svg.iterfind(".//{*}text")]


@pytest.mark.usefixtures("no_background_jobs")
def test_the_turned_view_is_saved_as_shapes_with_near_samples_in_front(open_study):
    dashboard = open_study(blobs(classes=("A", "B", MARKUP)), method="isomap")
    dashboard.move_camera((140, -40), 0)
    svg = saved(dashboard.page, "eigenplot")
    assert svg.find(".//{*}image") is None
    subtitle = "Test study · 60 samples · 40 genes · Euclidean distance"
    assert {"Isomap, κ = 10", subtitle, "class", MARKUP} < {*words(svg)}
    points = (p for p in svg.iterfind(".//{*}path") if p.get("class", "").startswith("point"))
    drawn = np.array([re.findall(r"[\d.]+", p.get("transform")) for p in points], dtype=float)
    depth = np.array(dashboard.page.evaluate("[...eigenscope.plot.onScreen().depth]"))
    far_to_near = np.array(list(dashboard.positions().values()))[np.argsort(-depth)]
    # The long name widens the legend, and the picture must shrink alike both ways.
    scale = np.ptp(far_to_near[:, 0]) / np.ptp(drawn[:60, 0])
    assert np.ptp(scale * drawn[:60] - far_to_near, axis=0).max() < 1
    assert saved(dashboard.page, "eigenplot", "png").width > 3000


def test_the_curve_under_the_slider_is_saved_with_axes_and_a_legend(open_study):
    page = open_study(blobs(), dims=2, method="isomap").page
    expect(page.locator("#kappa-curve-key")).to_contain_text("LEM")
    expected = {"Sensitivity to κ", "Neighbours (κ)", "SVM balanced accuracy", "Isomap", "LEM"}
    assert expected < set(words(saved(page, "kappa-curve")))


def test_figures_are_titled_and_a_heatmap_is_shapes_in_the_screens_colours(open_study):
    study = blobs()
    study.var_names = [f"{MARKUP}{name}" for name in study.var_names]
    page = open_study(study, dark=True, tab="genes").page
    expect(page.locator("#genes-values .point")).to_have_count(60)
    assert words(saved(page, "genes-values"))[0] == page.text_content("#genes-gene-name")
    svg = saved(page, "genes-heatmap")
    assert words(svg)[:2] == ["The top genes", "Test study"] and svg.find(".//{*}image") is None
    cells = page.locator("#genes-heatmap .hm image").first
    page.mouse.move(0, 0)
    on_screen = np.asarray(Image.open(io.BytesIO(cells.screenshot())).convert("RGB"), dtype=float)
    box, whole = cells.bounding_box(), page.locator("#genes-heatmap").bounding_box()
    left, top = 4 * (box["x"] - whole["x"] + 16), 4 * (box["y"] - whole["y"] + 64)
    png = saved(page, "genes-heatmap", "png").convert("RGB")
    in_file = png.crop((left, top, left + 4 * box["width"], top + 4 * box["height"]))
    in_file = np.asarray(in_file.resize(on_screen.shape[1::-1]), dtype=float)
    assert np.median(abs(in_file - on_screen)) < 2 < np.median(abs(in_file[::-1] - on_screen)) / 5
    assert png.getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.usefixtures("no_background_jobs")
def test_a_crowds_selection_keeps_its_colour_and_the_rest_fades(open_study):
    page = open_study(blobs(3003), dims=2).page
    page.locator("#legend").get_by_text("A", exact=True).click()
    paths = saved(page, "eigenplot").iterfind(".//{*}path[@class='point']")
    looks = [re.search(r"^opacity: (.+?);.* fill: (.+?);", p.get("style")).groups() for p in paths]
    assert len(looks) == 3003 and set(looks[-1001:]) == {("1", "rgb(0, 114, 178)")}
    assert all(float(opacity) < 0.2 for opacity, _ in looks[:-1001])
