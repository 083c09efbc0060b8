"""Which samples are of one subject: as the sheet says, or else as their values show."""

import numpy as np
import pandas as pd

from core.geometry import Geometry
from core.groups.results import FEWEST
from core.samples.columns import guess_subject
from core.samples.folds import merge_units
from core.samples.labels import Labels

# The share of samples in pairs of replicates past which over 5% of cluster-free studies would be
# called distinct. A search is fooled sooner, because it finds the pairs.
FOOLS_A_SEARCH, FOOLS_A_VERDICT = 1 / 8, 1 / 4


def subjects_in(sheet: pd.DataFrame, subjects: Labels) -> tuple[Labels, tuple[str, ...]]:
    if subjects is None and (column := guess_subject(sheet)) is not None:
        return sheet[column], (f"“{column}” was taken to name each sample's subject.",)
    return subjects, ()


def subject_units(
    geometry: Geometry,
    sheet: pd.DataFrame,
    subjects: Labels,
    *,
    searched: bool,
    known: np.ndarray | None = None,
) -> tuple[np.ndarray, tuple[str, ...]]:
    """A number per sample, shared by those that count once, and any notes.

    Unless subjects are named, many apparent replicates are taken for one subject each: two or three
    sets side by side would pass for a cluster. The exception is a `known` class (a mask) made of a
    few such sets, which are then the conditions of an experiment.
    """
    subjects, notes = subjects_in(sheet, subjects)
    units = geometry.units(subjects)
    if subjects is not None:
        return units, notes
    merged = merge_units(units, geometry.apparent_replicates())
    sizes = np.bincount(merged)[merged]
    if (
        merged.max() == units.max()
        or not _could_pass_for_a_group(sizes, searched)
        or (known is not None and min(len(set(merged[side])) for side in (known, ~known)) < FEWEST)
    ):
        return units, notes
    return merged, (
        *notes,
        f"{np.sum(sizes > 1):,} samples look like replicates, or like repeated samples of one "
        "patient, and each set of them counts once. If you know each sample’s subject, name that "
        "column instead.",
    )


def _could_pass_for_a_group(sizes: np.ndarray, searched: bool) -> bool:
    """By the size of each sample's set. A few pairs arise by chance; larger sets seldom do."""
    fools = FOOLS_A_SEARCH if searched else FOOLS_A_VERDICT
    return bool(np.sum(sizes > 2) >= FEWEST or np.mean(sizes > 1) >= fools)
