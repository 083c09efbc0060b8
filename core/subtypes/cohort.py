"""The samples as the search takes them: checked, filled, and rid of what is set aside."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from core.common.arguments import several
from core.common.arrays import evenly
from core.common.errors import InputError
from core.common.wording import counted
from core.geometry import Geometry
from core.geometry.duplicates import NEIGHBOURS, linked_groups
from core.geometry.matrix import Matrix, checked_matrix
from core.groups.results import FEWEST
from core.groups.subjects import subject_units, subjects_in
from core.groups.verdict import checked_sheet
from core.quality import SampleQuality, assess_quality
from core.quality.checks import MOST_SAMPLES_FOR_COPIES
from core.samples.folds import merge_units
from core.samples.labels import Labels
from core.subtypes.causes import QUALITY, sex_genes, without
from core.subtypes.views import GENES, block, most_variable

MOST_MISSING = 0.5
FEWEST_CELLS, MOST_IN_BULK = 300, 5000


@dataclass(frozen=True)
class Cohort:
    """`geometry` is for verdicts, and `usable` are the samples that are divided.

    `units` number the subjects, and `copies` the sets of near-duplicates. `sex` is high in
    males, if the genes' names tell. `as_cells` sends it to the search for single cells.
    """

    values: Matrix
    geometry: Geometry
    sheet: pd.DataFrame
    roles: Mapping[str, str] | None
    quality: SampleQuality
    units: np.ndarray
    copies: np.ndarray
    usable: np.ndarray
    sex: np.ndarray | None
    notes: tuple[str, ...]
    as_cells: bool = False

    def take(self, rows: np.ndarray) -> "Cohort":
        """The samples at the sorted positions `rows`, on the genes that vary among them."""
        values = self.values[rows]
        return replace(
            self,
            values=values,
            geometry=_geometry(values),
            sheet=self.sheet.iloc[rows],
            quality=self.quality.take(rows),
            units=self.units[rows],
            copies=self.copies[rows],
            usable=self.usable[rows],
            sex=None if self.sex is None else self.sex[rows],
        )

    def independent(self, rng: np.random.Generator) -> np.ndarray:
        """Usable samples, replicates once, in a random order that ignores the file's.

        Replicates would each look like a cluster, while a subject's other tissues may be one.
        """
        near = self.geometry.neighbours(NEIGHBOURS)[0]
        own = np.logical_and.accumulate(self.units[near] == self.units[:, None], axis=1)
        order = np.argsort(rng.permutation(self.geometry.n)[self.geometry.ranks])
        order = order[self.usable[order]]
        return order[np.sort(np.unique(linked_groups(near, own)[order], return_index=True)[1])]


def read_cohort(
    X: Any,
    annotations: pd.DataFrame | None,
    subjects: Labels,
    roles: Mapping[str, str] | None,
    quality: SampleQuality | None,
    set_aside: Sequence[str],
) -> Cohort:
    names = X.columns if isinstance(X, pd.DataFrame) else ()
    values, missing, genes = _filled(X.X if isinstance(X, Geometry) else X)
    geometry = X if isinstance(X, Geometry) else _geometry(values)
    sheet = checked_sheet(annotations, geometry.n)
    quality = quality or assess_quality(geometry, missing=missing)
    cells = geometry.n >= FEWEST_CELLS and _mostly_undetected(values)
    as_cells = cells or geometry.n > MOST_IN_BULK
    if as_cells:
        copies = _exact_copies(geometry)
        subjects, notes = subjects_in(sheet, subjects)
        units = merge_units(copies, None if cells else subjects)
        if cells and subjects is not None and pd.Series(subjects).dropna().duplicated().any():
            notes = ("Each cell counts as a sample, so verdicts hold for these subjects alone.",)
    else:
        copies = geometry.near_duplicates()
        units, notes = subject_units(geometry, sheet, subjects, searched=True)
    usable = np.ones(geometry.n, bool) if missing is None else missing <= MOST_MISSING
    if missing is not None:
        notes += (
            "Missing values were filled with each gene's mean, and "
            f"{counted((~genes).sum(), 'gene')} and {counted((~usable).sum(), 'sample')} "
            "with over half missing were left out.",
        )
    sexes = sex_genes(names[genes]) if len(names) else np.zeros(values.shape[1])
    causes = list(dict.fromkeys(several(set_aside)))
    # Too few to be a branch, failed samples can only fill the gaps between subtypes.
    if QUALITY in causes or 0 < quality.failed.sum() < FEWEST:
        usable &= ~quality.failed
        causes = [cause for cause in causes if cause != QUALITY]
        notes += (f"Left out for poor quality: {counted(quality.failed.sum(), 'sample')}.",)
    sex = None
    if causes:
        values = without(causes, values, sheet, quality, sexes, usable)
        geometry = _geometry(values)
    elif sexes.any():
        sex = values[:, sexes != 0] @ sexes[sexes != 0]
    return Cohort(
        values, geometry, sheet, roles, quality, units, copies, usable, sex, notes, as_cells
    )


def _mostly_undetected(values: Matrix) -> bool:
    """As in single cells. Scaling or batch correction moves the zeros, but leaves them tied."""
    some = block(values[evenly(values.shape[0], FEWEST_CELLS)][:, evenly(values.shape[1], GENES)])
    some, run = np.sort(some[:, np.ptp(some, axis=0) > 0], axis=0), len(some) // 50
    return bool(some.size and np.mean(some[run:] == some[:-run]) > 0.5)


def _exact_copies(geometry: Geometry) -> np.ndarray:
    """A number per sample, shared by its copies, without a search for neighbours."""
    weights = np.random.default_rng(0).standard_normal((geometry.n_genes, 2), np.float32)
    X = geometry.X
    sums = np.column_stack([X @ each for each in weights.T]) if sparse.issparse(X) else X @ weights
    return np.unique(sums, return_inverse=True, axis=0)[1].ravel()


def _geometry(values: Matrix) -> Geometry:
    # So many samples are only checked on it, and their verdicts choose genes part by part.
    whole = values.shape[1] <= GENES or values.shape[0] > MOST_SAMPLES_FOR_COPIES
    return Geometry(values if whole else values[:, most_variable(values)])


def _filled(X: Any) -> tuple[Matrix, np.ndarray | None, np.ndarray]:
    """The matrix without gaps, each sample's share of them, and a mask of the genes kept."""
    values = X if sparse.issparse(X) else np.asarray(X)
    gaps = None
    if not sparse.issparse(values) and values.ndim == 2 and values.dtype.kind == "f":
        gaps = np.isnan(values)
    if gaps is None or not gaps.any():
        values = checked_matrix(values)
        return values, None, np.ones(values.shape[1], bool)
    genes = gaps.mean(axis=0) <= MOST_MISSING
    if not genes.any():
        raise InputError("Every gene is missing in over half of the samples, which is too many.")
    values, gaps = values[:, genes], gaps[:, genes]
    filled = np.where(gaps, np.nanmean(values, axis=0), values)
    return checked_matrix(filled), gaps.mean(axis=1), genes
