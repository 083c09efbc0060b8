"""Time the Genes tab in Chromium, from moving a slider to the repainted table."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

from benchmarks.browser import painted_after, row
from benchmarks.common import print_table
from benchmarks.synthetic import planted_classes
from core.analysis.record import Record
from dashboard.storage.store import Store
from tests import running
from tests.browser.driver import Dashboard

SLIDERS = {"lam": "λ", "k": "k", "gamma": "γ"}


def main() -> None:
    X, codes = planted_classes(200, 20000)
    labels = np.where(np.arange(200) < 12, np.array(["A", "B"])[codes], None)
    study = AnnData(X + 8, pd.DataFrame({"class": labels}, index=[f"S{i}" for i in range(200)]))
    with (
        running.chromium() as browser,
        tempfile.TemporaryDirectory() as home,
        running.server(home) as server,
    ):
        view = {"tab": "genes", "genes-method": "semimm", "genes-lam": 0.2}
        stored = Store(Path(home)).add(Record.of(study, "Planted"))
        dashboard = Dashboard(browser, server).open(study=stored, **view)
        dashboard.page.wait_for_selector("#genes-heatmap .ytick")
        rows = [row(f"A new {name}", _steps(dashboard, id)) for id, name in SLIDERS.items()]
    print_table(["Genes tab, 200 x 20,000", "Median", "Slowest"], rows)


def _steps(dashboard: Dashboard, slider: str) -> list[float]:
    step = partial(dashboard.page.locator(f"#genes-{slider} [role=slider]").press, "ArrowRight")
    dashboard.page.wait_for_timeout(4000)
    return [painted_after(dashboard, step, "eigenscope:ranked") for _ in range(12)]


if __name__ == "__main__":
    main()
