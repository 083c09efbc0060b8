"""When labels are enough to quote an accuracy. Explore, Genes and Predict all ask here."""

import numpy as np

from core.samples.labels import Classes

# With fewer, a class would be tested on a single sample or trained on three.
FEWEST_UNITS = 6
TOO_FEW_LABELS = (
    "There are too few labels to measure accuracy. Label at least "
    f"{FEWEST_UNITS} independent samples or subjects in each of two classes."
)


def unit_counts(classes: Classes, units: np.ndarray) -> np.ndarray:
    """How many independent samples or subjects each class has."""
    known = classes.labelled
    count = len(classes.names)
    pairs = np.unique(units[known].astype(np.int64) * count + classes.codes[known])
    return np.bincount(pairs % max(count, 1), minlength=count)


def enough_labels(classes: Classes, units: np.ndarray) -> bool:
    return int(np.sum(unit_counts(classes, units) >= FEWEST_UNITS)) > 1
