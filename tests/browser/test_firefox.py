"""The main job in Firefox, which Selenium drives. Playwright needs its own build of Firefox."""

import io
import os
import shutil

import numpy as np
import pytest
from PIL import Image
from selenium import webdriver
from selenium.common import NoSuchElementException, StaleElementReferenceException
from selenium.webdriver.support.wait import WebDriverWait

from tests.browser.studies import blobs

CLASS_COLOURS = [(0x00, 0x72, 0xB2), (0xE6, 0x9F, 0x00), (0x00, 0x9E, 0x73)]
# Selenium cannot work the system's file dialog, but can fill a file input that is in the page.
OFFER_FILE_INPUT = """HTMLInputElement.prototype.click = function () {
  document.body.append(Object.assign(this, { id: "picked-files" }));
}"""
HAS_WEBGL = "return Boolean(document.createElement('canvas').getContext('webgl'))"

pytestmark = pytest.mark.browser


@pytest.fixture
def firefox():
    lacking = pytest.fail if os.environ.get("CI") else pytest.skip
    if not (driver := shutil.which("geckodriver")):
        lacking("needs Firefox, and geckodriver on the PATH")
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.set_preference("webgl.force-enabled", True)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as started:
        if not started.execute_script(HAS_WEBGL):
            lacking("Firefox has WebGL only with a display; xvfb-run gives it one")
        started.set_window_size(1366, 900)
        yield started


def until(firefox, condition):
    passing = NoSuchElementException, StaleElementReferenceException
    return WebDriverWait(firefox, 90, 0.3, passing).until(lambda _: condition())


def shown(firefox, selector, text=""):
    """Waits for a visible element that has `text` in it."""

    def match():
        found = firefox.find_elements("css selector", selector)
        return next((each for each in found if each.is_displayed() and text in each.text), None)

    return until(firefox, match)


def class_pixels(stage):
    """For each class, where the screenshot has its colour, from the middle of the plot."""
    picture = np.asarray(Image.open(io.BytesIO(stage.screenshot_as_png)).convert("RGB"), int)
    middle = np.array(picture.shape[1::-1]) / 2
    masks = [np.abs(picture - colour).sum(axis=2) < 40 for colour in CLASS_COLOURS]
    return [np.argwhere(mask)[:, ::-1] - middle for mask in masks]


def test_upload_step_through_six_embeddings_lasso_and_save(firefox, server, tmp_path):
    study = blobs(shift=6)
    study.to_df().T.to_csv(tmp_path / "expression.csv", index_label="gene")
    study.obs.to_csv(tmp_path / "samples.csv", index_label="sample")
    firefox.get(server.url(study="example-plasma", tab="data"))
    picker = shown(firefox, "[data-upload=data-upload] [data-action=pickFiles]")
    firefox.execute_script(OFFER_FILE_INPUT)
    picker.click()
    files = f"{tmp_path / 'expression.csv'}\n{tmp_path / 'samples.csv'}"
    firefox.find_element("id", "picked-files").send_keys(files)
    shown(firefox, "#data-section-reading", "60 samples × 40 genes")
    shown(firefox, "#data-section-reading button", "Explore this study").click()

    stage = shown(firefox, "#stage[data-state=painted]")
    # The legend's keys alone are far fewer pixels than this.
    until(firefox, lambda: min(map(len, class_pixels(stage))) > 200)
    shown(firefox, "#dims label", "2D").click()
    titles = {"LDA": "discriminant", "MDS": "scaling", "Isomap": "Isomap", "LLE": "Locally linear"}
    for method, title in (titles | {"LEM": "Laplacian", "PCA": "Principal"}).items():
        shown(firefox, "#method label", method).click()
        shown(firefox, "#stage[data-state=painted] #plot-title", title)

    shown(firefox, "#tool-lasso").click()
    centre = np.median(class_pixels(stage)[0], axis=0)
    limit = np.array([stage.size["width"], stage.size["height"]]) / 2 - 3
    ring = [centre + 110 * np.array([np.cos(t), np.sin(t)]) for t in np.linspace(0, 6, 10)]
    first, *rest = np.clip(ring, -limit, limit).astype(int).tolist()
    pointer = webdriver.ActionChains(firefox, duration=30)
    pointer.move_to_element_with_offset(stage, *first).click_and_hold()
    for point in rest:
        pointer.move_to_element_with_offset(stage, *point)
    pointer.release().perform()
    shown(firefox, "#selection-count", "20 selected")
    shown(firefox, "#selection-verdict", "Distinct")
    assert shown(firefox, "#selection-top-markers td").text in {"G0", "G1", "G2", "G3", "G4"}

    shown(firefox, "#selection-name").send_keys("Lassoed", webdriver.Keys.ENTER)
    shown(firefox, "#selection-groups", "Lassoed")
    firefox.refresh()
    shown(firefox, "#selection-groups", "Lassoed")
