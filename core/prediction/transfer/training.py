"""Fit the summary, and test and calibrate its rule on samples that are held out."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.prediction.transfer.confidence import LEAST_STRANGE, Calibration
from core.prediction.transfer.ranks import rank_steps
from core.prediction.transfer.rule import Readings, Rule, Shape
from core.prediction.transfer.summary import Summary, summarise
from core.samples.folds import stratified_folds
from core.stats.inference import auc

FOLDS = 5
# Many plain votes travel best. Another shape must be clearly better in the first study.
MANY_MARKERS, FEW_MARKERS, CLEARLY = 400, 20, 2.0
MOST_SAMPLES, MOST_VALUES, LEAST_EACH = 5000, 60_000_000, 30
# With no sample to spare for a test, a classifier claims nothing.
UNTESTED = Calibration(
    temperature=1e5,
    likeness=0.0,
    shift=0.0,
    foreign=0.0,
    strangeness=LEAST_STRANGE,
    misfit=1.0,
    misfit_between=1.0,
    margin=0.0,
)


class Check(NamedTuple):
    """One class in the first study, on held-out samples. Both are None if too few could be.

    `recall` is the share of its samples that were recognised, and `z` their lead in votes over
    the other samples, as Mann and Whitney's standard score.
    """

    recall: float | None
    z: float | None


@dataclass(frozen=True)
class Fit:
    """All that labels and values decide; `summary` describes the genes at the positions `kept`."""

    kept: np.ndarray
    summary: Summary
    shape: Shape
    calibration: Calibration
    checks: tuple[Check, ...]


def training_rows(codes: np.ndarray, n_genes: int) -> np.ndarray:
    """The labelled samples. Of a very large study, a random draw that spares the small classes."""
    most, sizes = min(MOST_SAMPLES, MOST_VALUES // n_genes), np.bincount(codes[codes >= 0])
    each = np.arange(LEAST_EACH, max(most, LEAST_EACH) + 1)
    cap = each[np.minimum(sizes, each[:, None]).sum(axis=1) <= most].max(initial=LEAST_EACH)
    rng = np.random.default_rng(0)
    drawn = [rng.permutation(np.flatnonzero(codes == code))[:cap] for code in range(len(sizes))]
    return np.sort(np.concatenate(drawn))


def fit(
    scores: np.ndarray,
    codes: np.ndarray,
    units: np.ndarray | None = None,
    n_genes: int | None = None,
    panel: np.ndarray | None = None,
    programmes: np.ndarray | None = None,
) -> Fit:
    """`scores` are `normal_scores` of labelled samples; `panel` has the only possible markers."""
    n_genes = n_genes if panel is None else len(panel)
    counts = [n_genes] if n_genes else [MANY_MARKERS, FEW_MARKERS * (codes.max() + 1) // 2]
    shapes = [
        Shape(int(count), discounts, bool(n_genes))
        for discounts in (False, True)
        for count in counts
    ]
    kept, summary = summarise(scores, codes, n_genes, panel)
    folds = stratified_folds(codes, units, FOLDS)
    # These very labels may have chosen a panel, so it gets no more credit than one chosen afresh.
    panels = [None] if panel is None else [panel, None]
    trials = [_held_out(scores, codes, folds, shapes, n_genes, each, programmes) for each in panels]
    truth = codes[trials[0][0]]
    if len(np.unique(truth)) < 2:
        return Fit(kept, summary, shapes[0], UNTESTED, (Check(None, None),) * len(summary.means))
    best = _best_shape(trials[0][1], truth)
    tested = min((read[best] for _, read in trials), key=lambda r: _credit(r, truth).sum())
    checks = tuple(_check(tested.votes, truth, code) for code in range(len(summary.means)))
    return Fit(kept, summary, shapes[best], Calibration.fit(tested, truth), checks)


def _held_out(
    scores: np.ndarray,
    codes: np.ndarray,
    folds: np.ndarray,
    shapes: list[Shape],
    n_genes: int | None,
    panel: np.ndarray | None,
    programmes: np.ndarray | None,
) -> tuple[np.ndarray, list[Readings]]:
    """The samples that could be tested, and their readings by each shape. Folds choose genes."""
    rows, parts = [], []
    for fold in np.unique(folds):
        test = folds == fold
        # A class with one subject stays in training, and is never tested.
        test &= np.isin(codes, codes[~test])
        if test.any():
            kept, summary = summarise(scores[~test], codes[~test], n_genes, panel)
            steps = rank_steps(scores[np.ix_(test, kept)])
            rows += np.flatnonzero(test).tolist()
            own = None if programmes is None else programmes[kept]
            parts.append([Rule.fit(summary, shape, None, own).read(steps) for shape in shapes])
    return np.array(rows, dtype=int), [Readings.joined(each) for each in zip(*parts, strict=True)]


def _credit(readings: Readings, truth: np.ndarray) -> np.ndarray:
    """Each sample's part in the balanced accuracy, times the number of classes."""
    return (readings.votes.argmax(axis=1) == truth) / np.bincount(truth)[truth]


def _best_shape(readings: list[Readings], truth: np.ndarray) -> int:
    gains = np.array([_credit(each, truth) - _credit(readings[0], truth) for each in readings])
    clear = gains.sum(axis=1) > CLEARLY * np.linalg.norm(gains, axis=1)
    return int(np.argmax(gains.sum(axis=1) * clear))


def _check(votes: np.ndarray, truth: np.ndarray, code: int) -> Check:
    members = truth == code
    if not members.any():
        return Check(None, None)
    recall = np.mean(votes[members].argmax(axis=1) == code)
    return Check(round(float(recall), 3), round(lead_z(lead(votes, code), members), 2))


def lead(votes: np.ndarray, code: int) -> np.ndarray:
    """How far each sample's vote for a class is ahead of its best vote for another."""
    return votes[:, code] - np.delete(votes, code, axis=1).max(axis=1)


def lead_z(values: np.ndarray, members: np.ndarray) -> float:
    """Mann and Whitney's standard score for the members' values being the higher."""
    a, b = members.sum(), (~members).sum()
    return float((auc(values[:, None], members)[0] - 0.5) / np.sqrt((a + b + 1) / (12 * a * b)))
