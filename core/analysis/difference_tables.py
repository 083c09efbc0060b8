"""From the fits of a design to a row per gene."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import special

from core.analysis.difference_values import Evidence
from core.differential.design import Comparison
from core.differential.detection import compare_detection
from core.differential.fold_changes import fold_changes
from core.differential.linear_model import LinearFits
from core.differential.moderated_t import Moderated, class_means, fit_genes
from core.differential.planning import Plan, Question
from core.differential.units import joint_codes
from core.preparation.scale import LOG2_UNITS
from core.stats.inference import false_discovery_rate

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis


def difference_table(
    analysis: Analysis,
    question: Question,
    plan: Plan,
    samples: np.ndarray,
    evidence: Evidence,
    fits: LinearFits,
    tests: Moderated,
    means: np.ndarray,
) -> pd.DataFrame:
    """A row per row of `analysis.genes`; see `Differences.table`."""
    scale = "log2" if evidence.method == "voom" else analysis.prepared.scale
    if len(fits.coefficients) == 1:
        difference, statistics = fits.coefficients[0], _of_one_column(fits, tests)
    else:
        difference, statistics = _of_several_columns(question, plan, evidence, fits, tests)
    columns = {
        "rank": _ranks(tests),
        "log2_fold_change": difference * LOG2_UNITS.get(scale, np.nan),
        "difference": difference,
        "mean": means,
        "p_value": tests.p_value,
        "fdr": false_discovery_rate(tests.p_value),
        **statistics,
    }
    if question.modifier is None and len(question.tested.levels) == 2 and evidence.weights is None:
        columns |= _of_two_sides(analysis, question, plan, samples, evidence, difference)
    return pd.DataFrame(columns, index=evidence.genes).reindex(range(len(analysis.prepared.genes)))


def _ranks(tests: Moderated) -> np.ndarray:
    ranks = np.empty(len(tests.f))
    ranks[np.lexsort((-tests.f, tests.p_value))] = np.arange(1, len(ranks) + 1)
    return np.where(np.isnan(tests.p_value), np.nan, ranks)


def _of_one_column(fits: LinearFits, tests: Moderated) -> dict[str, Any]:
    df = np.where(np.isnan(tests.t), np.nan, tests.df)
    distinct, which = np.unique(df, return_inverse=True)
    error = np.sqrt(tests.variance / np.where(fits.weight > 0, fits.weight, np.nan))
    reach, middle = special.stdtrit(distinct, 0.975)[which] * error, fits.coefficients[0]
    return {"t": tests.t, "df": df, "ci_low": middle - reach, "ci_high": middle + reach}


def _of_several_columns(
    question: Question, plan: Plan, evidence: Evidence, fits: LinearFits, tests: Moderated
) -> tuple[np.ndarray, dict[str, Any]]:
    """The range of the adjusted effects and, for classes, which is highest and which lowest."""
    effects = np.vstack([np.zeros(len(tests.f)), fits.coefficients])
    columns: dict[str, Any] = {"f": tests.f, "df": np.where(np.isnan(tests.f), np.nan, tests.df)}
    if question.modifier is None:
        unseen = class_means(evidence.values, plan.of_units(question.tested.codes))[0] == 0
        names = np.array(question.tested.levels, dtype=object)
        for name, sign in (("highest", 1), ("lowest", -1)):
            best = np.where(unseen, -np.inf, sign * effects).argmax(axis=0)
            columns[name] = np.where(np.isnan(tests.f), np.array(None), names[best])
    return np.ptp(effects, axis=0), columns


def _of_two_sides(
    analysis: Analysis,
    question: Question,
    plan: Plan,
    samples: np.ndarray,
    evidence: Evidence,
    difference: np.ndarray,
) -> dict[str, Any]:
    """What markers also give: ratios of amounts that are not plain logs, and detection."""
    prepared, values, columns = analysis.prepared, evidence.values, {}
    inside = plan.of_units(question.tested.codes) == 1
    factors = [plan.of_units(term.codes) for term in plan.adjusted if term.levels]
    blocks = joint_codes(plan.model.blocks, *factors)
    shared = np.isin(blocks, np.intersect1d(blocks[inside], blocks[~inside]))
    in_blocks = shared.any() and len(factors) == len(plan.adjusted)
    if prepared.scale == "linear" or (prepared.scale.counts and in_blocks):
        rows = np.full(len(prepared.samples), -1)
        rows[samples] = plan.units
        used = blocks if in_blocks else plan.model.blocks
        fits = replace(fit_genes(values, inside, 0 * used), coefficients=difference[None])
        sides = Comparison(rows, inside, used, used)
        ratios = fold_changes(prepared.uncorrected, values, sides, fits, prepared.scale)
        columns["log2_fold_change"] = ratios
    if prepared.missing.any() and (gaps := np.isnan(values)).any():
        columns["n_group"], columns["n_other"] = (~gaps[inside]).sum(0), (~gaps[~inside]).sum(0)
        if shared.any():
            columns["detection_fdr"] = compare_detection(~gaps, inside, blocks).fdr
    return columns
