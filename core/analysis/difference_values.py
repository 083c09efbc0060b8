"""The values that a design is fitted to: one row per unit, and voom's weights for counts."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from core.common.arrays import dense, evenly
from core.common.errors import InputError
from core.common.limits import require_memory
from core.differential import voom
from core.differential.design import mean_rows
from core.differential.linear_model import averaging, summing
from core.differential.planning import Plan, Question
from core.differential.units import joint_codes
from core.preparation.defaults import FEWEST_GENES, SPARSE_SHARE
from core.preparation.recipe import DEPTH_NORMALISATIONS
from core.preparation.scale import LOG2_UNITS

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis

# A cell has fewer reads than the first; FPKM add up to less than the second.
MOST_READS_IN_CELL, MOST_FPKM = 200_000, 3_000_000
FEWEST_CELLS_IN_STUDY = 100
_GLANCE = 16
_CELLS_AT_ONCE = 2000


@dataclass(frozen=True)
class Evidence:
    """`values` and `weights` are units x `genes`, which are rows of `analysis.genes`."""

    values: Any
    genes: np.ndarray
    method: str
    weights: np.ndarray | None = None


def are_cells(analysis: Analysis) -> bool:
    """Whether the samples are single cells: many, mostly zeros, and with few reads or rescaled."""
    prepared = analysis.prepared
    if analysis.record.study.n_obs < FEWEST_CELLS_IN_STUDY:
        return False
    if prepared.depth is not None and np.median(prepared.depth) >= MOST_READS_IN_CELL:
        return bool(np.ptp(prepared.depth) < 0.01 * prepared.depth.max() and _sparse(analysis))
    return _sparse(analysis)


def are_counts(analysis: Analysis) -> bool:
    """Whether the file holds reads, counted or estimated, and the recipe treats them as such."""
    recipe, depth = analysis.record.recipe, analysis.prepared.depth
    if depth is None or recipe.normalise not in DEPTH_NORMALISATIONS or not recipe.log:
        return False
    if analysis.prepared.missing.any():
        return False
    values = _glance(analysis)
    small = values[(values > 0) & (values < 10)]
    small = small if small.size else values
    return bool(np.mean(small == np.rint(small)) > 0.25 or np.median(depth) > MOST_FPKM)


def evidence_for(
    analysis: Analysis, question: Question, plan: Plan, samples: np.ndarray, method: str
) -> Evidence:
    """`samples` are the plan's, as positions among those in use."""
    prepared, counts, cells = analysis.prepared, are_counts(analysis), are_cells(analysis)
    pooled = cells and len(samples) >= 5 * len(plan.model.blocks)
    countable = counts or (pooled and prepared.scale.counts is not None)
    if method == "voom" and not countable:
        raise InputError("Voom needs read counts with none missing. Choose another method.")
    if method == "voom" or (method == "auto" and countable and (pooled or not cells)):
        # Cells are all summed. In bulk, only samples that are alike in every term are.
        terms = [] if pooled else [*question.terms, *plan.adjusted, *question.implied]
        rows = joint_codes(plan.units, *(term.ranks[plan.samples] for term in terms))
        require_memory(48 * (int(rows.max()) + 1) * len(prepared.genes), "Weighing these counts")
        sums = (_summed_counts if counts else _summed_amounts)(analysis, samples, rows)
        if (found := _weighted(sums, rows, question, plan)) is not None:
            return found
        if method == "voom":
            raise InputError("Too few genes have enough reads for voom. Choose another method.")
    if method == "auto":
        method = "limma" if prepared.scale.counts is None else "trend"
    values = mean_rows(prepared.uncorrected, _spread(plan.units, samples, len(prepared.samples)))
    return Evidence(values, np.arange(len(prepared.genes)), method)


def _glance(analysis: Analysis) -> np.ndarray:
    rows = analysis.samples[evenly(len(analysis.samples), _GLANCE)]
    return dense(_by_rows(analysis.record.study.X)[rows])[:, analysis.prepared.genes]


def _sparse(analysis: Analysis) -> bool:
    zeros = np.mean(_glance(analysis) == 0)
    return bool(zeros > SPARSE_SHARE and not analysis.record.recipe.zero_is_missing)


def _by_rows(X: Any) -> Any:
    return X.tocsr() if sparse.issparse(X) else X


def _spread(codes: np.ndarray, samples: np.ndarray, size: int) -> np.ndarray:
    everyone = np.full(size, -1)
    everyone[samples] = codes
    return everyone


def _summed_counts(analysis: Analysis, samples: np.ndarray, rows: np.ndarray) -> np.ndarray:
    X, genes = analysis.record.study.X, analysis.prepared.genes
    sums = summing(_spread(rows, analysis.samples[samples], X.shape[0])) @ X
    sums = sums.toarray() if sparse.issparse(sums) else sums
    return sums if len(genes) == X.shape[1] else sums.take(genes, axis=1)


def _summed_amounts(analysis: Analysis, samples: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Cells that came normalised or logged are taken back to about their reads."""
    X, scale = analysis.prepared.uncorrected, analysis.prepared.scale
    assert scale.counts is not None
    adding = summing(_spread(rows, samples, X.shape[0]), scale.counts.reads).tocsc()
    sums = np.zeros((adding.shape[0], X.shape[1]))
    for start in range(0, X.shape[0], _CELLS_AT_ONCE):
        part = slice(start, start + _CELLS_AT_ONCE)
        block = sparse.csr_array(X[part], dtype=float, copy=True)
        block.data = np.maximum(np.exp2(block.data * LOG2_UNITS[scale]) - scale.counts.offset, 0)
        sums += (adding[:, part] @ block).toarray()
    return np.nan_to_num(sums)


def _weighted(
    sums: np.ndarray, rows: np.ndarray, question: Question, plan: Plan
) -> Evidence | None:
    """A unit of several rows, such as two tissues, gets the mean of their logs."""
    several = len(sums) > len(plan.model.blocks)
    means = averaging(plan.units) @ summing(rows).T
    of_units = (means > 0) @ sums if several else sums
    genes = np.flatnonzero(voom.expressed(of_units, _smallest_group(question, plan)))
    counts = sums if len(genes) == sums.shape[1] else sums.take(genes, axis=1)
    if len(genes) < FEWEST_GENES or not counts.any(axis=1).all():
        return None
    sizes = voom.library_sizes(counts)
    logs = voom.log_cpm(counts, sizes)
    if several:
        logs, sizes = means @ logs, np.exp(means @ np.log(sizes))
    return Evidence(logs, genes, "voom", voom.precision_weights(logs, sizes, plan.model))


def _smallest_group(question: Question, plan: Plan) -> float:
    """One over the largest leverage, which for classes is the size of the smallest."""
    columns = averaging(plan.units) @ np.c_[question.columns()][plan.samples]
    basis = np.linalg.qr(np.c_[np.ones(len(columns)), columns])[0]
    return float(1 / np.square(basis).sum(axis=1).max())
