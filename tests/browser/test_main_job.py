"""From the command to a user's own study in six embeddings.

CI runs this again with EIGENSCOPE_COMMAND naming a copy installed outside the checkout.
"""

import os

import pytest
from playwright.sync_api import expect

from core.examples import EXAMPLES
from tests import running
from tests.browser.driver import Dashboard
from tests.shared_data import shared_path


@pytest.fixture(scope="module")
def dashboard(browser, tmp_path_factory):
    """The page of a first start, once its first screen has its answer."""
    folder = tmp_path_factory.mktemp("start")
    command = [installed] if (installed := os.environ.get("EIGENSCOPE_COMMAND")) else None
    with running.server(folder / "home", command=command, cwd=folder) as server:
        opened = Dashboard(browser, server).open()
        expect(opened.page.locator("#subtypes-answer")).to_contain_text("64 samples fall into")
        yield opened
        opened.close()
        assert opened.faults == []
        assert server.log.read_text() == ""


def test_upload_step_through_six_embeddings_and_drag_kappa(dashboard):
    page, folder = dashboard.page, shared_path("data", "leukemia-golub")
    page.get_by_role("button", name="Upload", exact=True).click()
    with page.expect_event("load"):
        dashboard.upload("data-upload", folder / "expression.csv.gz", folder / "samples.csv")
    dashboard.repainting(page.get_by_text("Explore this study").click)
    expect(page.locator("#legend > div")).to_have_text(["ALL47", "AML25"])

    pictures = {}
    for name in ("LDA", "MDS", "PCA", "LLE", "LEM", "Isomap"):
        dashboard.repainting(lambda name=name: dashboard.press("method", name))
        pictures[name] = page.evaluate("[...eigenscope.plot.points().z]")
        assert len(pictures[name]) == 72
    assert pictures["MDS"] == pictures["PCA"]
    assert len(set(map(tuple, pictures.values()))) == 5

    thumb = page.locator("#kappa [role=slider]").bounding_box()
    x, y = thumb["x"] + thumb["width"] / 2, thumb["y"] + thumb["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    titles = set()
    for step in (25, 50, 75):
        dashboard.repainting(lambda step=step: page.mouse.move(x + step, y))
        titles.add(page.locator("#plot-title").inner_text())
    page.mouse.up()
    assert len(titles) == 3, "each position is painted while the button is still down"


def test_every_example_opens_plotted_and_its_background_work_ends(dashboard):
    sizes = []
    for key in EXAMPLES:
        sizes.append(len(dashboard.open(study=f"example-{key}", tab="explore").positions()))
        expect(dashboard.page.locator("#kappa-curve-key")).to_contain_text("LEM")
        expect(dashboard.page.locator(".job-progress:visible")).to_have_count(0)
    assert sizes == [83, 128, 64, 64, 57, 700, 48, 800]
