"""Time the dashboard in Chromium: from command to first plot, and from input to paint."""

import json
import statistics
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from benchmarks.commands import ROOT, with_bytecode
from benchmarks.common import argument_parser, format_seconds, print_table
from benchmarks.scale import apart, write_counts
from tests import running
from tests.browser.driver import Dashboard

HEADER = ["In Chromium", "Median", "Slowest"]
WINDOW = {"width": 1366, "height": 768}
# From the input event to the end of the frame that shows its result, by the page's own clock.
STOPWATCH = """name => { window.lap = new Promise(done => {
  let start;
  for (const type of ["keydown", "pointerup"]) {
    addEventListener(type, event => start = event.timeStamp, {capture: true, once: true});
  }
  const stop = () => setTimeout(() => done((performance.now() - start) / 1000));
  document.addEventListener(name, () => requestAnimationFrame(stop), {once: true});
}) }"""
# The address that is opened, and what then shows, in turn.
Screen = tuple[dict[str, str], dict[str, str]]
PAINTED = "#stage[data-state=painted]"
EIGENPLOT: Screen = (
    {"study": "example-khan", "tab": "explore"},
    {
        "Command to first plot": f"#opening[data-state=painted], {PAINTED}",
        "Command to the whole Explore tab": PAINTED,
    },
)
OTHER_EIGENPLOT: Screen = EIGENPLOT[0], {"The other version's first plot": PAINTED}
FIRST_SCREEN: Screen = (
    {},
    {"Command to the first example's subtypes": "#subtypes-results:not([hidden])"},
)
# Notes when the frame that first shows each selector has ended. Asking the page instead would
# count whatever it does next.
FIRST_SHOWN = """window.shown = {};
const awaited = new Set(%s);
new MutationObserver(() => [...awaited].filter(s => document.querySelector(s)).forEach(s => {
  awaited.delete(s);
  requestAnimationFrame(() => setTimeout(() => shown[s] = Date.now() / 1000));
})).observe(document, {subtree: true, childList: true, attributeFilter: ["data-state", "hidden"]});
"""


def painted_after(
    dashboard: Dashboard, action: Callable[[], Any], event: str = "eigenscope:painted"
) -> float:
    dashboard.page.evaluate(STOPWATCH, event)
    action()
    return dashboard.page.evaluate("window.lap")


def row(name: str, times: Iterable[float]) -> list[str]:
    laps = list(times)
    return [name, format_seconds(statistics.median(laps)), format_seconds(max(laps))]


def start_times(
    browser: Any, version: Path, screen: Screen, environment: dict[str, str]
) -> dict[str, float]:
    """A new data folder and an empty browser cache, with a browser window already open."""
    (view, stages), command = screen, [sys.executable, str(version / "app.py")]
    with closing(browser.new_page(viewport=WINDOW)) as page, tempfile.TemporaryDirectory() as home:
        page.set_default_timeout(90_000)
        page.add_init_script(FIRST_SHOWN % json.dumps([*stages.values()]))
        start = time.time()
        with running.server(home, command=command, env=environment) as server:
            page.goto(server.url(**view))
            page.wait_for_function("n => Object.keys(shown).length === n", arg=len(stages))
            shown = page.evaluate("shown")
    return {name: shown[selector] - start for name, selector in stages.items()}


def start_rows(browser: Any, repeats: int, other: Path | None) -> Iterator[list[str]]:
    """The versions take turns. A first round, which compiles their modules, is not counted."""
    starts = [(ROOT, FIRST_SCREEN), (ROOT, EIGENPLOT)]
    starts += [(other.resolve(), OTHER_EIGENPLOT)] if other else []
    laps = defaultdict(list)
    with tempfile.TemporaryDirectory() as compiled:
        environment = with_bytecode(Path(compiled))
        for start in starts * (repeats + 1):
            for name, seconds in start_times(browser, *start, environment).items():
                laps[name].append(seconds)
    yield from (row(name, times[1:]) for name, times in laps.items())
    for name in EIGENPLOT[1] if other else ():
        shares = np.divide(laps[name], laps[next(iter(OTHER_EIGENPLOT[1]))])[1:]
        yield [f"{name}, as a share of that", f"{np.median(shares):.2f}", f"{shares.max():.2f}"]


def control_rows(dashboard: Dashboard) -> list[list[str]]:
    page = dashboard.page

    def after(pause: int, action: Callable[[], Any]) -> float:
        page.wait_for_timeout(pause)
        return painted_after(dashboard, action)

    def step_kappa() -> None:
        page.locator("#kappa [role=slider]").press("ArrowRight")

    dashboard.repainting(lambda: dashboard.press("method", "Isomap"))
    kappas, methods = [], defaultdict(list)
    for name, pause in zip(("LLE", "LEM", "Isomap") * 4, (150, 1000) * 6, strict=True):
        kappas += [after(150, step_kappa) for _ in range(2)]
        methods[pause].append(after(pause, partial(dashboard.press, "method", name)))
    later = (row(f"A new method, {pause} ms later", times) for pause, times in methods.items())
    return [row("A new κ", kappas), *later]


def crowd_rows(browser: Any, n_cells: int, version: Path) -> Iterator[list[str]]:
    """Sparse counts of 20,000 genes, from the file named on the command line."""
    with tempfile.TemporaryDirectory() as folder:
        apart(write_counts, path := Path(folder, "counts.h5ad"), n_cells)
        start = time.perf_counter()
        command = [sys.executable, str(version.resolve() / "app.py")]
        with (
            running.server(Path(folder, "home"), path, command=command) as server,
            joint_memory(server) as used,
        ):
            dashboard = Dashboard(browser, server, patience=150)
            dashboard.page.goto(server.url())
            dashboard.page.wait_for_selector(PAINTED)
            yield row(f"{n_cells:,} cells: file to first plot", [time.perf_counter() - start])
            dashboard.page.wait_for_selector(".thumbnail:last-child .score:not(:empty)")
            yield row("File to all thumbnails", [time.perf_counter() - start])
            # The driver knows this version's controls only.
            if version == ROOT:
                yield row("Colour by a gene", gene_times(dashboard))
                yield row("Lasso to highlight", lasso_times(dashboard))
            yield ["Peak memory of the server; of its worker", *peak_memories(server)]
            yield ["Both together, shared pages once", "", f"{max(used) / 2**30:.1f} GiB"]
            dashboard.close()


def gene_times(dashboard: Dashboard) -> Iterator[float]:
    for typed in range(10, 15):
        dashboard.page.click("#gene")
        dashboard.page.locator(".dash-dropdown-search").fill(f"1{typed}")
        option = dashboard.page.locator(".dash-dropdown-option", has_text=f"1{typed}").first
        option.wait_for()
        yield painted_after(dashboard, option.click)


def lasso_times(dashboard: Dashboard) -> Iterator[float]:
    dashboard.page.click("#tool-lasso")
    for right in range(600, 700, 20):
        corners = [(400, 200), (right, 200), (right, 500), (400, 500)]
        yield painted_after(dashboard, partial(dashboard.drag, corners), "eigenscope:selection")
    dashboard.page.click("#toolbar >> text=Clear")


@contextmanager
def joint_memory(server: running.Server) -> Iterator[list[int]]:
    """The proportional set size of the server and its children, read every half second."""
    used, done, process = list[int](), threading.Event(), psutil.Process(server.process.pid)

    def watch() -> None:
        while not done.wait(0.5):
            with suppress(psutil.Error):
                used.append(sum(p.memory_full_info().pss for p in [process, *process.children()]))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield used
    finally:
        done.set()


def peak_memories(server: running.Server) -> list[str]:
    """Read from Linux's /proc."""

    def peak(process: psutil.Process) -> float:
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 2**20

    process = psutil.Process(server.process.pid)
    return [f"{peak(process):.1f} GiB", f"{max(map(peak, process.children()), default=0):.1f} GiB"]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--study", default="lung-gordon")
    parser.add_argument("--against", type=Path, metavar="DIR", help="another version's checkout")
    parser.add_argument("--repeats", type=int, default=5, help="starts of each (default: 5)")
    parser.add_argument("--cells", type=int, help="time a simulated study of this size instead")
    arguments = parser.parse_args()
    if arguments.cells:
        with running.chromium() as browser:
            for version in filter(None, (ROOT, arguments.against)):
                print_table(HEADER, crowd_rows(browser, arguments.cells, version))
            return
    folder = Path(arguments.data, arguments.study)
    files = folder / "expression.csv.gz", "--samples", folder / "samples.csv"
    with running.chromium() as browser, tempfile.TemporaryDirectory() as home:
        rows = list(start_rows(browser, arguments.repeats, arguments.against))
        with running.server(home, *files) as server:
            dashboard = Dashboard(browser, server).open()
            dashboard.page.wait_for_timeout(6000)
            rows += control_rows(dashboard)
    print_table(HEADER, rows)


if __name__ == "__main__":
    main()
