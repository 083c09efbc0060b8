"""Which samples are of one subject: as the sheet says, or else as their values show."""

import numpy as np
import pandas as pd

from core.geometry import Geometry
from core.geometry.replicates import NOTABLE_SHARE
from core.samples.columns import guess_subject
from core.samples.labels import Labels

# A search finds the pairs of replicates. Without one, it takes this share of the samples in pairs
# for over 5% of cluster-free studies to be called distinct.
NOTABLE_WITHOUT_SEARCH = 1 / 4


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

    Two or three sets of replicates side by side would pass for a cluster. `known` is the mask of
    a sheet's class, which may be made of an experiment's conditions.
    """
    subjects, notes = subjects_in(sheet, subjects)
    codes = None if known is None else known.astype(int)
    share = NOTABLE_SHARE if searched else NOTABLE_WITHOUT_SEARCH
    units = geometry.independent_units(subjects, codes, share)
    if units.max() == geometry.units(subjects).max():
        return units, notes
    in_sets = np.sum(np.bincount(units)[units] > 1)
    return units, (
        *notes,
        f"{in_sets:,} samples look like replicates, or like repeated samples of one patient, and "
        "each set of them counts once. If you know each sample’s subject, name that column "
        "instead.",
    )
