"""`predict_labels` on the tumour set: errors, confidence, hidden classes, doubts and labelling.

python -m benchmarks.predictions errors unfamiliar doubts next speed --data DIR --cohorts DIR
"""

import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.semi_supervised import LabelSpreading
from sklearn.svm import SVC

import core
from benchmarks.common import DEFAULT_DATA, argument_parser, print_table
from benchmarks.subtypes import DEVELOPMENT, SET_ASIDE, four_subtypes, tumour_set
from core.prediction.familiarity import strangeness
from core.prediction.learning import class_scores
from core.prediction.next_labels import doubts_of, label_next
from core.prediction.space import Space
from core.prediction.within import CONFIDENT, Predictions, predict
from core.samples.labels import UNLABELLED, encode_labels
from core.subtypes.views import most_variable

HALVES = {"development": DEVELOPMENT, "set aside": SET_ASIDE}
SMALLEST_CLASS = 6
# Labels per class; a share means that share of each class.
SETTINGS = (3, 0.5)


class Cohort(NamedTuple):
    """The classes of six or more samples, on the variable genes."""

    X: np.ndarray
    truth: np.ndarray
    space: Space
    units: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, labels: np.ndarray) -> "Cohort":
        names, sizes = np.unique(labels, return_counts=True)
        kept = np.isin(labels, names[sizes >= SMALLEST_CLASS])
        X, truth = X[kept], np.unique(labels[kept], return_inverse=True)[1]
        X = X[:, most_variable(X)]
        return cls(X, truth, Space.of(X), core.Geometry(X).units())

    def predict(self, labels: np.ndarray, shown: np.ndarray) -> Predictions:
        names = np.where(shown, labels.astype(str), "")
        return predict(self.space, encode_labels(names, len(names)), self.units)


def draw(truth: np.ndarray, per_class: float, rng: np.random.Generator) -> np.ndarray:
    shown = np.zeros(len(truth), dtype=bool)
    for code in np.unique(truth):
        members = rng.permutation(np.flatnonzero(truth == code))
        shown[members[: int(per_class if per_class >= 1 else per_class * len(members))]] = True
    return shown


def balanced_error(truth: np.ndarray, calls: np.ndarray) -> float:
    return float(pd.Series(truth != calls).groupby(truth).mean().mean())


def calls(cohort: Cohort, truth: np.ndarray, shown: np.ndarray) -> dict[str, float]:
    found, rest = cohort.predict(truth, shown), truth[~shown]
    called = found.unlabelled["label"].astype(int).to_numpy()
    sure = found.unlabelled["confidence"].to_numpy() >= CONFIDENT
    error, expected = balanced_error(rest, called), found.accuracy
    quoted = {}
    if expected.value is not None and expected.low is not None:
        quoted = {"expected error": 1 - expected.value, "error where one is expected": error}
        quoted["worse than the interval"] = 1 - error < expected.low
    right = {"confident": sure.mean(), "confident and right": (sure & (called == rest)).mean()}
    return {"error": error, **right, **quoted}


def errors(cohort: Cohort, per_class: float, rng: np.random.Generator) -> dict[str, float]:
    X, truth = cohort.X, cohort.truth
    shown = draw(truth, per_class, rng)
    svm = SVC(kernel="linear").fit(X[shown], truth[shown]).predict(X[~shown])
    spread = LabelSpreading("knn").fit(X, np.where(shown, truth, UNLABELLED)).transduction_
    peers = {"linear SVM": svm, "LabelSpreading": spread[~shown]}
    return calls(cohort, truth, shown) | {
        name: balanced_error(truth[~shown], called) for name, called in peers.items()
    }


def shuffled(cohort: Cohort, per_class: float, rng: np.random.Generator) -> dict[str, float]:
    truth = rng.permutation(cohort.truth)
    found = calls(cohort, truth, draw(truth, per_class, rng))
    chance = 1 - 1 / (truth.max() + 1)
    return {"error": found["error"], "guessing": chance, "confident": found["confident"]}


def unfamiliar(cohort: Cohort, per_class: float, rng: np.random.Generator) -> dict[str, float]:
    truth, shown = cohort.truth, draw(cohort.truth, per_class, rng)
    row = {"flagged, no class hidden": 1 - cohort.predict(truth, shown).unlabelled.familiar.mean()}
    if truth.max() > 1:
        hidden = truth == rng.integers(truth.max() + 1)
        table = cohort.predict(truth, shown & ~hidden).table
        row["hidden class flagged"] = 1 - table["familiar"][hidden].mean()
        row["others flagged"] = 1 - table["familiar"][~hidden & ~shown].mean()
        row["hidden class confident"] = (table["confidence"][hidden] >= CONFIDENT).mean()
    return row


def doubts(cohort: Cohort, share: float, rng: np.random.Generator) -> dict[str, float]:
    truth, k = cohort.truth, cohort.truth.max() + 1
    wrong = rng.permutation(len(truth)) < max(1, share * len(truth))
    labels = (truth + wrong * rng.integers(1, k, len(truth))) % k
    doubted = cohort.predict(labels, np.ones(len(truth), dtype=bool)).table["doubtful"]
    return {"changed labels listed": doubted[wrong].mean(), "others listed": doubted[~wrong].mean()}


def labelling(cohort: Cohort, start: float, rng: np.random.Generator) -> dict[str, float]:
    """Errors on a third of each class that is never labelled, as labels are added one by one."""
    truth, k = cohort.truth, cohort.truth.max() + 1
    test = draw(truth, 1 / 3, rng)
    first = draw(np.where(test, k, truth), start, rng) & ~test
    # Test samples share a unit with a label, which puts them last in line.
    units = np.where(test, np.flatnonzero(first)[0], np.arange(len(truth)))
    row = {}
    for order in ("suggested", "random"):
        shown, queue = first.copy(), list(rng.permutation(np.flatnonzero(~first & ~test)))
        while (count := shown.sum()) <= (4 if order == "suggested" else 6) * k:
            scores = class_scores(cohort.space, codes := np.where(shown, truth, UNLABELLED), k)
            if count % k == 0:
                error = balanced_error(truth[test], scores[test].argmax(axis=1))
                row[f"{order}, {count // k} a class"] = error
            if order == "suggested":
                strange = strangeness(cohort.space, codes, scores, cohort.units, 0) > 0
                queue = label_next(cohort.space, shown, doubts_of(scores, strange), units)[:1]
            added, queue = queue[: 1 if order == "suggested" else k], queue[k:]
            shown[added] = True
    return row


PARTS: dict[str, list[tuple[Any, tuple[float, ...]]]] = {
    "errors": [(errors, SETTINGS), (shuffled, SETTINGS)],
    "unfamiliar": [(unfamiliar, SETTINGS)],
    "doubts": [(doubts, (0.05,))],
    "next": [(labelling, (2,))],
}


def report(halves: dict[str, list[Cohort]], part: str, draws: int) -> None:
    """Each figure is the mean over cohorts of the mean over draws."""
    for measure, settings in PARTS[part]:
        columns = {}
        for half, cohorts in halves.items():
            for setting in settings:
                rng = np.random.default_rng(0)
                each = [[measure(cohort, setting, rng) for _ in range(draws)] for cohort in cohorts]
                means = [pd.DataFrame(rows, dtype=float).mean() for rows in each]
                columns[f"{half}, {setting}"] = pd.DataFrame(means).mean()
        table = pd.DataFrame(columns)
        print_table([measure.__name__, *table.columns], table.itertuples())


def cells(n: int, genes: int = 20_000, types: int = 10) -> tuple[Any, np.ndarray]:
    """Logged counts, about 700 to a cell, of which a tenth fall on its type's own 100 genes."""
    rng, truth = np.random.default_rng(0), np.arange(n) % types
    common = (genes * rng.random((n, 630), np.float32) ** 3).astype(np.int32)
    own = 1000 + 100 * truth[:, None] + rng.integers(100, size=(n, 70))
    hits = np.hstack([common, own], dtype=np.int32).ravel()
    starts = np.arange(n + 1, dtype=np.int32) * 700
    X = sparse.csr_array((np.ones(hits.size, np.float32), hits, starts), (n, genes))
    X.sum_duplicates()
    return X.log1p(), truth


def report_speed() -> None:
    rows, predict_labels = [], core.predict_labels
    for X, truth in ((four_subtypes(200), np.arange(200) % 4), cells(100_000)):
        for per_class in SETTINGS:
            shown = draw(truth, per_class, np.random.default_rng(0))
            start = time.process_time()
            table = predict_labels(X, np.where(shown, truth, np.nan))
            seconds, error = time.process_time() - start, (table["label"] != truth)[~shown].mean()
            rows.append((f"{X.shape[0]:,} x {X.shape[1]:,}", shown.sum(), seconds, error))
    print_table(("Matrix", "Labels", "CPU seconds", "Error"), rows)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("parts", nargs="+", choices=(*PARTS, "speed"))
    parser.add_argument("--half", choices=HALVES, help="run one half alone")
    parser.add_argument("--cohorts", type=Path, default=DEFAULT_DATA.with_name("cohorts"))
    parser.add_argument("--draws", type=int, default=10)
    options = parser.parse_args()
    if "speed" in options.parts:
        report_speed()
    if parts := [part for part in options.parts if part in PARTS]:
        studies = tumour_set([options.data, options.cohorts])
        halves = {
            half: [Cohort.of(*studies[n]) for n in names]
            for half, names in HALVES.items()
            if options.half in (None, half)
        }
        for part in parts:
            report(halves, part, options.draws)


if __name__ == "__main__":
    main()
