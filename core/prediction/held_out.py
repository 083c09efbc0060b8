"""Each labelled sample scored without its own label, and the accuracy that this promises."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from core.prediction.learning import class_scores
from core.prediction.space import Space
from core.samples.labels import UNLABELLED, Classes
from core.samples.testable import TOO_FEW_LABELS, enough_labels, unit_counts

# A small study withholds one unit at a time; a large one affords fewer fits.
FEWEST_FOLDS, MOST_FOLDS, SAMPLES_IN_ALL_FITS = 8, 30, 6000
INTERVAL = 0.95


@dataclass(frozen=True)
class HeldOut:
    """`rows` are the labelled samples whose class kept a label while theirs was withheld.

    In `weights` each class counts equally and each unit once; they add up to the number of
    independent tests that this is worth.
    """

    rows: np.ndarray
    codes: np.ndarray
    scores: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, space: Space, classes: Classes, units: np.ndarray, seed: int) -> "HeldOut":
        codes, k = classes.codes, len(classes.names)
        folds = _folds(space, classes.labelled, units)
        scores, tested = np.zeros((len(codes), k)), np.zeros(len(codes), dtype=bool)
        for fold in range(folds.max() + 1):
            withheld = folds == fold
            kept = np.where(withheld, UNLABELLED, codes)
            scores[withheld] = class_scores(space, kept, k, seed)[withheld]
            # With one class left there is no choice to get right.
            if len(left := np.unique(kept[kept != UNLABELLED])) > 1:
                tested[withheld] = np.isin(codes[withheld], left)
        rows = np.flatnonzero(tested)
        return cls(rows, codes[rows], scores[rows], _weights(codes[rows], units[rows]))


@dataclass(frozen=True)
class ExpectedAccuracy:
    """How often a prediction is right, with every class counting equally.

    Attributes
    ----------
    value, low, high : float or None
        The share of labelled samples that were put in their class while their subject's labels
        were withheld, and its 95% interval. None if the labels are too few.
    chance : float
        What guessing would score.
    """

    value: float | None
    low: float | None
    high: float | None
    chance: float

    @classmethod
    def of(cls, held_out: HeldOut, classes: Classes, units: np.ndarray) -> "ExpectedAccuracy":
        chance, tests = 1 / len(classes.names), held_out.weights.sum()
        if not (tests and enough_labels(classes, units)):
            return cls(None, None, None, chance)
        right = held_out.weights @ (held_out.scores.argmax(axis=1) == held_out.codes)
        value = float(min(right / tests, 1))
        # Jeffreys' interval.
        ends = betaincinv(
            right + 0.5, tests - right + 0.5, [0.5 - INTERVAL / 2, 0.5 + INTERVAL / 2]
        )
        return cls(value, min(float(ends[0]), value), max(float(ends[1]), value), chance)

    @property
    def beats_guessing(self) -> bool:
        """The whole interval lies above chance."""
        return self.low is not None and self.low > self.chance

    @property
    def sentence(self) -> str:
        """The one statement of accuracy that every screen and file quotes."""
        if self.value is None:
            return TOO_FEW_LABELS
        said = (
            f"For samples like the labelled ones, the expected accuracy is {self.value:.0%} "
            f"(between {self.low:.0%} and {self.high:.0%})"
        )
        if self.beats_guessing:
            return f"{said}; guessing gives {self.chance:.0%}."
        return f"{said}, which is not reliably better than the {self.chance:.0%} of guessing."


def untested_classes(classes: Classes, units: np.ndarray) -> list[str]:
    """Those with one independent label, which cannot both teach and test."""
    counts = unit_counts(classes, units)
    return [name for name, count in zip(classes.names, counts, strict=True) if count < 2]


def _folds(space: Space, labelled: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Units are dealt out along the first axis, so no fold depends on a label or on their order."""
    _, unit_of = np.unique(units[labelled], return_inverse=True)
    along = np.bincount(unit_of, space.places[labelled, 0]) / np.bincount(unit_of)
    count = np.clip(SAMPLES_IN_ALL_FITS // len(units), FEWEST_FOLDS, MOST_FOLDS)
    folds = np.full(len(units), -1)
    folds[labelled] = (np.argsort(np.argsort(along)) % count)[unit_of]
    return folds


def _weights(codes: np.ndarray, units: np.ndarray) -> np.ndarray:
    if not len(codes):
        return np.zeros(0)
    _, unit_of, copies = np.unique(units, return_inverse=True, return_counts=True)
    _, class_of = np.unique(codes, return_inverse=True)
    shares = 1 / copies[unit_of]
    sizes = np.bincount(class_of, shares)
    return shares / sizes[class_of] * len(sizes) / (1 / sizes).sum()
