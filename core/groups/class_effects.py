"""The effects of `find_markers` for every class at once, where no design has to be allowed for."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from core.common.errors import InputError
from core.differential.fold_changes import count_changes, count_sums
from core.differential.moderated_t import fits_of_sides, moderate
from core.groups.markers import marker_effect
from core.preparation.scale import LOG2_UNITS, Scale
from core.stats.contrasts import Moments, class_moments


def class_effects(X: Any, codes: np.ndarray, scale: Scale) -> Iterator[tuple[int, pd.DataFrame]]:
    """Each class's code, and its effect, difference and fold change against the other classes.

    `X` holds logs or z-scores of independent samples, with no gaps. It is read once for the
    moments and once for any counts, however many classes there are. A class that `find_markers`
    would refuse is passed over.
    """
    moments = class_moments(X, codes)
    sizes = moments.sizes
    reads = count_sums(X, codes, len(sizes), np.ones(len(codes)), scale) if scale.counts else None
    for code in np.flatnonzero(np.minimum(sizes, sizes.sum() - sizes) >= 2).tolist():
        fits = fits_of_sides(_against_rest(moments, code))
        if not fits.varies.any():
            continue
        with suppress(InputError):
            columns = {"effect": marker_effect(fits, moderate(fits)), "difference": fits.difference}
            if reads:
                sums, totals = (_sides(part, code) for part in reads)
                columns["log2_fold_change"] = count_changes(sums, totals)
            elif scale in LOG2_UNITS:
                columns["log2_fold_change"] = fits.difference * LOG2_UNITS[scale]
            yield code, pd.DataFrame(columns)


def _against_rest(moments: Moments, code: int) -> Moments:
    """The rest is pooled from its classes: a subtraction would blur a gene that is flat there."""
    others = np.arange(len(moments.sizes)) != code
    rest = Moments(moments.sizes * others, moments.means, moments.variances)
    size, largest = rest.sizes.sum(), np.argmax(rest.sizes)
    return Moments(
        np.array([size, moments.sizes[code]]),
        np.array([moments.means[largest] - rest.offsets[largest], moments.means[code]]),
        np.array([(rest.within + rest.between) / size, moments.variances[code]]),
    )


def _sides(sums: np.ndarray, code: int) -> np.ndarray:
    """From 2 x classes x genes to one block with two sides, the rest first."""
    return np.stack([np.delete(sums, code, axis=1).sum(axis=1), sums[:, code]], axis=1)[:, None]
