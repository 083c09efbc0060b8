"""Saving a change so that it can be undone, and the one edit that undoes any of them."""

from dataclasses import replace
from typing import Any

import orjson
from dash import Dash

from core.analysis.analysis import Analysis, Scope, whole_study
from core.analysis.columns import sample_columns
from core.analysis.record import Record
from core.common.errors import InputError
from dashboard.services import Services
from dashboard.storage.changes import save_slow
from dashboard.storage.store import Change
from dashboard.storage.undo_steps import Step, step_of, taken_back
from dashboard.ui.edits import serve_edit, undoable
from dashboard.ui.state import Props, label_props, toast_props

# For `save`: the edit is also offered to the Undo beside the sample sheet.
BESIDE_SHEET: dict[str, Any] = {
    "topic": "sheet",
    "offer": {"data-undo": {"disabled": False}},
    "withdrawn": {"data-undo": {"disabled": True}},
}


def save(
    services: Services, scope: dict[str, Any], what: str, change: Change, **offered: Any
) -> Props:
    """Store `change`, and return the offer to undo it. `what` and `offered` go to `undoable`.

    Raises `InputError`, and saves nothing, if the study could then not be prepared.
    """
    step: Step = {}

    def noted(record: Record) -> dict[str, Any]:
        nonlocal step
        changed = change(record)
        require_workable(services, scope, record, changed)
        step = step_of(record, changed)
        return changed

    save_slow(services.store, scope["study"], noted)
    # As text, since JavaScript would turn 1.0 into 1 and reorder keys that are numbers.
    details = {"step": orjson.dumps(step).decode(), "label": scope.get("label"), "what": what}
    return undoable("undo", details, what=what, **offered) if step else {}


def save_recipe(services: Services, scope: dict[str, Any], what: str, /, **fields: Any) -> Props:
    """Other fields stay as they are stored, whatever this window shows for them."""
    return save(services, scope, what, lambda now: {"recipe": replace(now.recipe, **fields)})


def undo(
    services: Services, scope: dict[str, Any], step: str, label: str | None, what: str
) -> Props:
    """`label` was the label column before the edit; it returns if the present one goes."""
    said: Props = {}

    def change(record: Record) -> dict[str, Any]:
        nonlocal said
        fields, whole = taken_back(record, orjson.loads(step))
        try:
            require_workable(services, scope, record, fields)
        except InputError as error:
            # Not a refusal, which would leave this step in the way of all earlier ones.
            said = toast_props(f"After later changes, {what} cannot be undone. {error}", "error")
            return {}
        stays = f"Undid {what}, except where the study has been changed since."
        said = {} if whole else toast_props(stays)
        return fields

    save_slow(services.store, scope["study"], change)
    columns = sample_columns(services.store.load(scope["study"]))
    if scope.get("label") and scope["label"] not in columns:
        return said | label_props(label if label in columns else None)
    return said


def register(app: Dash, services: Services) -> None:
    serve_edit(app, services, "undo")(lambda scope, **details: undo(services, scope, **details))


FEWEST_LEFT = 4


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
