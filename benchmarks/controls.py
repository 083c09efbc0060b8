"""Time the controls of Subtypes, Differences and Predict in Chromium, at 200 x 20,000."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from benchmarks.common import argument_parser, format_seconds, print_table
from benchmarks.synthetic import planted_classes
from core.analysis.record import Record
from dashboard.storage.store import Store
from tests import running
from tests.browser.driver import Dashboard

# Seconds from the click to the end of the frame in which the answer changes, and to that of the
# tab's last change. The tab is done once it has been still, with no request open, for a second.
STOPWATCH = """selector => { window.lap = new Promise(done => {
  const answer = document.querySelector(selector), before = answer.innerHTML, laps = [];
  let start, still;
  addEventListener("pointerup", event => start = event.timeStamp, {capture: true, once: true});
  const finish = () => {
    if (laps.length && !document.querySelector("._dash-loading-callback")) {
      changes.disconnect();
      done([laps[0], laps.at(-1)]);
    } else still = setTimeout(finish, 1000);
  };
  const changes = new MutationObserver(() => {
    if (!laps.length && answer.innerHTML === before) return;
    const note = () => laps.push((performance.now() - start) / 1000);
    requestAnimationFrame(() => setTimeout(note));
    clearTimeout(still);
    still = setTimeout(finish, 1000);
  });
  changes.observe(answer.closest("main"), {subtree: true, childList: true, characterData: true});
}) }"""
# A control's name, the element that holds its answer, and its clicks.
Control = tuple[str, str, Iterator[Callable[[], Any]]]


def simulated() -> Record:
    X, codes = planted_classes(200, 20_000, 4)
    classes = pd.Series(list("ABCD"))[codes].to_numpy()
    few = np.where(np.arange(200) < 24, classes, None)
    sheet = pd.DataFrame({"class": classes, "few": few}).add_prefix("S", axis=0)
    return Record.of(AnnData(X + 8, sheet), "Planted")


def subtypes(dashboard: Dashboard) -> Iterator[Control]:
    page = dashboard.page
    page.wait_for_selector("#subtypes-exhibit .js-plotly-plot", state="attached")
    cuts = (page.get_by_role("button", name=name).click for name in ("− Fewer", "+ More") * 3)
    yield "Subtypes: fewer or more", "#subtypes-tree", cuts


def differences(dashboard: Dashboard) -> Iterator[Control]:
    def picks(menu: str, *options: str) -> Iterator[Callable[[], Any]]:
        for option in options:
            dashboard.page.click(f"#differences-{menu}")
            listed = dashboard.page.locator(".dash-dropdown-content")
            yield listed.get_by_text(option, exact=True).click

    dashboard.page.wait_for_selector("#differences-headline")
    answer = "#differences-answer"
    yield "Differences: a new FDR", answer, picks("fdr", "1%", "10%", "25%", "5%")
    yield "Differences: a new fold change", answer, picks("fold", "1.2×", "2×", "4×", "Any")
    yield "Differences: a new class", answer, picks("level", "B", "C", "D")


def predict(dashboard: Dashboard) -> Iterator[Control]:
    page, suggested = dashboard.page, dashboard.page.locator("#predict-next button")

    def labels() -> Iterator[Callable[[], Any]]:
        for _ in range(3):
            suggested.first.click()
            yield page.locator("#predict-labelling").get_by_role("button", name="A").first.click

    suggested.first.wait_for()
    picks = (suggested.nth(at).click for at in (0, 1, 2, 1))
    yield "Predict: pick a sample", "#predict-labelling", picks
    yield "Predict: label it", "#predict-answer", labels()


TABS: dict[str, tuple[Callable[[Dashboard], Iterator[Control]], dict[str, str]]] = {
    "subtypes": (subtypes, {"tab": "subtypes"}),
    "differences": (differences, {"tab": "genes", "genes-part": "differences", "label": "class"}),
    "predict": (predict, {"tab": "predict", "label": "few"}),
}


def lap(dashboard: Dashboard, answer: str, click: Callable[[], Any]) -> list[float]:
    dashboard.page.wait_for_timeout(500)
    dashboard.page.evaluate(STOPWATCH, answer)
    click()
    return dashboard.page.evaluate("window.lap")


def rows(open_page: Callable[[], Dashboard], study: str, tabs: list[str]) -> Iterator[list[str]]:
    for controls, view in map(TABS.__getitem__, tabs):
        dashboard = open_page().open(study=study, **view)
        for name, answer, clicks in controls(dashboard):
            laps = [lap(dashboard, answer, click) for click in clicks]
            yield [name, *map(format_seconds, np.median(laps, axis=0))]
        dashboard.close()


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--tabs", nargs="+", choices=TABS, default=list(TABS))
    tabs = parser.parse_args().tabs
    with (
        running.chromium() as browser,
        tempfile.TemporaryDirectory() as home,
        running.server(home) as server,
    ):
        study = Store(server.home).add(simulated())
        header = ["Median, 200 x 20,000", "To the answer", "To the last figure"]
        print_table(header, rows(partial(Dashboard, browser, server), study, tabs))


if __name__ == "__main__":
    main()
