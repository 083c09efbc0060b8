"""Drop what is blank, then normalise, log and fill the rest. The study itself is only read."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from core.common.errors import InputError
from core.common.limits import require_memory
from core.common.wording import counted, listed
from core.preparation import dense_steps, sparse_steps
from core.preparation.defaults import FEWEST_GENES
from core.preparation.recipe import DEPTH_NORMALISATIONS, FILLS, Recipe

if TYPE_CHECKING:
    from anndata import AnnData

# A sparse matrix with at most this many cells is made dense when a step needs that.
MOST_DENSE_CELLS = 50_000_000


@dataclass(frozen=True)
class Cleaned:
    values: Any
    samples: np.ndarray
    genes: np.ndarray
    totals: np.ndarray
    sample_gaps: np.ndarray
    gene_gaps: np.ndarray
    notes: tuple[str, ...]
    gaps: np.ndarray | None = None  # where `values` were filled in


def clean(study: "AnnData", recipe: Recipe, scale: str) -> Cleaned:
    if not sparse.issparse(study.X):
        return _clean_dense(study, np.asarray(study.X), recipe, scale)
    X = sparse_steps.as_rows(study.X)
    lowest, highest = X.data.min(initial=0), X.data.max(initial=0)
    obstacle = sparse_steps.obstacle(recipe)
    if not np.isfinite([lowest, highest]).all():
        obstacle = "Filling missing or infinite values"
    elif lowest < 0 and (recipe.log or recipe.normalise != "none"):
        obstacle = "Normalising or logging negative values"
    if obstacle is None and X.shape[1] >= FEWEST_GENES:
        return _clean_sparse(study, X, recipe)
    if obstacle and not fits_dense(X):
        raise InputError(
            f"{obstacle} would fill in every zero of this large sparse matrix. "
            "Normalise by totals and take log2(x + 1), or use the values as in the file."
        )
    return _clean_dense(study, X.toarray(), recipe, scale)


def fits_dense(X: Any) -> bool:
    return X.shape[0] * X.shape[1] <= MOST_DENSE_CELLS


def _clean_sparse(study: "AnnData", X: sparse.csr_matrix, recipe: Recipe) -> Cleaned:
    require_memory(X.data.nbytes + X.indices.nbytes, "Preparing this study")
    X, samples, genes = sparse_steps.without_blanks(X)
    notes = _dropped(study, samples, 0, study.n_vars - len(genes))
    X, totals = sparse_steps.transformed(X, recipe)
    return Cleaned(X, samples, genes, totals, np.zeros(len(samples)), np.zeros(len(genes)), notes)


def _clean_dense(study: "AnnData", X: np.ndarray, recipe: Recipe, scale: str) -> Cleaned:
    dtype = np.dtype(np.float32 if X.dtype == np.float32 else float)
    require_memory(X.size * (dtype.itemsize + 2), "Preparing this study")
    X = X.astype(dtype, copy=False)
    lowest, highest = np.fmin.reduce(X, axis=0), np.fmax.reduce(X, axis=0)
    _require_finite(study, X, lowest, highest)
    negative = bool((lowest < 0).any())
    if negative and recipe.normalise in DEPTH_NORMALISATIONS:
        raise InputError(
            "Depth normalisation is for counts, and these values include negative ones. "
            "Choose equal medians or no normalisation."
        )
    blank, zero = np.isnan(highest), (lowest == 0) & (highest == 0)
    genes = np.flatnonzero(~blank & ~zero)
    X = X.take(genes, axis=1) if len(genes) < X.shape[1] else X.copy()
    if recipe.zero_is_missing:
        X[X == 0] = np.nan
    amounts = len(genes) >= FEWEST_GENES or recipe.normalise in DEPTH_NORMALISATIONS
    samples = _measured_samples(X, zero_is_blank=amounts and not negative)
    notes = _dropped(study, samples, int(blank.sum()), int(zero.sum()))
    X = X if len(samples) == len(X) else X[samples]
    totals = X.sum(axis=1, dtype=float)
    gaps = np.isnan(X) if np.isnan(totals).any() else None
    if gaps is not None:
        totals = X.sum(axis=1, dtype=float, where=~gaps)
    dense_steps.transform(X, recipe, linear=recipe.log or scale == "linear")
    if gaps is None:
        return Cleaned(X, samples, genes, totals, np.zeros(len(X)), np.zeros(len(genes)), notes)
    dense_steps.fill(X, gaps, recipe.fill, scale)
    filled = f"{counted(int(gaps.sum()), 'missing value')} ({gaps.mean():.1%})"
    notes += (f"Filled {filled} with {FILLS[recipe.fill].lower()}, only to place the samples.",)
    return Cleaned(X, samples, genes, totals, gaps.mean(axis=1), gaps.mean(axis=0), notes, gaps)


def _measured_samples(X: np.ndarray, zero_is_blank: bool) -> np.ndarray:
    highest = np.fmax.reduce(X, axis=1, initial=-np.inf)
    return np.flatnonzero(highest > (0 if zero_is_blank else -np.inf))


def _require_finite(
    study: "AnnData", X: np.ndarray, lowest: np.ndarray, highest: np.ndarray
) -> None:
    if (genes := np.flatnonzero(np.isinf(lowest) | np.isinf(highest))).size:
        sample = study.obs_names[int(np.isinf(X[:, genes[0]]).argmax())]
        raise InputError(
            f"The value of {study.var_names[genes[0]]} in {sample} is infinite. "
            "Replace it with a number, or leave it blank."
        )


def _dropped(study: "AnnData", samples: np.ndarray, blank: int, zero: int) -> tuple[str, ...]:
    if len(samples) < 2 or blank + zero == study.n_vars:
        raise InputError("At least two samples need values other than blanks and zeros.")
    names = np.delete(study.obs_names.to_numpy(), samples)
    notes = [
        len(names) and f"Left out {counted(len(names), 'sample')} with no values: {listed(names)}.",
        blank and f"Left out {counted(blank, 'gene')} with no values.",
        zero and f"Left out {counted(zero, 'gene')} with zeros only.",
    ]
    return tuple(note for note in notes if isinstance(note, str))
