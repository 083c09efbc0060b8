"""The study's follow-up, and survival by a group, a column or a gene."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from core.analysis.columns import is_continuous, known_columns, labels_behind
from core.analysis.covariates import (
    covariate_sheet,
    outcome_names,
    refuse_outcome,
    survival_covariates,
)
from core.analysis.decisions import require_column
from core.analysis.gene_lists import pasted_genes
from core.analysis.gradients import saved_scores
from core.analysis.record import Record
from core.analysis.refitting import survival_columns
from core.analysis.sample_groups import GroupLike, compared_groups, other_samples
from core.common.errors import InputError
from core.common.wording import listed
from core.outcomes.covariates import (
    clinical_kind,
    is_number,
    read_covariate,
)
from core.outcomes.reading import Outcome, find_outcome, survival_table
from core.outcomes.survival import (
    ClassSurvival,
    Survival,
    compare_survival,
    survival_by_class,
    survival_by_number,
)
from core.samples.folds import merge_units
from core.samples.labels import Classes, encode_labels
from core.samples.outcome_names import read_name

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis

MOST_CURVES = 12


def outcome(analysis: Analysis, time: str | None = None, event: str | None = None) -> Outcome:
    """How the sheet's follow-up is read. A subset reads it as the whole study does.

    Parameters
    ----------
    time, event : str, optional
        Columns to use in place of guessed ones. The analysis's `survival` decision comes first.

    Returns
    -------
    Outcome
        The columns, and what each value of the event column means.
    """
    record = analysis.record
    choice = _choice(record, time=time, event=event)
    return analysis.memoised(
        "outcome", lambda: find_outcome(known_columns(record), **choice), choice
    )


def survival(
    analysis: Analysis,
    group: GroupLike,
    against: GroupLike | None = None,
    reading: Outcome | None = None,
    covariates: Sequence[str] | None = None,
) -> Survival:
    """Compare the survival of two groups, counting each subject once.

    Parameters
    ----------
    group, against : GroupLike
        See `sample_group`. By default the group is compared with the rest.
    reading : Outcome, optional
        By default `outcome()`.
    covariates : list of str, optional
        Columns to adjust the hazard ratio for; by default `survival_covariates()`.

    Returns
    -------
    Survival
        Both Kaplan-Meier curves, the log-rank test, and the plain and adjusted hazard ratio.
    """
    side, other = compared_groups(analysis, group, against)
    reading = reading or outcome(analysis)
    source = side.origin[0] if side.origin else None
    for each in filter(None, (side, other)):
        refuse_outcome(analysis, each.origin[0] if each.origin else None, reading, each.labels)
    others = other_samples(analysis, side, other)
    table, sheet = follow_up(analysis, reading), covariate_sheet(analysis, covariates, reading)
    # Stage IIIA against the rest cannot be adjusted for stage, though III is more than IIIA.
    own = [source] if source and source in sheet else []

    def compare() -> Survival:
        rest = sheet.drop(columns=own)
        found = compare_survival(
            table, side.members, others, subjects=patients(analysis, table), covariates=rest
        )
        said = [
            f"“{name}” is not allowed for, because the group is one of its classes." for name in own
        ]
        return replace(found, notes=(*said, *found.notes))

    return analysis.memoised(
        "survival", compare, side.members, others, reading.arguments, sheet, own
    )


def column_survival(
    analysis: Analysis,
    column: str,
    reading: Outcome | None = None,
    covariates: Sequence[str] | None = None,
) -> ClassSurvival:
    """Relate survival to a column: a score or another number, or several classes.

    Parameters
    ----------
    column : str
        Of the sheet, or "All groups" for the saved groups.
    reading, covariates
        As for `survival`.

    Returns
    -------
    ClassSurvival
        For a number, the hazard ratio is per standard deviation and the curves part at the median.
    """
    require_column(analysis.all_columns, column)
    reading = reading or outcome(analysis)
    refuse_outcome(analysis, column, reading, labels_behind(analysis.record, column))
    values = analysis.all_columns[column]
    if is_continuous(values) or clinical_kind(values):
        values = read_covariate(values)
    values = values.iloc[analysis.samples]
    if is_number(values) and is_continuous(values):
        return _by(analysis, values.to_numpy(), column, reading, covariates)
    if (count := values.nunique()) > MOST_CURVES:
        raise InputError(
            f"“{column}” has {count:,} different values, and curves are drawn for at most "
            f"{MOST_CURVES}. Select one class in the plot’s legend to set it against the rest."
        )
    return _by(analysis, encode_labels(values, len(values)), column, reading, covariates)


def gene_survival(
    analysis: Analysis,
    gene: str | int,
    reading: Outcome | None = None,
    covariates: Sequence[str] | None = None,
) -> ClassSurvival:
    """Relate survival to one gene's normalised, measured values.

    Parameters
    ----------
    gene : str or int
        A name or identifier, or a row of `genes`.
    reading, covariates
        As for `survival`.

    Returns
    -------
    ClassSurvival
        The hazard ratio is per standard deviation, and the curves part at the median.
    """
    row = _gene_row(analysis, gene) if isinstance(gene, str) else gene
    name = analysis.genes["name"].iat[row]
    name += " (gene)" * (name in analysis.all_columns)
    values = np.asarray(analysis.gene_values(row), float)
    return _by(analysis, values, name, reading or outcome(analysis), covariates)


def class_survival(
    analysis: Analysis, classes: Classes, reading: Outcome | None = None
) -> ClassSurvival:
    """For classes that are no column yet, such as subtypes."""
    return _by(analysis, classes, None, reading or outcome(analysis), None)


def survival_choices(analysis: Analysis, reading: Outcome) -> list[str]:
    """The columns for `column_survival`, scores first."""
    barred = {analysis.record.subject, *outcome_names(analysis, reading)}
    columns = analysis.all_columns
    usable = [n for n, c in columns.items() if is_continuous(c) or 1 < c.nunique() <= MOST_CURVES]
    clinical = survival_covariates(analysis)
    return [
        n for n in dict.fromkeys([*saved_scores(analysis), *usable, *clinical]) if n not in barred
    ]


def has_follow_up(reading: Outcome) -> bool:
    return bool(reading.time and reading.event)


def follow_up(analysis: Analysis, outcome: Outcome) -> pd.DataFrame:
    """The time and event of each sample in use."""
    sheet = analysis.record.study.obs
    table = analysis.memoised(
        "follow-up", lambda: survival_table(sheet, outcome), outcome.arguments
    )
    return table.iloc[analysis.samples]


def patients(analysis: Analysis, table: pd.DataFrame) -> np.ndarray:
    """A code per sample. Unnamed replicates are one patient if `table` gives them one follow-up."""
    same = table.groupby([analysis.independent_units(), "time"]).ngroup()
    return merge_units(analysis.units, same)


def changed_choice(record: Record, part: str, value: Any, **columns: str | None) -> dict[str, Any]:
    """`Record.survival` once the user has set one part of the `Outcome`."""
    sheet, before = known_columns(record), _choice(record, **columns)
    now = find_outcome(sheet, **before)
    time: Any = now.time and [now.time, now.last_seen]
    event, values = now.event, before.get("values", {})
    # A column of another endpoint brings its partner along, if the sheet has one.
    moved = part in ("time", "event") and _endpoint(value) not in (
        None,
        _endpoint(getattr(now, part)),
    )
    if part == "values":
        values = values | value
    elif part == "last_seen":
        time = [now.time, value]
    elif part == "time":
        time, event = value, (moved and find_outcome(sheet, time=value).event) or event
    else:
        time, event = (moved and find_outcome(sheet, event=value).time) or time, value
    choice = {"time": time, "event": event, "values": values if event == now.event else {}}
    # This refuses a column that has gone, or a meaning that there is not.
    find_outcome(sheet, **choice)
    return choice


def _by(
    analysis: Analysis,
    values: Classes | np.ndarray,
    name: str | None,
    reading: Outcome,
    covariates: Sequence[str] | None,
) -> ClassSurvival:
    table, sheet = follow_up(analysis, reading), covariate_sheet(analysis, covariates, reading)
    compare = survival_by_class if isinstance(values, Classes) else survival_by_number
    return analysis.memoised(
        "survival by",
        lambda: compare(
            table, values, subjects=patients(analysis, table), covariates=sheet, name=name
        ),
        values,
        name,
        reading.arguments,
        sheet,
    )


def _gene_row(analysis: Analysis, gene: str) -> int:
    ids = analysis.genes["id"]
    rows = np.flatnonzero(ids == gene) if ids.eq(gene).any() else pasted_genes(analysis, gene)[0]
    if not len(rows):
        raise InputError(f"No gene called “{gene}” is measured in these samples.")
    if len(rows) > 1:
        raise InputError(f"“{gene}” is measured several times. Name one of {listed(ids[rows])}.")
    return int(rows[0])


def _choice(record: Record, **columns: str | None) -> dict[str, Any]:
    """What the user chose, if the sheet still has those columns."""
    names = list(known_columns(record))
    choice = record.survival or {part: c for part, c in columns.items() if c in names}
    return choice if {*survival_columns(choice)} <= {*names} else {}


def _endpoint(column: str | None) -> str | None:
    return read_name(column).endpoint
