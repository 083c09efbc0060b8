"""What was done on the user's behalf in a test of differences, in plain words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.analysis.confounders import batch_terms, follows
from core.analysis.difference_options import DifferenceOptions
from core.analysis.difference_values import Evidence
from core.common.wording import counted, listed
from core.differential.linear_model import averaging, independent_columns
from core.differential.planning import Doubt, Plan, Question
from core.stats.inference import ALPHA

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis

_CELLS_AS_SAMPLES = (
    "Each cell counts as a sample, so the result speaks of these cells, and not of donors. If the "
    "cells come from several donors, choose that column as the subject."
)
# Genes' levels span this many powers of ten. In base 2 they span over twice as much.
LOG10_SPAN = 2, 5
_BASE_TWO = (
    "The values were read as base-2 logs, but span as little as base-10 logs do. If that is what "
    "they are, set the unit to log10, or the fold changes will be 3.3 times too small."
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
    if "detection_fdr" in table:
        notes += _detection_notes(analysis.genes["name"], table)
    if _spans_little(analysis, table["mean"]):
        notes.append(_BASE_TWO)
    if analysis.prepared.scale == "z":
        notes.append("The values are z-scores, which carry no fold change.")
    return notes


def _hidden_batches(
    analysis: Analysis, question: Question, plan: Plan, samples: np.ndarray
) -> Iterator[str]:
    """Technical columns that nobody asked about, and that wholly or partly follow the question."""
    named = {term.name for term in (*question.terms, *question.covariates, *question.implied)}
    tested, means = question.columns()[1][plan.samples], averaging(plan.units)
    wholly, partly = [], []
    for term in batch_terms(analysis, samples, named):
        if term.known.all() and not independent_columns(tested, term.codes).any():
            wholly.append(f"“{term.name}”")
        elif follows(term, plan.model, means):
            partly.append(f"“{term.name}”")
    if wholly:
        yield Doubt(
            f"{question.name} cannot be told apart from {listed(wholly)} in these samples. Any of "
            "these differences may be technical."
        )
    if partly:
        yield Doubt(
            f"{question.name} is unevenly spread over {listed(partly)}, so some of these "
            "differences may be technical. Adjust for that before you trust them."
        )


def _detection_notes(names: pd.Series, table: pd.DataFrame) -> Iterator[str]:
    differs = table["detection_fdr"] < ALPHA
    if count := int(differs.sum()):
        best = listed(names[table["detection_fdr"].nsmallest(count).index])
        yield f"Whether it is detected at all differs for {counted(count, 'gene')}: {best}."
    seen = table[["n_group", "n_other"]]
    if (lone := (seen.min(axis=1) == 1) & (table.get("fdr", 1) < ALPHA)).any():
        yield Doubt(
            f"The difference in {listed(names[lone])} rests on a single measured value on one "
            "side, and may be a faulty reading."
        )
    # A knockout has no value to compare, and in a small study no test of detection can pass.
    one_sided = ~differs & (seen == 0).any(axis=1) & (seen == seen.max()).any(axis=1)
    if count := int(one_sided.sum()):
        best = listed(names[table["mean"][one_sided].nlargest(count).index])
        yield (
            f"{best} {'is' if count == 1 else 'are'} found in every sample of one side and in none "
            "of the other. With so few samples that can be chance, mostly for faint genes, which "
            "are named last."
        )


def _spans_little(analysis: Analysis, means: pd.Series) -> bool:
    recipe, (low, high) = analysis.record.recipe, means.quantile([0.01, 0.99])
    as_given = recipe.unit == "log2" and not recipe.log
    return bool(as_given and low > 0 and LOG10_SPAN[0] < high - low < LOG10_SPAN[1])
