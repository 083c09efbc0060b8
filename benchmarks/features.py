"""Each feature through Python, the command line and Chromium, at a usual size and at ten times it.

The study is simulated: four classes, 20,000 genes with human symbols, ages and follow-up. Python
starts from the study in memory, a command from an .h5ad file, and the page from its address.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from anndata import AnnData

import core
from benchmarks.commands import EIGENSCOPE, cost
from benchmarks.common import format_seconds, print_table, timed
from benchmarks.synthetic import planted_classes
from core.analysis.record import Record
from core.pathways.collections import shipped_collection
from dashboard.storage.store import Store
from tests import running
from tests.browser.driver import Dashboard

GENES = 20_000
Clicks = tuple[str, ...]


class Feature(NamedTuple):
    """On the page, `clicks` follow the `view`, and the last selector is the answer."""

    python: Callable[[core.Analysis, core.FrozenClassifier], Any]
    command: str
    view: dict[str, str]
    clicks: Clicks


DIFFERENCES = {"tab": "genes", "genes-part": "differences", "differences-covariates": '["age"]'}
FEATURES = {
    "Subtypes": Feature(
        lambda analysis, _: analysis.subtypes(),
        "subtypes",
        {"tab": "subtypes"},
        ("#subtypes-exhibit .hm",),
    ),
    "Differences, adjusted": Feature(
        lambda analysis, _: analysis.differences(column="class", level="A", covariates=["age"]),
        "differences --class A --adjust age",
        DIFFERENCES,
        ("#differences-headline",),
    ),
    "Pathways": Feature(
        lambda analysis, _: analysis.pathways("B"),
        "differences --class B --pathways sets.csv",
        DIFFERENCES | {"differences-level": "B"},
        ("#genes-differences .pathways-lead p",),
    ),
    "Hazard ratio, adjusted": Feature(
        lambda analysis, _: analysis.survival("A"),
        "group --class A",
        {"tab": "explore", "dims": "2"},
        ("#legend .name", "#selection-open-survival", "#survival-forest .point"),
    ),
    "Predictions": Feature(
        lambda analysis, _: analysis.changed(label="few").predictions(),
        "predict --label few",
        {"tab": "predict", "label": "few"},
        ("#predict-next button",),
    ),
    "Freeze a classifier": Feature(
        lambda analysis, _: analysis.freeze(),
        "predict --save saved.json",
        {"tab": "predict", "predict-part": "other"},
        ("#other-freeze-now", ".other-answer >> text=is frozen"),
    ),
    "Replication": Feature(
        lambda analysis, model: analysis.replication(model),
        "predict --model model.json",
        {"tab": "predict", "predict-part": "other"},
        (".other-evidence",),
    ),
}


def cohorts(n: int) -> tuple[AnnData, AnnData]:
    """Two of `n` samples each, with the same classes."""
    X, codes = planted_classes(2 * n, GENES, 4)
    rng, classes = np.random.default_rng(0), np.array(list("ABCD"))[codes]
    sheet = pd.DataFrame(
        {
            "class": classes,
            "few": np.where(np.arange(2 * n) < 24, classes, None),
            "age": rng.integers(30, 80, 2 * n),
            "survival_months": rng.exponential(20 + 10 * codes).round(1),
            "dead": rng.random(2 * n) < 0.7,
        }
    ).add_prefix("S", axis=0)
    known = sorted({gene for genes in shipped_collection("Reactome").values() for gene in genes})
    names = [*known, *(f"LOC{number}" for number in range(GENES))][:GENES]
    both = AnnData(X + 8, sheet, pd.DataFrame(index=names))
    return both[:n].copy(), both[n:].copy()


def in_python(study: AnnData, model: core.FrozenClassifier) -> Iterator[float]:
    def run(feature: Feature) -> None:
        feature.python(core.Analysis(study, label="class"), model)

    for feature in FEATURES.values():
        yield timed(partial(run, feature))[0]


def as_commands(study: AnnData, model: core.FrozenClassifier, folder: Path) -> Iterator[float]:
    study.write_h5ad(folder / "study.h5ad")
    model.save(folder / "model.json")
    for feature in FEATURES.values():
        name, *options = feature.command.split()
        words = [*EIGENSCOPE, name, "study.h5ad", "--label", "class", "--out", "out.csv", *options]
        yield cost(folder, words)[0]


def in_chromium(study: AnnData, model: core.FrozenClassifier, browser: Any) -> Iterator[float]:
    def follow(dashboard: Dashboard, view: dict[str, str], clicks: Clicks) -> None:
        dashboard.open(**view)
        for selector in clicks[:-1]:
            dashboard.page.locator(selector).first.click()
        dashboard.page.wait_for_selector(clicks[-1], state="attached")

    with TemporaryDirectory() as home, running.server(home) as server:
        store, dashboard = Store(server.home), Dashboard(browser, server)
        own = {"study": store.add(Record.of(study, "Planted")), "label": "class"}
        follow(dashboard, {"tab": "data"}, ("#data-grid .ag-row",))
        for title, feature in FEATURES.items():
            view = own | feature.view
            if title == "Replication":
                view["other-classifier"] = store.classifiers.add("First", model)[0].id
            yield timed(partial(follow, dashboard, view, feature.clicks))[0]
        dashboard.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=200, help="the usual size (default: 200)")
    usual, columns = parser.parse_args().samples, []
    with TemporaryDirectory() as name, running.chromium() as browser:
        # The first round only loads and compiles modules.
        for n in (40, usual, 10 * usual):
            study, other = cohorts(n)
            model = core.train_classifier(other, "class")
            ways = in_python(study, model), as_commands(study, model, Path(name))
            columns.append([list(way) for way in (*ways, in_chromium(study, model, browser))])
    rows = (
        [title, *("; ".join(map(format_seconds, sizes)) for sizes in times)]
        for title, times in zip(FEATURES, np.array(columns[1:]).T, strict=True)
    )
    print_table([f"{usual:,}; {10 * usual:,} samples", "Python", "Command", "Chromium"], rows)


if __name__ == "__main__":
    main()
