"""Retake the pictures of the README and the tour: `python -m scripts.screenshots`."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests import running
from tests.browser.driver import Dashboard

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "images"


def save(dashboard: Dashboard, name: str) -> None:
    page, path = dashboard.page, FOLDER / f"{name}.png"
    page.mouse.move(0, 0)
    page.wait_for_timeout(3000)
    expect(page.locator(".job-progress:visible")).to_have_count(0)
    page.wait_for_timeout(1500)
    page.screenshot(path=path)
    Image.open(path).convert("RGB").quantize(dither=Image.Dither.NONE).save(path, optimize=True)


def central(positions: dict[int, Any], samples: set[int]) -> list[int]:
    """The samples that a hand would circle, leaving out strays."""
    middle = np.median([positions[sample] for sample in samples], axis=0)
    by_distance = sorted(samples, key=lambda sample: np.hypot(*(positions[sample] - middle)))
    return by_distance[: int(0.85 * len(samples))]


def tour(dashboard: Dashboard) -> None:
    page = dashboard.page
    dashboard.open(study="example-chiaretti", label="lineage", method="isomap")
    save(dashboard, "suggestions")
    dashboard.open(study="example-pbmc", method="pca")
    page.click("#legend >> text=CD19+ B")
    chosen = central(dashboard.positions(), dashboard.selected())
    page.click("#toolbar >> text=Clear")
    dashboard.lasso_around(chosen)
    save(dashboard, "explore")
    page.click("#selection-open-markers")
    save(dashboard, "markers")
    dashboard.open(study="example-khan")
    for tab in ("Compare", "Genes", "Data"):
        dashboard.tab(tab)
        save(dashboard, tab.lower())


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as home,
        running.server(home) as server,
        running.chromium() as browser,
    ):
        tour(Dashboard(browser, server))


if __name__ == "__main__":
    main()
