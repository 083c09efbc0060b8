"""The unit of prepared values and, for counts, the way back from their logs to reads."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from core.common.arrays import evenly
from core.preparation.recipe import DEPTH_NORMALISATIONS, Recipe

LOG2_UNITS = {"log2": 1.0, "ln": 1 / np.log(2)}
# Only sequencing leaves this share of exact zeros, and its faintest values are single reads.
MANY_ZEROS = 0.3
_GLANCE_CELLS = 500_000


@dataclass(frozen=True)
class Counts:
    """Values are log(amount + `offset`); an amount of 1 in sample i stands for `reads[i]` reads."""

    offset: float
    reads: np.ndarray


class Scale(str):
    """The text "log2", "ln", "linear" or "z". For counts it also tells how they were logged."""

    counts: Counts | None

    def __new__(cls, name: str, counts: Counts | None = None) -> "Scale":
        scale = super().__new__(cls, name)
        scale.counts = counts
        return scale


def describe_scale(name: str, X: Any, recipe: Recipe, totals: np.ndarray) -> Scale:
    """`X` is the matrix as in the file, and `totals` are its sums for the samples kept."""
    if name not in LOG2_UNITS or (recipe.log and not recipe.offset):
        return Scale(name)
    rows = evenly(X.shape[0], max(4, _GLANCE_CELLS // X.shape[1]))
    glance = X.tocsr()[rows].toarray() if sparse.issparse(X) else np.asarray(X[rows])
    positive, zeros = glance[glance > 0].astype(float), np.mean(glance == 0)
    if not positive.size or (glance < 0).any() or recipe.zero_is_missing:
        return Scale(name)
    faintest = float(np.quantile(positive, 0.05))
    if not recipe.log:
        if zeros < MANY_ZEROS or recipe.normalise != "none" or recipe.floor is not None:
            return Scale(name)
        base = 10.0 if recipe.unit == "log10" else 2 ** LOG2_UNITS[name]
        return Scale(name, Counts(1.0, np.full(len(totals), 1 / (base**faintest - 1))))
    by_depth = recipe.normalise in DEPTH_NORMALISATIONS
    if not by_depth and not zeros:
        return Scale(name)
    one_read = faintest if zeros >= MANY_ZEROS else min(1.0, faintest)
    if np.all(positive == np.rint(positive)):
        one_read = 1.0
    sizes = totals / recipe.depth if by_depth else np.ones(len(totals))
    return Scale(name, Counts(recipe.offset, sizes / one_read))
