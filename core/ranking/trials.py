"""The splits of an accuracy curve: who trains, who is tested, whose labels the ranking sees."""

from dataclasses import dataclass

import numpy as np

from core.common.errors import InputError
from core.common.wording import counted, listed
from core.ranking.draws import draw_per_class
from core.samples.folds import scorable_split
from core.samples.labels import MOST_CLASSES, Classes
from core.samples.testable import TOO_FEW_LABELS, enough_labels

TRAIN_SHARE = 0.6
MOST_SAMPLES = 1000


@dataclass(frozen=True)
class Trial:
    """Sample positions. `revealed` is the part of `train` whose labels the ranking may read."""

    train: np.ndarray
    test: np.ndarray
    revealed: np.ndarray


def draw_trial(
    codes: np.ndarray, units: np.ndarray, per_class: int | None, rng: np.random.Generator
) -> Trial:
    train, test = scorable_split(codes, units, TRAIN_SHARE, rng)
    return Trial(train, test, draw_per_class(train, codes, units, per_class, rng))


def require_testable(classes: Classes, units: np.ndarray) -> None:
    if len(classes.names) > MOST_CLASSES:
        raise InputError(
            f"The labels take {len(classes.names):,} values, and accuracy is measured for at most "
            f"{MOST_CLASSES} classes. Choose a column of classes."
        )
    if not enough_labels(classes, units):
        raise InputError(TOO_FEW_LABELS)


def trial_notes(
    classes: Classes, units: np.ndarray, trial: Trial, per_class: int | None
) -> list[str]:
    names = np.array(classes.names)
    trained, tested = (
        np.bincount(classes.codes[part], minlength=len(names)) for part in (trial.train, trial.test)
    )
    notes = []
    if (distinct := len(np.unique(units))) < len(units):
        notes.append(
            "Samples of one subject, and replicates, never test each other "
            f"({len(units):,} samples count as {distinct:,})."
        )
    if per_class and (trained < per_class).any():
        short = listed(names[trained < per_class])
        notes.append(f"Fewer than {per_class} training labels exist for {short}; all were used.")
    if not tested.all():
        notes.append(f"No sample is left to test for {listed(names[tested == 0])}.")
    if (largest := tested.max() / tested.sum()) > 1.3 / len(names):
        notes.append(f"Always guessing the largest class would be right {largest:.0%} of the time.")
    if len(trial.test) < 15:
        notes.append(
            f"The curve is rough: each test has only {counted(len(trial.test), 'sample')}."
        )
    return notes
