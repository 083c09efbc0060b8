"""The class that each gene marks, and by how much, from the markers of every class."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.analysis.markers import markers
from core.analysis.sample_groups import SampleGroup
from core.common.errors import InputError
from core.ranking.trials import MOST_CLASSES
from core.samples.labels import Classes

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis


_DIRECTIONS = np.array(["lower", "higher", "detected less", "detected more"], dtype=object)


def blank_marks(analysis: Analysis, classes: Classes) -> pd.DataFrame:
    """The columns of `marked_classes`, empty. Z-scores have a difference, and no fold change."""
    size = "difference" if analysis.prepared.scale == "z" else "log2_fold_change"
    columns = {"marked_class": "", "direction": "", size: np.nan}
    possible = 1 < len(classes.names) <= MOST_CLASSES
    return pd.DataFrame(columns if possible else {}, index=analysis.genes.index)


def marked_classes(analysis: Analysis, classes: Classes) -> pd.DataFrame:
    """Per gene, the class that differs most from the other labelled samples; of two, the higher."""
    marks = blank_marks(analysis, classes)
    if marks.empty:
        return marks
    size, best = marks.columns[-1], np.zeros(len(marks))
    for code, name in enumerate(classes.names):
        members = classes.codes == code
        # A class with too few samples to compare is marked by no gene.
        with suppress(InputError):
            sides = SampleGroup(members), SampleGroup(classes.labelled & ~members)
            table = markers(analysis, *sides).table
            effect, change = table["effect"].to_numpy(), table[size].to_numpy()
            detected = np.asarray(table.get("by_detection", False))
            higher = np.where(detected, effect, change) > 0
            strength = np.abs(effect) * (higher | (len(classes.names) > 2))
            better = strength > best
            best[better] = strength[better]
            marks.loc[better, "marked_class"] = name
            marks.loc[better, "direction"] = _DIRECTIONS[2 * detected + higher][better]
            marks.loc[better, size] = change[better]
    return marks
