"""Batches: whether they drive the picture, what removing them costs, and the removal itself."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from core.common.errors import InputError
from core.common.limits import require_memory
from core.common.wording import counted, listed
from core.samples.columns import column_kind, guess_label
from core.samples.dates import as_dates, elapsed_days
from core.samples.labels import UNLABELLED, Classes, Labels, encode_labels

# Past this overlap, removing the batches would remove a class with them.
MOST_OVERLAP = 0.9
SMALLEST_PROTECTED_CLASS = 3


class CorrectionRefused(InputError):
    """These batches cannot be corrected; the rest of the recipe may still be sound."""


@dataclass(frozen=True)
class Confounding:
    table: pd.DataFrame  # samples by batch (rows) and class (columns)
    overlap: float  # share of the class membership that the batch predicts, beyond chance
    erased: tuple[str, ...]  # classes that cannot be told apart from the batches they lie in


def confounding(batches: Labels, labels: Labels, n_samples: int) -> Confounding:
    """How far knowing a sample's batch gives away its class."""
    batch, classes = encode_labels(batches, n_samples), encode_labels(labels, n_samples)
    known = batch.labelled & classes.labelled
    counts = np.zeros((len(batch.names), len(classes.names)), int)
    np.add.at(counts, (batch.codes[known], classes.codes[known]), 1)
    table = pd.DataFrame(counts, index=list(batch.names), columns=list(classes.names))
    counts = counts[counts.any(axis=1)]
    n, sizes = int(counts.sum()), counts.sum(axis=0)
    if np.count_nonzero(sizes) < 2 or n <= len(counts):
        return Confounding(table, 0.0, ())
    # Each class's 0/1 membership, and its variance within batches against its variance overall.
    within = (counts - counts**2 / counts.sum(axis=1, keepdims=True)).sum(axis=0) / (
        n - len(counts)
    )
    overall = (sizes - sizes**2 / n) / (n - 1)
    overlap = max(0.0, float(1 - within.sum() / overall.sum()))
    lost = (within < (1 - MOST_OVERLAP) * overall) & (
        (sizes >= SMALLEST_PROTECTED_CLASS) | (overlap > MOST_OVERLAP)
    )
    return Confounding(table, overlap, tuple(table.columns[lost]))


def correctable_batches(
    sheet: pd.DataFrame, column: str, protected: str | None = None
) -> tuple[np.ndarray, tuple[str, ...]]:
    """Batch codes for `remove_batch_effect`, and notes on the samples it will leave alone.

    The classes in `protected` (guessed if None) decide only whether to refuse.
    """
    if column not in sheet:
        raise CorrectionRefused(
            f"The sample sheet has no column {column}. Choose another batch column."
        )
    batch = encode_labels(sheet[column], len(sheet))
    if np.sum(batch.sizes > 1) < 2:
        raise CorrectionRefused(
            f"{column} does not have two batches of two or more samples, so there is nothing to "
            "correct. Choose another batch column."
        )
    _refuse_if_confounded(sheet, column, protected)
    lone = np.flatnonzero(batch.sizes == 1)
    codes = np.where(np.isin(batch.codes, lone), UNLABELLED, batch.codes)
    return codes, _uncorrected_notes(sheet, batch, lone)


def remove_batch_effect(X: Any, codes: np.ndarray) -> np.ndarray:
    """Move each batch's gene means to the mean of all batches' means, as limma does.

    Samples coded `UNLABELLED` stay as they are. No class label is used.
    """
    require_memory(X.shape[0] * X.shape[1] * X.dtype.itemsize, "Correcting the batches")
    corrected = X.toarray() if sparse.issparse(X) else np.array(X)
    present, means, _ = _group_means(X, codes)
    shifts = dict(zip(present, means - means.mean(axis=0), strict=True))
    for row, code in zip(corrected, codes, strict=True):
        if code != UNLABELLED:
            row -= shifts[code]
    return corrected


def training_rows(X: np.ndarray, batches: np.ndarray | None, train: np.ndarray) -> np.ndarray:
    """`X[train]` to learn labels from: corrected again, by those rows' own batch means.

    Each corrected batch sums to zero, so its other samples mirror its training samples. A fit
    that learned a batch's mix of classes from them would predict the opposite for the others.
    """
    if batches is None or (batches[train] == UNLABELLED).all():
        return X[train]
    return remove_batch_effect(X[train], batches[train])


def unmirrored(X: Any, batches: np.ndarray | None, test: np.ndarray) -> Any:
    """`X` with the `test` rows as they stand, and all the others as their `training_rows`.

    Unlabelled rows share in the batch means, so that a few labels are not centred away.
    """
    if batches is None:
        return X
    require_memory(3 * X.shape[0] * X.shape[1] * X.dtype.itemsize, "Allowing for the batches")
    rows = X.toarray() if sparse.issparse(X) else np.array(X)
    others = np.setdiff1d(np.arange(len(rows)), test)
    rows[others] = training_rows(rows, batches, others)
    return rows


def informative_rows(
    batches: np.ndarray | None, codes: np.ndarray, train: np.ndarray, test: np.ndarray
) -> np.ndarray:
    """`train` without the samples whose batch mates are all in `test`, unless a class needs them.

    `unmirrored` puts those on one point whatever their class, which drags a boundary aside.
    """
    if batches is None:
        return train
    present, sizes = np.unique(np.delete(batches, test), return_counts=True)
    kept = train[~np.isin(batches[train], present[(sizes == 1) & (present != UNLABELLED)])]
    return kept if np.isin(codes[train], codes[kept]).all() else train


def training_kernels(
    gram: np.ndarray, batches: np.ndarray | None, train: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Inner products with the `training_rows`: their own, and every sample's as it stands."""
    across = training_rows(gram.T, batches, train).T
    return training_rows(across, batches, train), across


def class_signal_lost(before: Any, after: Any, labels: Labels) -> float:
    """The share of the squared differences between class means that a correction removed."""
    codes = encode_labels(labels, before.shape[0]).codes
    had, has = (_between_squares(X, codes).sum() for X in (before, after))
    return float(max(0.0, 1 - has / had)) if had > 0 else 0.0


def variance_explained(X: Any, labels: Labels) -> float:
    """The share of the labelled samples' variance in dense `X` that lies between their groups."""
    groups = encode_labels(labels, X.shape[0])
    total = X[groups.labelled].var(axis=0).sum() * groups.labelled.sum()
    return float(_between_squares(X, groups.codes).sum() / total) if total > 0 else 0.0


def axis_drivers(axes: np.ndarray, sheet: pd.DataFrame) -> pd.DataFrame:
    """How much of each axis each column explains: rows of column, axis, explained and p_value.

    `explained` is adjusted R², so a column does not win by having many levels. The p-values are
    F tests with Bonferroni's correction over the whole table.
    """
    rows = [
        (name, axis, explained, p_value)
        for name in sheet.columns
        for axis, (explained, p_value) in enumerate(_fits(axes, sheet[name]))
    ]
    table = pd.DataFrame(rows, columns=["column", "axis", "explained", "p_value"])
    table["p_value"] = np.minimum(table["p_value"].astype(float) * len(table), 1.0)
    return table


def _fits(axes: np.ndarray, column: pd.Series) -> list[tuple[float, float]]:
    kind = column_kind(column)
    if kind == "identifier" and (dates := as_dates(column)) is not None:
        kind, column = "numeric", elapsed_days(dates)
    if kind == "numeric":
        values = column.to_numpy(float, na_value=np.nan)
        known, used = np.isfinite(values), 1
        centred = values[known] - values[known].mean()
        fitted = (centred @ axes[known]) ** 2 / max(centred @ centred, np.finfo(float).tiny)
    elif kind == "categorical":
        groups = encode_labels(column, len(column))
        # A group of one would fit its sample perfectly, however odd that sample is.
        shared = np.flatnonzero(groups.sizes > 1)
        known, used = np.isin(groups.codes, shared), len(shared) - 1
        fitted = _between_squares(axes, np.where(known, groups.codes, UNLABELLED))
    else:
        return []
    if (spare := int(known.sum()) - used - 1) < 2 or used < 1:
        return []
    total = axes[known].var(axis=0) * known.sum()
    left = np.clip(1 - np.divide(fitted, total, out=np.zeros_like(total), where=total > 0), 0, 1)
    explained = np.maximum(1 - left * (spare + used) / spare, 0)
    from scipy.special import betainc

    return list(zip(explained, betainc(spare / 2, used / 2, left), strict=True))


def _group_means(X: Any, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The codes that occur, with each one's column means and size."""
    rows = np.flatnonzero(codes != UNLABELLED)
    present, group, sizes = np.unique(codes[rows], return_inverse=True, return_counts=True)
    averaging = sparse.csr_matrix((1 / sizes[group], (group, rows)), (len(present), X.shape[0]))
    means = averaging @ X
    return present, means.toarray() if sparse.issparse(means) else means, sizes


def _between_squares(X: Any, codes: np.ndarray) -> np.ndarray:
    _, means, sizes = _group_means(X, codes)
    return sizes @ (means - sizes @ means / max(sizes.sum(), 1)) ** 2


def _refuse_if_confounded(sheet: pd.DataFrame, column: str, protected: str | None) -> None:
    label = protected if protected in sheet else guess_label(sheet.drop(columns=column))
    if label is None:
        return
    if label == column:
        raise CorrectionRefused(
            f"{column} is the label column, so correcting for it would erase the classes. "
            "Choose another batch column, or another label column."
        )
    if erased := confounding(sheet[column], sheet[label], len(sheet)).erased:
        raise CorrectionRefused(
            f"{column} and {label} cannot be told apart: the batches of {listed(erased)} hold "
            "almost no other class, so correcting them would erase the class too. Only samples "
            "of different classes, processed together, can separate the two."
        )


def _uncorrected_notes(sheet: pd.DataFrame, batch: Classes, lone: np.ndarray) -> tuple[str, ...]:
    notes = []
    if lone.size:
        owners = np.flatnonzero(np.isin(batch.codes, lone))
        names = listed(f"{batch.names[batch.codes[i]]} ({sheet.index[i]})" for i in owners)
        notes.append(
            f"A batch of one sample cannot be told from that sample, and is left uncorrected: "
            f"{names}."
        )
    if unknown := int((~batch.labelled).sum()):
        notes.append(f"Left {counted(unknown, 'sample')} with no batch uncorrected.")
    return tuple(notes)
