"""Many browsers at once on one server: errors, crossed results, lost edits and memory.

Each browser changes method and κ as fast as it is answered, and saves a group now and then. Half
of them share one study; the others have one each, of its own size.
"""

import argparse
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil

from benchmarks.common import print_table
from core.embeddings import METHODS
from dashboard.analysis import Analysis, Scope
from dashboard.storage.cache import Cache
from dashboard.storage.store import Store
from tests import running
from tests.browser.driver import Dashboard
from tests.small_study import small_record

PATIENCE_MS = 180_000
_METHODS = ("pca", "isomap", "lle", "lem")
_PLOTS_PER_EDIT = 3
_SELECT = """chosen => eigenscope.selection.choose(
    Uint8Array.from({length: eigenscope.plot.answer().studySize}, (_, i) => chosen.includes(i)))"""


@dataclass
class Outcome:
    plots: int = 0
    crossed: int = 0
    groups: list[str] = field(default_factory=list)
    lost: int = 0
    errors: list[str] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--browsers", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=120)
    arguments = parser.parse_args()
    with TemporaryDirectory() as home:
        found = run(Path(home), arguments.browsers, arguments.seconds)
    memory = found.megabytes
    rows = {
        "Plots checked": found.plots,
        "Crossed or stale plots": found.crossed,
        "Groups saved": len(found.groups),
        "Groups lost": found.lost,
        "Errors": len(found.errors),
        "Server and worker at half time, MB": round(memory[len(memory) // 2]),
        "At the end, MB": round(memory[-1]),
        "At most, MB": round(max(memory)),
    }
    print_table([f"{arguments.browsers} browsers, {arguments.seconds:g} s", ""], rows.items())
    print(*dict.fromkeys(found.errors), sep="\n")


def run(home: Path, browsers: int, seconds: float) -> Outcome:
    store, outcome = Store(home), Outcome()
    studies = [store.add(small_record("Shared"))] * (browsers - browsers // 2)
    studies += [store.add(small_record(n_samples=46 + n, seed=n + 1)) for n in range(browsers // 2)]
    ready = threading.Barrier(browsers + 1, timeout=900)
    with running.server(home) as server, ThreadPoolExecutor(browsers) as pool:
        users = [pool.submit(_user, server, id, n, ready, seconds) for n, id in enumerate(studies)]
        with suppress(threading.BrokenBarrierError):
            ready.wait()
        while wait(users, timeout=1).not_done or not outcome.megabytes:
            outcome.megabytes.append(_megabytes(server.process.pid))
        outcome.errors += ["The server logged a traceback."] * server.log.read_text().count(
            "Traceback"
        )
    for study, user in zip(studies, users, strict=True):
        plots, groups, faults = user.result()
        analysis = Analysis(store.load(study), Scope(study), Cache())
        outcome.plots += len(plots)
        outcome.crossed += sum(not shows(analysis, *plot) for plot in plots)
        outcome.groups += groups
        outcome.errors += faults
        outcome.lost += len(set(groups) - {group.name for group in analysis.record.groups})
    return outcome


def shows(analysis: Analysis, method: str, kappa: int, pixels: list[float]) -> bool:
    """Whether the points on the screen lie along this study's first axis."""
    axis = analysis.embedding(method, kappa).coords[:, 0]
    return len(axis) == len(pixels) and abs(np.corrcoef(axis, pixels)[0, 1]) > 0.99999


def _user(
    server: Any, study: str, number: int, ready: threading.Barrier, seconds: float
) -> tuple[list[Any], list[str], list[str]]:
    rng, plots = random.Random(number), []
    groups: list[str] = []
    with running.chromium() as browser:
        try:
            window = Dashboard(browser, server)
            window.context.set_default_timeout(PATIENCE_MS)
            window.open(study=study, dims=2)
        except BaseException:
            ready.abort()
            raise
        ready.wait()
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            groups.append(_save_group(window, rng, f"{number}-{len(groups)}"))
            plots += [_change_plot(window, rng) for _ in range(_PLOTS_PER_EDIT)]
        return plots, groups, window.faults


def _change_plot(dashboard: Dashboard, rng: random.Random) -> tuple[str, int, list[float]]:
    """Asks for one plot and, without waiting, for another; the second must be the one to stay."""
    page, kappa = dashboard.page, rng.randrange(5, 30)
    first, method = rng.sample(_METHODS, 2)
    page.click(f"[data-method={first}]")
    page.evaluate("kappa => eigenscope.set('kappa', {value: kappa})", kappa)
    page.click(f"[data-method={method}]")
    about = METHODS[method]
    title = f"{about.title}, κ = {kappa}" if about.uses_kappa else about.title
    page.locator("#stage[data-state=painted]").get_by_text(title, exact=True).wait_for()
    return method, kappa, [x for _, (x, _) in sorted(dashboard.positions().items())]


def _save_group(dashboard: Dashboard, rng: random.Random, name: str) -> str:
    page = dashboard.page
    page.evaluate(_SELECT, rng.sample(range(40), 8))
    page.fill("#selection-name", name)
    page.keyboard.press("Enter")
    page.locator("#selection-groups").get_by_text(name, exact=True).wait_for()
    return name


def _megabytes(pid: int) -> float:
    server = psutil.Process(pid)
    total = server.memory_info().rss
    for child in server.children():
        with suppress(psutil.NoSuchProcess):
            total += child.memory_info().rss
    return total / 1e6


if __name__ == "__main__":
    main()
