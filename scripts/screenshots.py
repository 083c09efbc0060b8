"""Retake the pictures of the README and the guide: `python -m scripts.screenshots`."""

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


def stories(dashboard: Dashboard) -> None:
    page = dashboard.open().page
    expect(page.locator(".subtypes-pathways").first).not_to_be_empty()
    save(dashboard, "first")
    page.get_by_role("button", name="Predict from six labels").click()
    page.wait_for_selector("#predict-plot .point")
    save(dashboard, "predict")
    page.get_by_role("button", name="Confirm in held-out samples").click()
    page.wait_for_selector("#other-result .point")
    save(dashboard, "held-out")
    design = {
        "genes-part": "differences",
        "differences-column": "molecular subtype",
        "differences-level": "BCR/ABL",
        "differences-reference": "None found",
        "differences-covariates": '["lineage"]',
    }
    dashboard.open(study="example-chiaretti", tab="genes", **design)
    page.wait_for_selector("#genes-differences .annotation")
    save(dashboard, "differences")


def topics(dashboard: Dashboard) -> None:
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
    dashboard.open(study="example-chiaretti", tab="subtypes", label="molecular subtype")
    for count in (3, 4):
        page.get_by_role("button", name="More").click()
        expect(page.locator("#subtypes-answer")).to_contain_text(f"{count} subtypes")
    save(dashboard, "subtypes")
    dashboard.open(study="example-khan")
    dashboard.tab("Compare")
    save(dashboard, "compare")
    dashboard.open(study="example-chiaretti", tab="genes", label="lineage")
    page.wait_for_selector("#genes-accuracy .point")
    save(dashboard, "genes")
    dashboard.tab("Data")
    save(dashboard, "data")


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as home,
        running.server(home) as server,
        running.chromium() as browser,
    ):
        dashboard = Dashboard(browser, server)
        stories(dashboard)
        topics(dashboard)


if __name__ == "__main__":
    main()
