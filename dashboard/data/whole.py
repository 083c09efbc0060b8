"""The study as the Data tab sees it: without a subset or a gene panel."""

from dataclasses import replace
from typing import Any

from core.errors import InputError
from dashboard.analysis import Analysis, Scope
from dashboard.services import Services
from dashboard.storage.record import Record

FEWEST_LEFT = 4


def whole_study(analysis: Analysis, **recipe: Any) -> Analysis:
    """All samples that are not excluded, and the recipe's genes, with any change to the recipe."""
    record = replace(analysis.record, recipe=replace(analysis.record.recipe, **recipe))
    return Analysis(record, replace(analysis.scope, subset=None, panel=None), analysis.cache)


def require_workable(
    services: Services, scope: dict[str, Any], record: Record, changed: dict[str, Any]
) -> None:
    """Raises `InputError` if the study could not be prepared once these fields are `changed`."""
    fields = {key: changed[key] for key in ("recipe", "excluded") if key in changed}
    after = replace(record, **fields)
    fewer = len(after.excluded) > len(record.excluded)
    if fewer and record.study.n_obs - len(after.excluded) < FEWEST_LEFT:
        raise InputError(f"At least {FEWEST_LEFT} samples must stay, so none was excluded.")
    if after.recipe != record.recipe or {*record.excluded} - {*after.excluded}:
        _ = whole_study(Analysis(after, Scope(**scope), services.cache)).prepared
