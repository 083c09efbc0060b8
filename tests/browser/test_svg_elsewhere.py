"""A saved SVG as a program other than the browser draws it."""

import io

import numpy as np
import pytest
import resvg_py
from PIL import Image
from scipy import ndimage

from tests.browser.studies import blobs

pytestmark = pytest.mark.usefixtures("no_background_jobs")

CLASS_COLOURS = [(0x00, 0x72, 0xB2), (0xE6, 0x9F, 0x00), (0x00, 0x9E, 0x73)]


def rendered(page):
    with page.expect_download() as download:
        page.click("[data-name=eigenplot][data-format=svg]")
    drawing = download.value.path().read_text("utf-8")
    png = resvg_py.svg_to_bytes(svg_string=drawing, zoom=2, sans_serif_family="DejaVu Sans")
    return np.asarray(Image.open(io.BytesIO(bytes(png))).convert("RGBA"), int)


def centre_of(picture, colour):
    """The middle marker of this colour, which the legend's one key hardly moves."""
    ink = np.abs(picture[..., :3] - colour).sum(axis=2) < 60
    spots, count = ndimage.label(ink)
    assert count >= 12
    return np.median(ndimage.center_of_mass(ink, spots, range(1, count + 1)), axis=0)[::-1]


@pytest.mark.parametrize("dims", [2, 3])
def test_the_classes_lie_as_on_the_screen_on_white_under_a_title(open_study, dims):
    dashboard = open_study(blobs(), dims=dims, dark=True)
    dashboard.still()
    picture, positions = rendered(dashboard.page), dashboard.positions()
    assert (picture[..., 3] == 255).all() and (picture[0] == 255).all()
    assert (picture[:100, :, :3].max(axis=2) < 110).sum() > 300, "the title is written"

    in_file = np.array([centre_of(picture, colour) for colour in CLASS_COLOURS])
    on_screen = np.array(
        [np.median([positions[i] for i in range(first, 60, 3)], axis=0) for first in range(3)]
    )

    def shape(centres):
        return (centres - centres.mean(axis=0)) / np.ptp(centres, axis=0)

    assert np.abs(shape(in_file) - shape(on_screen)).max() < 0.1
    assert np.abs(shape(in_file[::-1]) - shape(on_screen)).max() > 0.3
