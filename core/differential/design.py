"""Who is compared with whom: one row per subject and side, and the blocks to compare within."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from core.common.arguments import sample_mask
from core.common.arrays import dense
from core.common.errors import InputError
from core.differential.conditions import Conditions
from core.differential.linear_model import averaging
from core.differential.moderated_t import fit_genes
from core.samples.folds import subject_codes
from core.samples.labels import Labels, encode_labels

# A paired test ignores subjects seen on one side only, so most of the smaller side must pair up.
PAIRED_SHARE = 2 / 3
# Sides whose mixes of tissues overlap less than this differ by tissue, and that is the question.
SHARED_MIX = 0.6


@dataclass(frozen=True)
class Comparison:
    """`rows[i]` is the row that sample i is averaged into, or -1. The rest are per row."""

    rows: np.ndarray
    inside: np.ndarray
    batches: np.ndarray
    blocks: np.ndarray
    notes: tuple[str, ...] = ()

    @property
    def sizes(self) -> tuple[int, int]:
        return int(self.inside.sum()), int((~self.inside).sum())


def two_sides(members: Any, others: Any, n_samples: int) -> tuple[np.ndarray, np.ndarray, str]:
    """Masks that do not overlap, and a note if they did. `others` defaults to the rest."""
    members = sample_mask(members, n_samples)
    others = ~members if others is None else sample_mask(others, n_samples)
    shared = members & others
    if not shared.any():
        return members, others, ""
    count = f"{shared.sum():,} of the samples are in both groups"
    if (shared == members).all():
        return members, others & ~shared, f"{count}, and count for the selection only."
    if (shared == others).all():
        return members & ~shared, others, f"{count}, and count for the other group only."
    return members & ~shared, others & ~shared, f"{count}, and are left out."


def plan_comparison(
    members: np.ndarray, others: np.ndarray, batch: Labels, subjects: Labels
) -> Comparison:
    """A row per subject and side. Subjects on both sides are paired, or count on one side."""
    n = len(members)
    used = members | others
    units, found = np.unique((2 * subject_codes(subjects, n) + members)[used], return_inverse=True)
    rows = np.full(n, -1)
    rows[used] = found
    inside, subject = units % 2 == 1, units // 2
    notes = []
    batches = _row_batches(encode_labels(batch, n).codes[used], found)
    if batches.any() and _on_both_sides(batches, inside).any():
        notes.append(_batch_note(batches, inside))
    elif batches.any():
        batches = np.zeros_like(batches)
        notes.append(
            "No batch holds samples of both sides, so the group and the batch cannot be told "
            "apart. Any of these differences may be the batch's."
        )
    return _settle_pairs(Comparison(rows, inside, batches, batches, tuple(notes)), subject)


def split_by_condition(subjects: Comparison, conditions: Conditions) -> Comparison:
    """A row per subject, side and condition, so that only true repeats share one."""
    used = subjects.rows >= 0
    count = int(conditions.codes.max()) + 1
    keys, found = np.unique((subjects.rows * count + conditions.codes)[used], return_inverse=True)
    rows = np.full(len(used), -1)
    rows[used] = found
    owner, condition = np.divmod(keys, count)
    inside, batches, blocks = (
        subjects.inside[owner],
        subjects.batches[owner],
        subjects.blocks[owner],
    )
    notes = []
    if len(keys) < used.sum():
        notes.append(
            f"Repeated samples of one subject are averaged, so {used.sum():,} samples count as "
            f"{len(keys):,}."
        )
    if len(keys) > len(subjects.inside):
        note = f"Samples of one subject that differ in {conditions.name} are not repeats."
        mixes = [np.bincount(condition[on], minlength=count) / on.sum() for on in (inside, ~inside)]
        joint = blocks * count + condition
        if min(np.minimum(*mixes).sum(), _on_both_sides(joint, inside).mean()) >= SHARED_MIX:
            batches, blocks = batches * count + condition, np.unique(joint, return_inverse=True)[1]
            note += " Like is compared with like."
        notes.append(f"{note} The test counts each subject once, however many samples it gave.")
    return Comparison(rows, inside, batches, blocks, (*notes, *subjects.notes))


def subject_values(values: Any, rows: Comparison, subjects: Comparison) -> Any:
    """The independent evidence in `values`: each subject's mean departure from its conditions.

    This is the between-subject stratum of a split-plot analysis. It holds whatever a gene's
    correlation within subjects, which counting each tissue as a sample would not.
    """
    if len(rows.inside) == len(subjects.inside):
        return values
    owner = np.empty(len(rows.inside), dtype=int)
    owner[rows.rows[rows.rows >= 0]] = subjects.rows[rows.rows >= 0]
    if not np.array_equal(rows.batches, subjects.batches[owner]):
        values = dense(values)
        change = np.nan_to_num(fit_genes(values, rows.inside, rows.blocks).difference)
        level = pd.DataFrame(values - np.outer(rows.inside, change))
        offsets = level.groupby(rows.batches).transform("mean")
        values = values - (offsets - level.groupby(subjects.batches[owner]).transform("mean"))
        values = values.to_numpy()
    return mean_rows(values, owner)


def mean_rows(X: Any, rows: np.ndarray) -> Any:
    """A row for each code in `rows` but -1: the mean of its samples' measured values."""
    samples = np.flatnonzero(rows >= 0)
    if len(samples) == rows.max() + 1:
        order = samples[np.argsort(rows[samples])]
        return X if np.array_equal(order, np.arange(X.shape[0])) else X[order]
    means = averaging(rows)
    if sparse.issparse(X):
        return means @ X
    # Measured from one sample, a constant gene stays exactly constant.
    origin = np.nan_to_num(np.fmax.reduce(X, axis=0))
    measured = ~np.isnan(X)
    with np.errstate(invalid="ignore"):
        return origin + (means @ np.where(measured, X - origin, 0)) / (means @ measured)


def _row_batches(batch: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A subject measured in several batches is compared with others measured in that same mix."""
    first = np.empty(rows.max(initial=-1) + 1, dtype=int)
    first[rows] = batch
    if (first[rows] == batch).all():
        return np.unique(first, return_inverse=True)[1]
    counts = pd.crosstab(rows, batch, normalize="index").to_numpy()
    return np.unique(counts, axis=0, return_inverse=True)[1].ravel()


def _on_both_sides(blocks: np.ndarray, inside: np.ndarray) -> np.ndarray:
    return np.isin(blocks, np.intersect1d(blocks[inside], blocks[~inside]))


def _batch_note(batches: np.ndarray, inside: np.ndarray) -> str:
    note = "The batch is a covariate: samples are compared within their own batch."
    if alone := int((~_on_both_sides(batches, inside)).sum()):
        note += f" {alone:,} lie in batches with one side only, and add nothing to the difference."
    return note


def _settle_pairs(comparison: Comparison, subject: np.ndarray) -> Comparison:
    inside, batches = comparison.inside, comparison.batches
    twice = _on_both_sides(subject, inside)
    if not twice.any():
        return comparison
    blocks = np.unique(subject * (batches.max() + 1) + batches, return_inverse=True)[1]
    paired = _on_both_sides(blocks, inside)
    if paired.sum() / 2 >= max(2, PAIRED_SHARE * min(comparison.sizes)):
        note = f"{paired.sum() // 2:,} subjects are on both sides; each is compared with itself."
        if not paired.all():
            note += f" The other {len(set(subject[~paired])):,} are left out."
        return _keep_rows(replace(comparison, blocks=blocks), paired, note)
    larger = inside if comparison.sizes[0] > comparison.sizes[1] else ~inside
    note = f"Subjects on both sides ({twice.sum() // 2:,}) count on the smaller side only."
    kept = _keep_rows(comparison, ~(twice & larger), note)
    if _on_both_sides(kept.blocks, kept.inside).any():
        return kept
    raise InputError("Too few subjects are left to compare. Select more samples.")


def _keep_rows(comparison: Comparison, kept: np.ndarray, note: str) -> Comparison:
    renumbered = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)
    return Comparison(
        renumbered[comparison.rows],
        comparison.inside[kept],
        comparison.batches[kept],
        np.unique(comparison.blocks[kept], return_inverse=True)[1],
        (*comparison.notes, note),
    )
