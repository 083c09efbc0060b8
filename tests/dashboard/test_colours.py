"""Colours can be told apart, and seen in both themes."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from dashboard.figures import theme
from dashboard.results.picture import MOST_LEGEND_ENTRIES

# Machado, Oliveira and Fernandes (2009), at full severity.
SIGHTS = {
    "normal": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_CONES = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]]
TO_OKLAB = [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]


def linear(colours):
    values = np.array([list(bytes.fromhex(colour[1:])) for colour in colours]) / 255
    return np.where(values < 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def closest(colours, sight):
    seen = np.dot(SIGHTS[sight], linear(colours).T).clip(0, 1)
    return pdist(np.dot(TO_OKLAB, np.cbrt(np.dot(TO_CONES, seen))).T).min()


@pytest.mark.parametrize("sight", SIGHTS)
def test_a_full_legend_has_no_two_colours_alike(sight):
    """In OKLab, a difference of 0.02 is just noticeable."""
    colours = [
        style.colour for style in theme.styles(map(str, range(MOST_LEGEND_ENTRIES))).values()
    ]
    assert closest(colours, sight) > 0.04 > closest(["#ff0000", "#00a000", "#02a202"], sight)


def test_a_colour_that_comes_round_again_has_another_shape():
    assert len(set(theme.styles(map(str, range(96))).values())) == 96


def test_points_show_on_the_light_and_the_dark_page():
    def least_contrast(colours, page):
        ground, *light = linear([page, *colours]) @ [0.2126, 0.7152, 0.0722] + 0.05
        return np.maximum(light / ground, ground / light).min()

    colours = [*theme.PALETTE, *(colour for _, colour in theme.POINT_SCALE)]
    assert least_contrast(colours, "#161e2b") > 2 > least_contrast(theme.VIRIDIS, "#161e2b")
    assert least_contrast(colours, "#ffffff") > 1.5
