import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from scipy import ndimage

from tests.browser.studies import blobs

pytestmark = pytest.mark.usefixtures("no_background_jobs")

BLUE = (0x00, 0x72, 0xB2)


def painted_centres(dashboard):
    """Where the screenshot shows a marker that touches no other."""
    pixels = np.asarray(Image.open(io.BytesIO(dashboard.page.locator("#stage").screenshot())))
    ink = np.abs(pixels[..., :3].astype(int) - BLUE).sum(axis=2) < 120
    spots, count = ndimage.label(ink)
    areas = np.bincount(spots.ravel())[1:]
    whole = np.flatnonzero(np.abs(areas / np.median(areas) - 1) < 0.08) + 1
    assert count >= 10
    box = dashboard.page.locator("#stage").bounding_box()
    centres = np.array(ndimage.center_of_mass(ink, spots, whole))[:, ::-1]
    return centres + 0.5 + np.floor([box["x"], box["y"]])


def misses(centres, positions):
    points = np.array(list(positions.values()))
    return np.nanmin(np.linalg.norm(centres[:, None] - points, axis=2), axis=1)


def star(centre, radius):
    angles = np.linspace(0, 2 * np.pi, 10, endpoint=False) + 0.3
    reach = radius * np.tile([1, 0.45], 5)
    return np.round(centre + np.column_stack([np.cos(angles), np.sin(angles)]) * reach[:, None])


def wound_around(path, positions):
    """By winding angle, which the page's crossing count does not use."""
    corners = path @ [1, 1j]
    arms = {
        sample: corners - complex(*xy) for sample, xy in positions.items() if np.isfinite(xy[0])
    }
    return {s for s, arm in arms.items() if abs(np.angle(np.roll(arm, -1) / arm).sum()) > np.pi}


@pytest.mark.parametrize(
    ("size", "dims"), [((1366, 768), 3), ((1920, 1080), 3), ((1366, 768), 2)], ids=str
)
def test_lasso_takes_exactly_the_points_painted_inside(open_study, size, dims):
    dashboard = open_study(blobs(shift=0), size=size, colour="", dims=dims)
    for turn, zoom in [((130, 45), -120), ((-60, -90), 200)]:
        earlier = dashboard.positions()
        dashboard.move_camera(turn, zoom)
        centres, positions = painted_centres(dashboard), dashboard.positions()
        assert np.median(misses(centres, positions)) < 1
        assert np.median(misses(centres, earlier)) > 4

        points = np.array(list(positions.values()))
        centre = np.nanmedian(points, axis=0)
        spread = np.nanmedian(np.linalg.norm(points - centre, axis=1))
        path = star(centre, min(1.5 * spread, size[1] / 5))
        dashboard.lasso(path)
        expected = wound_around(path, positions)
        assert 3 < len(expected) < 57
        assert dashboard.selected() == expected
        np.testing.assert_equal(dashboard.positions(), positions)
        dashboard.page.click("#toolbar >> text=Clear")


def test_selection_can_be_edited_and_undone(open_study):
    dashboard = open_study(blobs(), dims=2)
    a, b, c = (set(range(start, 60, 3)) for start in range(3))
    page = dashboard.page
    dashboard.lasso_around(a)
    page.keyboard.down("Shift")
    dashboard.lasso_around(b)
    page.keyboard.up("Shift")
    assert dashboard.selected() == a | b
    page.click("#legend >> text=A", modifiers=["Alt"])
    assert dashboard.selected() == b
    page.click("#toolbar >> text=Invert")
    assert dashboard.selected() == a | c
    page.click("#toolbar >> text=Clear")
    assert dashboard.selected() == set()
    for earlier in (a | c, b, a | b, a):
        page.click("#toolbar >> text=Undo")
        assert dashboard.selected() == earlier


def test_selection_shows_in_thumbnails_and_outlasts_changes(open_study):
    dashboard = open_study(blobs())
    page = dashboard.page
    expect(page.locator(".thumbnail[aria-busy=false]")).to_have_count(6)
    pictures = "[...document.querySelectorAll('.thumbnail canvas')].map(c => c.toDataURL())"
    plain = page.evaluate(pictures)
    page.click("#legend >> text=B")
    assert all(old != new for old, new in zip(plain, page.evaluate(pictures), strict=True))

    dashboard.repainting(lambda: page.click(".thumbnail[data-method=lle]"))
    dashboard.repainting(lambda: page.locator("#kappa [role=slider]").press("ArrowRight"))
    dashboard.tab("Data")
    dashboard.tab("Explore")
    assert dashboard.selected() == set(range(1, 60, 3))
    page.reload()
    dashboard.painted()
    assert dashboard.selected() == set(range(1, 60, 3))

    dashboard.switch_to("Plasma proteins (example)")
    expect(page.locator("#plot-subtitle")).to_contain_text("48 samples")
    assert dashboard.selected() == set()


def test_hiding_a_class_takes_it_out_of_the_selection(open_study):
    dashboard = open_study(blobs(), dims=2)
    dashboard.lasso_around(range(60))
    dashboard.page.get_by_label("Hide A").click()
    expect(dashboard.page.locator("#selection-count")).to_have_text("40 selected")
    assert dashboard.selected() == set(dashboard.positions()) == {i for i in range(60) if i % 3}


def test_a_crowd_is_painted_lassoed_and_hovered(open_study):
    dashboard = open_study(blobs(n=3300, genes=15), dims=3)
    dashboard.still()
    positions = dashboard.positions()
    path = star(np.median(list(positions.values()), axis=0), 150)
    dashboard.lasso(path)
    assert dashboard.selected() == wound_around(path, positions) != set()
    leftmost = min(positions, key=positions.get)
    dashboard.page.mouse.move(*positions[leftmost], steps=4)
    expect(dashboard.page.locator("#tip")).to_contain_text(f"S{leftmost}\n")
