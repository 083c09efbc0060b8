"""What was done on the user's behalf in a test of differences, in plain words."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.analysis.columns import role_of
from core.analysis.difference_options import DifferenceOptions
from core.analysis.difference_values import Evidence
from core.common.wording import counted, listed
from core.differential.covariates import class_term
from core.differential.linear_model import independent_columns
from core.differential.planning import Doubt, Plan, Question
from core.samples.columns import column_kind
from core.stats.inference import ALPHA

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis

_CELLS_AS_SAMPLES = (
    "Each cell counts as a sample, so the result speaks of these cells, and not of donors. If the "
    "cells come from several donors, choose that column as the subject."
)


def design_notes(
    analysis: Analysis,
    options: DifferenceOptions,
    question: Question,
    plan: Plan,
    samples: np.ndarray,
    cells: bool,
) -> list[str]:
    """`samples` are the plan's, as positions among those in use."""
    n_samples, n_units = len(samples), len(plan.model.blocks)
    subject = analysis.record.subject if options.subjects is None else options.subjects
    notes = [*_hidden_batches(analysis, question, plan, samples), *plan.notes]
    if n_units < n_samples:
        what = "cells" if cells else "samples"
        alike = f"The {what} of one “{subject}”" if subject else f"Nearly identical {what}"
        notes.append(f"{alike} are pooled, so {n_samples:,} {what} count as {n_units:,}.")
        kinds = [
            term.name for term in question.implied if term.name != analysis.record.recipe.batch
        ]
        notes += [
            f"The difference is the average over “{name}”. To see one of them, restrict the "
            "comparison to it."
            for name in kinds
        ]
    if cells and not subject:
        notes.append(Doubt(_CELLS_AS_SAMPLES))
    return notes


def table_notes(analysis: Analysis, table: pd.DataFrame, evidence: Evidence) -> list[str]:
    notes = []
    if faint := len(table) - len(evidence.genes):
        notes.append(f"Genes with too few reads ({faint:,}) are not tested.")
    if other := int(table["rank"].isna().sum()) - faint:
        notes.append(f"Genes that are constant or too rarely measured ({other:,}) are not tested.")
    if analysis.prepared.missing.any():
        notes.append("Each gene is tested on its measured values; none is filled in.")
    if "detection_fdr" in table and (count := int((table["detection_fdr"] < ALPHA).sum())):
        names = analysis.genes["name"][table["detection_fdr"].nsmallest(count).index]
        notes.append(
            f"Whether it is detected at all differs for {counted(count, 'gene')}: {listed(names)}."
        )
    if analysis.prepared.scale == "z":
        notes.append("The values are z-scores, which carry no fold change.")
    return notes


def _hidden_batches(
    analysis: Analysis, question: Question, plan: Plan, samples: np.ndarray
) -> list[str]:
    """Technical columns that nobody asked about, and that no adjustment could separate."""
    named = {term.name for term in (*question.terms, *question.implied)}
    tested, names = question.columns()[1][plan.samples], []
    for name, column in analysis.known_sheet.iloc[samples].items():
        if name in named or role_of(analysis.record, str(name)) != "technical":
            continue
        term = class_term(column)
        few = column_kind(column) == "categorical" and 2 * len(term.levels) <= len(samples)
        if few and term.known.all() and not independent_columns(tested, term.codes).any():
            names.append(f"“{name}”")
    reason = f"{question.name} cannot be told apart from {listed(names)} in these samples."
    return [Doubt(f"{reason} Any of these differences may be technical.")] if names else []
