"""Which columns survival is adjusted for, and which it cannot be tested against."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from core.analysis.columns import known_columns
from core.analysis.decisions import require_column
from core.analysis.record import Record
from core.common.arguments import several
from core.common.errors import InputError
from core.outcomes.covariates import (
    covariate_choices,
    usual_covariates,
)
from core.outcomes.reading import Outcome
from core.samples.outcome_columns import outcome_columns

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis


def survival_covariates(analysis: Analysis) -> list[str]:
    """The columns that hazard ratios are adjusted for.

    Returns
    -------
    list of str
        The analysis's `covariates` decision, or else the sheet's age, stage and grade.
    """
    record = analysis.record
    if record.covariates is None:
        return analysis.memoised("covariates", lambda: usual_covariates(known_columns(record)))
    return [name for name in record.covariates if name in record.study.obs]


def offered_covariates(analysis: Analysis, reading: Outcome) -> list[str]:
    """Those in use come first."""
    sheet, barred = analysis.record.study.obs, {analysis.record.subject, *_columns(reading)}
    choices = analysis.memoised("covariate choices", lambda: covariate_choices(sheet), sheet)
    return [n for n in dict.fromkeys([*survival_covariates(analysis), *choices]) if n not in barred]


def changed_covariates(record: Record, name: str, used: bool) -> list[str]:
    """`Record.covariates` once the user has added or removed one."""
    now = (
        usual_covariates(known_columns(record)) if record.covariates is None else record.covariates
    )
    require_column(record.study.obs, name if used else None)
    return [other for other in now if other != name] + [name] * used


def covariate_sheet(
    analysis: Analysis, names: Sequence[str] | None, reading: Outcome
) -> pd.DataFrame:
    if names is None:
        return analysis.sheet[
            [n for n in survival_covariates(analysis) if n not in _columns(reading)]
        ]
    for name in (names := list(several(names))):
        require_column(analysis.record.study.obs, name)
        if name in outcome_names(analysis, reading):
            raise InputError(f"“{name}” is part of the outcome, so it cannot be adjusted for.")
    return analysis.sheet[list(dict.fromkeys(names))]


def refuse_outcome(
    analysis: Analysis, column: str | None, reading: Outcome, labels: Sequence[str]
) -> None:
    """Survival cannot be tested against itself, nor against what was fitted to it.

    `labels` are the columns behind `column`, or behind samples that are no column.
    """
    if column in _columns(reading):
        raise InputError(
            f"This is defined by “{column}”, so its survival is bound to differ. "
            "Choose something that does not come from the outcome."
        )
    if seen := [name for name in labels if name in outcome_names(analysis, reading)]:
        raise InputError(
            f"{f'“{column}”' if column else 'This selection'} was shaped by “{seen[0]}”, "
            "which is an outcome, so it is bound to follow survival in these samples. Test it in "
            "another cohort."
        )


def outcome_names(analysis: Analysis, reading: Outcome) -> set[str]:
    found = analysis.memoised("outcomes", lambda: outcome_columns(known_columns(analysis.record)))
    return {*found, *_columns(reading)}


def _columns(reading: Outcome) -> list[str]:
    return [name for name in (reading.time, reading.last_seen, reading.event) if name]
