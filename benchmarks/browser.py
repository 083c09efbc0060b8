"""Time the dashboard in Chromium: from command to first plot, and from input to paint."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.common import argument_parser, format_seconds, print_table
from tests import running
from tests.browser.driver import Dashboard

# From the input event to the end of the frame that shows its result, by the page's own clock.
STOPWATCH = """name => { window.lap = new Promise(done => {
  let start;
  for (const type of ["keydown", "pointerup"]) {
    addEventListener(type, event => start = event.timeStamp, {capture: true, once: true});
  }
  const stop = () => setTimeout(() => done((performance.now() - start) / 1000));
  document.addEventListener(name, () => requestAnimationFrame(stop), {once: true});
}) }"""


def painted_after(
    dashboard: Dashboard, action: Callable[[], Any], event: str = "eigenscope:painted"
) -> float:
    dashboard.page.evaluate(STOPWATCH, event)
    action()
    return dashboard.page.evaluate("window.lap")


def row(name: str, times: Iterable[float]) -> list[str]:
    laps = list(times)
    return [name, format_seconds(statistics.median(laps)), format_seconds(max(laps))]


def first_plot(browser: Any) -> float:
    """A new data folder and an empty browser cache, with the browser already running."""
    with tempfile.TemporaryDirectory() as home:
        start = time.perf_counter()
        with running.server(home) as server:
            dashboard = Dashboard(browser, server).open()
            elapsed = time.perf_counter() - start
            dashboard.close()
    return elapsed


def control_rows(dashboard: Dashboard) -> list[list[str]]:
    page = dashboard.page

    def settled(action: Callable[[], Any]) -> float:
        page.wait_for_timeout(150)
        return painted_after(dashboard, action)

    def step_kappa() -> None:
        page.locator("#kappa [role=slider]").press("ArrowRight")

    dashboard.repainting(lambda: dashboard.press("method", "Isomap"))
    kappas, methods = [], []
    for name in ("LLE", "LEM", "Isomap") * 3:
        kappas += [settled(step_kappa) for _ in range(3)]
        methods.append(settled(partial(dashboard.press, "method", name)))
    return [row("A new κ", kappas), row("A new method", methods)]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--study", default="lung-gordon")
    arguments = parser.parse_args()
    folder = Path(arguments.data, arguments.study)
    files = folder / "expression.csv.gz", "--samples", folder / "samples.csv"
    with running.chromium() as browser, tempfile.TemporaryDirectory() as home:
        rows = [row("Command to first plot", (first_plot(browser) for _ in range(3)))]
        with running.server(home, *files) as server:
            dashboard = Dashboard(browser, server).open()
            dashboard.page.wait_for_timeout(6000)
            rows += control_rows(dashboard)
    print_table(["In Chromium", "Median", "Slowest"], rows)


if __name__ == "__main__":
    main()
