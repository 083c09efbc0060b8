"""The class that each gene marks, and by how much, from the markers of every class."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.common.errors import InputError
from core.groups.class_effects import class_effects
from core.groups.markers import find_markers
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
    for code, table in class_tables(analysis, classes):
        effect, change = table["effect"].to_numpy(), table[size].to_numpy()
        detected = np.asarray(table.get("by_detection", False))
        higher = np.where(detected, effect, change) > 0
        strength = np.abs(effect) * (higher | (len(classes.names) > 2))
        better = strength > best
        best[better] = strength[better]
        marks.loc[better, "marked_class"] = classes.names[code]
        marks.loc[better, "direction"] = _DIRECTIONS[2 * detected + higher][better]
        marks.loc[better, size] = change[better]
    return marks


def class_tables(analysis: Analysis, classes: Classes) -> Iterator[tuple[int, pd.DataFrame]]:
    """Each class's code and markers. A class with too few samples to compare is marked by none."""
    prepared, units = analysis.prepared, analysis.units[classes.labelled]
    batch = analysis.record.recipe.batch
    plain = not (batch or prepared.missing.any())
    if plain and prepared.scale != "linear" and len(np.unique(units)) == len(units):
        yield from class_effects(prepared.uncorrected, classes.codes, prepared.scale)
        return
    for code in range(len(classes.names)):
        members = classes.codes == code
        with suppress(InputError):
            found = find_markers(
                prepared.uncorrected,
                members,
                classes.labelled & ~members,
                scale=prepared.scale,
                batch=analysis.column(batch) if batch else None,
                subjects=analysis.units,
                annotations=analysis.known_sheet,
                auc_genes=0,
            )
            yield code, found.table
