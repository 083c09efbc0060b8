"""Class labels as integer codes."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from core.common.arguments import per_sample
from core.common.errors import InputError

UNLABELLED = -1
# Accuracy is measured for at most the first number of classes; labels have at most the second.
MOST_CLASSES, MOST_LABELS = 50, 1000

# One entry per sample (list, array or Series), with None or NaN for unlabelled.
Labels = Any


@dataclass(frozen=True)
class Classes:
    """`codes[i]` indexes `names`, or is `UNLABELLED`. Every named class has a sample."""

    codes: np.ndarray
    names: tuple[str, ...]

    @property
    def labelled(self) -> np.ndarray:
        return self.codes != UNLABELLED

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.codes[self.labelled], minlength=len(self.names))

    def among(self, samples: np.ndarray) -> "Classes":
        """The labels of `samples` (positions or a mask), with every other sample unlabelled."""
        codes = np.full(len(self.codes), UNLABELLED)
        codes[samples] = self.codes[samples]
        return self._recoded(codes)

    def take(self, samples: np.ndarray) -> "Classes":
        """The labels of a study that holds `samples` alone."""
        return self._recoded(self.codes[samples])

    def _recoded(self, codes: np.ndarray) -> "Classes":
        """Without the classes that have lost every sample."""
        present = np.unique(codes[codes != UNLABELLED])
        renumbered = np.where(codes == UNLABELLED, UNLABELLED, present.searchsorted(codes))
        return Classes(renumbered, tuple(self.names[code] for code in present))


def encode_labels(labels: Labels, n_samples: int) -> Classes:
    """Code labels in sorted order of their names, so that sample order does not matter."""
    if isinstance(labels, Classes):
        return labels
    if labels is None:
        return Classes(np.full(n_samples, UNLABELLED), ())
    values = per_sample(labels)
    if values.shape != (n_samples,):
        found = f"{values.size} labels" if values.ndim < 2 else f"labels of shape {values.shape}"
        raise InputError(f"There are {found} for {n_samples} samples.")
    codes, distinct = pd.factorize(values)
    names, recode = np.unique([label_text(value) for value in distinct], return_inverse=True)
    return Classes(np.append(recode, UNLABELLED)[codes], tuple(names.tolist()))


def label_text(value: object) -> str:
    """A label as users wrote it: a gap turns a column of 1 and 2 into 1.0 and 2.0."""
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    whole = isinstance(value, float) and value.is_integer()
    return f"{value:.0f}" if whole else str(value)
