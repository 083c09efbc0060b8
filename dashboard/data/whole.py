"""The study as the Data tab sees it: without a subset or a gene panel."""

from dataclasses import replace
from typing import Any

from dashboard.analysis import Analysis
from dashboard.data.changes import save_slow
from dashboard.services import Services
from dashboard.storage.record import Record
from dashboard.storage.store import Change


def whole_study(analysis: Analysis, **recipe: Any) -> Analysis:
    """All samples that are not excluded, and the recipe's genes, with any change to the recipe."""
    record = replace(analysis.record, recipe=replace(analysis.record.recipe, **recipe))
    return Analysis(record, replace(analysis.scope, subset=None, panel=None), analysis.cache)


def save_workable(services: Services, scope: dict[str, Any], change: Change) -> None:
    """Raises `InputError`, and saves nothing, if the study could then not be prepared."""
    seen = services.analysis(scope)

    def checked(record: Record) -> dict[str, Any]:
        changed = change(record)
        _ = whole_study(Analysis(replace(record, **changed), seen.scope, seen.cache)).prepared
        return changed

    save_slow(services.store, scope["study"], checked)


def save_recipe(services: Services, scope: dict[str, Any], **fields: Any) -> None:
    """Other fields stay as they are stored, whatever this window shows for them."""
    save_workable(services, scope, lambda now: {"recipe": replace(now.recipe, **fields)})
