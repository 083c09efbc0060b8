"""Which columns a design can use, and which of them are worth adjusting for."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from core.analysis.analysis import Analysis
from core.analysis.batch_effects import drivers, is_technical
from core.analysis.difference_options import DifferenceOptions, question_of
from core.analysis.differences import Differences
from core.common.errors import InputError
from core.differential.covariates import Term, code_column
from core.differential.linear_model import Model
from core.differential.planning import plan_model
from core.samples.columns import column_kind, name_words
from core.samples.outcome_columns import outcome_columns
from core.stats.inference import ALPHA

MOST_SUGGESTED = 4
# A suggested column explains this much of a leading axis, and is blank for at most this share.
LEAST_EXPLAINED, MOST_BLANK = 0.05, 0.1
# These come before any disease or treatment. Another column that follows the tested one by more
# than this share may be its consequence, and adjusting for it would remove the answer.
BACKGROUND_WORDS = {"age", "sex", "gender", "tissue", "ancestry", "ethnicity", "race", "strain"}
MOST_SHARED = 0.02
# But one that makes this much of an axis is a cause of its own, unless it follows that closely.
DOMINANT, MOST_SHARED_IF_DOMINANT = 0.5, 0.25


def usable_terms(analysis: Analysis) -> dict[str, Term]:
    """The columns that vary among the samples in use, and are classes or numbers."""
    record = analysis.record
    return analysis.memoised("terms", lambda: _usable_terms(analysis), record.id, record.revision)


def _usable_terms(analysis: Analysis) -> dict[str, Term]:
    terms = {}
    for name, column in analysis.all_columns.items():
        with suppress(InputError):
            if column_kind(column.iloc[analysis.samples]) != "constant":
                term = code_column(column)
                terms[str(name)] = replace(term, values=term.values[analysis.samples])
    return terms


def suggested_covariates(analysis: Analysis, found: Differences) -> dict[str, str]:
    """Columns behind the leading axes that the design could allow for, each with the reason."""
    whole, options = analysis.changed(panel=None, metric="euclidean"), found.options
    table = whole.memoised("axis drivers", lambda: drivers(whole)[0])
    table = table[(table["p_value"] < ALPHA) & (table["explained"] >= LEAST_EXPLAINED)]
    taken = {options.column, options.interaction, options.subjects, analysis.record.subject}
    taken |= {*found.adjusted, *outcome_columns(analysis.known_sheet)}
    reasons: dict[str, str] = {}
    for name, axes in table.groupby("column", sort=False):
        if name in taken or name not in analysis.known_sheet or len(reasons) == MOST_SUGGESTED:
            continue
        best = axes.loc[axes["explained"].idxmax()]
        most = MOST_SHARED_IF_DOMINANT if best["explained"] >= DOMINANT else MOST_SHARED
        if _is_background(analysis, found, name, most) and _can_add(analysis, options, name):
            reasons[name] = f"It explains {best['explained']:.0%} of PC {best['axis'] + 1}."
    return reasons


def _is_background(analysis: Analysis, found: Differences, name: str, most_shared: float) -> bool:
    column = analysis.column(name).iloc[found.samples]
    if column.isna().mean() > MOST_BLANK or column.nunique() < 2:
        return False
    if is_technical(analysis, name) or BACKGROUND_WORDS.intersection(name_words(name)):
        return True
    return _shared(column, Term("", found.values, found.levels)) <= most_shared


def _shared(column: pd.Series, tested: Term) -> float:
    """The share of the column's variance that the tested term explains."""
    with suppress(InputError):
        own = code_column(column)
        values, model = own.take(own.known).columns(), tested.take(own.known).columns()
        fitted = Model(np.zeros(len(values), dtype=int), model).fitted(values)
        return float(fitted.var(axis=0).sum() / values.var(axis=0).sum())
    return 1.0


def _can_add(analysis: Analysis, options: DifferenceOptions, name: str) -> bool:
    with suppress(InputError):
        wider = replace(options, covariates=(*options.covariates, name))
        question, _, subjects, _ = question_of(analysis, wider)
        return name in (term.name for term in plan_model(question, subjects).adjusted)
    return False
