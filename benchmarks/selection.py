"""From the end of a lasso to the verdict and markers on screen, in Chromium."""

import tempfile
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from benchmarks.browser import painted_after, row
from benchmarks.common import argument_parser, print_table
from core.analysis.record import Record
from dashboard.storage.store import Store
from tests import running
from tests.browser.driver import Dashboard

GENES = 20_000
LASSOS = 6

# Fires once the markers speak of the current selection, and its verdict has come too.
ANNOUNCE = """() => new MutationObserver(() => {
  const size = eigenscope.byId("selection-count").textContent.split(" ")[0];
  const markers = eigenscope.byId("selection-top-markers").textContent;
  const verdict = document.querySelector("#selection-verdict:not([data-dash-is-loading]) > *");
  if (size !== window.announced && verdict && markers.includes(`(${size} against`)) {
    window.announced = size;
    document.dispatchEvent(new Event("answered"));
  }
}).observe(eigenscope.byId("side-panel"), {subtree: true, childList: true, attributes: true})"""


def simulated(n_samples: int) -> Record:
    X = np.random.default_rng(0).normal(8, 1, (n_samples, GENES))
    X[: n_samples // 4, :300] += 2
    sheet = pd.DataFrame({"class": np.resize(["a", "b"], n_samples)}).rename(index=str)
    return Record.of(AnnData(X, obs=sheet), "Simulated")


def lasso_times(dashboard: Dashboard) -> Iterator[float]:
    """Each lasso takes a different number of the lowest samples, so none is cached."""
    dashboard.page.evaluate(ANNOUNCE)
    dashboard.page.click("#tool-lasso")
    x, y = np.array(list(dashboard.positions().values())).T
    left, right, bottom = x.min() - 4, x.max() + 4, y.max() + 4
    for top in np.quantile(y, np.linspace(0.9, 0.6, LASSOS)):
        dashboard.page.wait_for_timeout(1500)
        corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
        yield painted_after(dashboard, partial(dashboard.drag, corners), "answered")


def measure(browser: Any, server: running.Server, n_samples: int) -> list[str]:
    dashboard = Dashboard(browser, server)
    dashboard.open(study=Store(server.home).add(simulated(n_samples)), dims=2)
    times = list(lasso_times(dashboard))
    dashboard.close()
    return row(f"{n_samples:,} x {GENES:,}", times)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--samples", type=int, nargs="+", default=[200, 2000])
    sizes = parser.parse_args().samples
    with (
        running.chromium() as browser,
        tempfile.TemporaryDirectory() as home,
        running.server(home) as server,
    ):
        rows = (measure(browser, server, n_samples) for n_samples in sizes)
        print_table(["Lasso to verdict and markers", "Median", "Slowest"], rows)


if __name__ == "__main__":
    main()
