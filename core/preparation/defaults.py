"""What kind of values a study holds, and the recipe that suits them."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from core.common.arrays import evenly
from core.preparation.levels import with_normalisation
from core.preparation.recipe import Recipe

if TYPE_CHECKING:
    from anndata import AnnData

VARIABLE_GENES = 2000
# With fewer features a table holds coordinates or measurements, not an expression profile.
FEWEST_GENES = 10
# No log of a measured amount is this large: 2**50 is 1e15.
LARGEST_LOG = 50
# Counts are scaled so that the 1 added before the log is worth this many reads in a shallow
# sample. That keeps counting noise, which depends on depth, off the leading axes.
PSEUDO_READS_IN_BULK, PSEUDO_READS_IN_CELLS = 4, 2
# Fewer negative values than this are strays, and say nothing of the scale.
STRAY_SHARE = 0.001
# With more zeros than this, most of the distance between two samples is counting noise.
SPARSE_SHARE = 0.6
GLANCE_SAMPLES, GLANCE_GENES = 128, 1500


@dataclass(frozen=True)
class Diagnosis:
    """What a study's values seem to be.

    Attributes
    ----------
    kind : {"counts", "normalised", "intensities", "ratios", "logged", "z", "coordinates"}
        The kind of values.
    sentence : str
        The reasons, in plain words.
    recipe : Recipe
        The preparation that suits them.
    """

    kind: str
    sentence: str
    recipe: Recipe


def default_recipe(study: "AnnData") -> Recipe:
    """Choose the preparation that suits a study's values.

    Parameters
    ----------
    study : AnnData
        Values as in the file.

    Returns
    -------
    Recipe
        Change single steps with `dataclasses.replace`.
    """
    return diagnose(study).recipe


def diagnose(study: "AnnData") -> Diagnosis:
    """Judge the values from an evenly spaced part of the matrix.

    Parameters
    ----------
    study : AnnData
        Values as in the file.

    Returns
    -------
    Diagnosis
        The kind of values, and the recipe for them.
    """
    rows, lowest = _spread_rows(study.X), lowest_value(study.X)
    used = np.flatnonzero(((rows > 0) | (rows < 0)).any(axis=0))
    block = rows[:, used[evenly(len(used), GLANCE_GENES)]].astype(float)
    if len(used) < FEWEST_GENES:
        return _judge_few_features(block, lowest)
    hidden = _zero_means_missing(block)
    if hidden:
        block[block == 0] = np.nan
    found = _judge(block, rows, np.inf if hidden and lowest == 0 else lowest)
    fill = "low" if hidden or _missing_when_low(block) else "median"
    recipe = replace(found.recipe, zero_is_missing=hidden, fill=fill, variable_genes=VARIABLE_GENES)
    if found.kind in ("counts", "normalised", "logged") and np.mean(block == 0) > SPARSE_SHARE:
        recipe = replace(recipe, denoise=True)
    gaps = " Gaps are commonest where values are low, as below a detection limit."
    if hidden:
        gaps = " Zeros lie far below every other value, so they stand for “not detected”."
    sentence = found.sentence + (gaps if fill == "low" else "")
    if _may_differ_in_loading(found.kind, block, study.X):
        recipe = with_normalisation(recipe, block)
        if recipe.normalise != "none":
            sentence += " The samples differ in their overall level, so they are normalised."
    return Diagnosis(found.kind, sentence, recipe)


def _may_differ_in_loading(kind: str, block: np.ndarray, X: Any) -> bool:
    """Counts have their own rule, and logs that are mostly zeros are normalised single cells."""
    cells = sparse.issparse(X) or np.mean(block == 0) > 0.5
    return kind in ("intensities", "ratios") or (kind == "logged" and not cells)


def _spread_rows(X: Any) -> np.ndarray:
    """A dense copy of some samples that are not blank, with NaN for anything not finite."""
    count = min(GLANCE_SAMPLES, max(8, 8_000_000 // max(X.shape[1], 1)))
    chosen = evenly(X.shape[0], count)
    rows = X.tocsr()[chosen].toarray() if sparse.issparse(X) else np.asarray(X[chosen])
    rows = rows if rows.dtype.kind == "f" else rows.astype(float)
    rows[np.isinf(rows)] = np.nan
    filled = ((rows > 0) | (rows < 0)).any(axis=1)
    return rows if filled.all() else rows[filled]


def lowest_value(X: Any) -> float:
    """Of the whole matrix, so that a value outside the glance cannot make the default fail."""
    if not sparse.issparse(X):
        return float(np.fmin.reduce(X, axis=None)) if X.size else 0.0
    unstored = X.nnz < X.shape[0] * X.shape[1]
    return float(np.fmin.reduce(X.data, initial=0 if unstored else X.data[0], dtype=X.dtype))


def _judge_few_features(block: np.ndarray, lowest: float) -> Diagnosis:
    if lowest >= 0 and block.shape[1] > 3 and np.nanmedian(block) > LARGEST_LOG:
        return _intensities(block[block > 0], lowest)
    recipe = Recipe(unit="linear" if lowest >= 0 else "z")
    return Diagnosis("coordinates", "There are too few features to adjust.", recipe)


def _judge(block: np.ndarray, rows: np.ndarray, lowest: float) -> Diagnosis:
    values = block[~np.isnan(block)]
    if np.mean(values < 0) > STRAY_SHARE:
        return _judge_signed(block, values)
    totals = np.nansum(rows, axis=1, dtype=float)
    zeros = float(np.mean(values == 0))
    positive = values[values > 0]
    large = np.quantile(positive, 0.999) > LARGEST_LOG
    if lowest >= 0 and (found := _judge_sequencing(positive, totals, zeros, large)):
        return found
    if large:
        return _intensities(positive, lowest)
    if zeros <= 0.01 and _is_multiplicative(block):
        floor = _rounded(np.quantile(positive, STRAY_SHARE)) if lowest <= 0 else None
        recipe = Recipe(unit="linear", floor=floor, log=True)
        return Diagnosis("ratios", "These look like ratios or shares, not yet logged.", recipe)
    unit = _log_base(rows, zeros)
    return Diagnosis("logged", "These values look logged already.", Recipe(unit=unit))


def _judge_signed(block: np.ndarray, values: np.ndarray) -> Diagnosis:
    if _is_standardised(block) or _is_standardised(block.T, exactly=True):
        sentence = "These look like z-scores, from which no fold change can be had."
        return Diagnosis("z", sentence, Recipe(unit="z"))
    low, high = np.quantile(values, [0.005, 0.995])
    if max(-low, high) <= LARGEST_LOG:
        return Diagnosis("logged", "These values look logged already.", Recipe(unit="log2"))
    if high < 2 * -low or np.mean(values < 0) > 0.45:
        sentence = "These values spread to both sides of zero, so a log does not apply."
        return Diagnosis("coordinates", sentence, Recipe(unit="z"))
    # Negative values are background noise, and show how high that noise reaches.
    noise = min(np.quantile(values[values > 0], 0.1), np.quantile(-values[values < 0], 0.9))
    recipe = Recipe(unit="linear", floor=max(1.0, _rounded(noise)), log=True)
    sentence = "These look like linear intensities, some below zero after background subtraction."
    return Diagnosis("intensities", sentence, recipe)


def _judge_sequencing(
    positive: np.ndarray, totals: np.ndarray, zeros: float, large: bool
) -> Diagnosis | None:
    """Amounts that reach down to zero: raw or estimated counts, TPM, FPKM or shares."""
    if not zeros and _is_clipped(positive):
        return None
    whole = positive == np.rint(positive)
    # Whole numbers that never come near zero are rounded intensities, or rounded logs.
    if whole.mean() > 0.999 and positive.min() < 1000 and (large or zeros > 0.01):
        return _counts("These look like raw counts.", totals, zeros)
    # Estimated counts are fractional only where reads are shared, so many small ones stay whole.
    small = whole[(positive > 1) & (positive < 10)]
    from_zero = zeros > 0.0005 or (small.size > 50 and small.mean() > 0.25)
    if not _is_constant(totals):
        sentence = "These look like estimated counts or FPKM."
        return _counts(sentence, totals, zeros) if large and from_zero else None
    if not (from_zero if large else zeros > 0.01):
        return None
    # In sparse data the commonest small value is one read, and should come out near 1.
    one_read = np.quantile(positive, 0.1) / np.median(totals)
    depth = min(1e6, max(100.0, _rounded(1 / one_read, digits=1)))
    recipe = Recipe(unit="linear", normalise="total", depth=depth, log=True, offset=1.0)
    sentence = "Every sample has the same total, as in TPM or counts per million."
    return Diagnosis("normalised", sentence, recipe)


def _is_clipped(positive: np.ndarray) -> bool:
    """Whether values pile up on a floor above 1, as thresholded arrays do and counts cannot."""
    lowest = positive.min()
    just_above = np.sum((positive > lowest) & (positive <= lowest + 1))
    return bool(lowest > 1 and np.sum(positive == lowest) > 10 * max(just_above, 5))


def _counts(sentence: str, totals: np.ndarray, zeros: float) -> Diagnosis:
    shallow = float(np.quantile(totals, 0.1))
    cells = zeros > SPARSE_SHARE and np.median(totals) < 200_000
    reads = PSEUDO_READS_IN_CELLS if cells else PSEUDO_READS_IN_BULK
    depth = max(1.0, _rounded(shallow / reads, digits=1))
    normalise = "total" if cells else "ratios"
    recipe = Recipe(
        unit="linear", normalise=normalise, depth=min(depth, 1e15), log=True, offset=1.0
    )
    return Diagnosis("counts", sentence, recipe)


def _intensities(positive: np.ndarray, lowest: float) -> Diagnosis:
    # Below 1, on a scale that runs to thousands, lies only noise, which a log would magnify.
    floor = min(1.0, _rounded(np.quantile(positive, 0.1)))
    recipe = Recipe(unit="linear", floor=floor if lowest < floor else None, log=True)
    return Diagnosis("intensities", "These look like linear intensities.", recipe)


def _zero_means_missing(block: np.ndarray) -> bool:
    """Whether zeros stand apart from all measured values, as in MaxQuant's tables."""
    positive = block[block > 0]
    if not (block == 0).any() or (block < 0).any():
        return False
    # Normalised counts also leave a gap above zero, but there the lowest value (one read) repeats.
    lowest = np.where(block > 0, block, np.inf).min(axis=1, keepdims=True)
    if np.median((block == lowest).sum(axis=1)) > 2:
        return False
    if np.all(positive == np.rint(positive)):
        return bool(positive.min() > 20 and np.median(positive) > 5000)
    return bool(np.quantile(positive, 0.001) > 4)


def _missing_when_low(block: np.ndarray) -> bool:
    """Whether weakly expressed genes have more gaps than strong ones, beyond chance."""
    gaps = np.isnan(block).mean(axis=0)
    if np.ptp(gaps) == 0 or (block < 0).mean() > 0.3:  # In a ratio, low does not mean faint.
        return False
    level = np.argsort(np.argsort(np.nanmean(block, axis=0)))
    return bool(np.corrcoef(level, gaps)[0, 1] < -max(0.15, 3 / np.sqrt(len(gaps))))


def _is_standardised(block: np.ndarray, exactly: bool = False) -> bool:
    """Whether columns have mean 0 and deviation 1."""
    block = block[:, (~np.isnan(block)).sum(axis=0) > 1]
    if not block.size:
        return False
    centre, spread = (0.08, 0.08) if exactly else (0.3, 0.25)
    low, high = np.quantile(np.nanstd(block, axis=0, ddof=1), [0.3, 0.7])
    offset = np.median(np.abs(np.nanmean(block, axis=0)))
    return bool(offset < centre and low > 1 - spread and high < 1 + spread)


def _is_multiplicative(block: np.ndarray) -> bool:
    """Whether small positive values scatter more evenly after a log (Box and Cox's criterion)."""
    block = np.where(block > 0, block, np.nan)[:, (block > 0).any(axis=0)]
    levels = np.nanmean(block, axis=0)
    low, upper, high = np.quantile(levels, [0.1, 0.67, 0.9])
    if 0.75 < low <= high < 1.35:  # Every gene near 1: ratios to a common reference.
        return True
    if np.nanmedian(block) > 4 and np.nanquantile(block, 0.99) < 4 * np.nanmedian(block):
        return False
    # Near zero log(1 + x) is still linear, so only the stronger genes can tell.
    block = block[:, levels >= upper]
    logs = np.log(block)
    after = np.nanvar(logs, axis=0).mean() * np.exp(2 * np.nanmean(logs))
    return bool(after < 0.85 * np.nanvar(block, axis=0).mean())


def _log_base(rows: np.ndarray, zeros: float) -> str:
    """The base that turns log(1 + x) back into equal totals, else the field's habit."""
    if zeros > 0.01:
        few = np.minimum(rows[:16], LARGEST_LOG, dtype=float)
        for unit, base in (("log2", 2.0), ("ln", np.e), ("log10", 10.0)):
            if _is_constant(np.nansum(np.expm1(few * np.log(base)), axis=1), within=0.002):
                return unit
    return "ln" if zeros > 0.3 and np.nanmax(rows) < 10 else "log2"


def _is_constant(totals: np.ndarray, within: float = 0.005) -> bool:
    return bool(len(totals) > 1 and totals.std() < within * totals.mean())


def _rounded(value: float, digits: int = 2) -> float:
    return float(f"{value:.{digits}g}")
