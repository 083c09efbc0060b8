"""Everything on the tab that changes the study. Each change can be undone."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from typing import Any

from dash import Dash, html

from core.analysis import subtype_edits
from core.analysis.analysis import Analysis, Scope
from core.analysis.columns import sample_columns
from core.analysis.record import Record
from core.analysis.subtype_choices import SubtypeChoices, SubtypeEdit, choices_key
from core.analysis.subtypes import next_cut, subtype_choices
from core.common.errors import InputError
from dashboard.services import Services
from dashboard.storage.changes import with_derived
from dashboard.ui.edits import edit_button, serve_edit
from dashboard.ui.state import Props, label_props, toast_props
from dashboard.ui.undo import save

Fields = dict[str, Any]


def action_button(
    text: Any,
    action: str,
    reads: dict[str, str] | None = None,
    kind: str = "",
    look: dict[str, Any] | None = None,
    **details: Any,
) -> html.Button:
    """Sends one of `_ACTIONS` with `details`. `look` holds the button's other attributes."""
    details = {"action": action, **details}
    return edit_button(text, "subtypes", details, reads, kind=kind, **look or {})


def register(app: Dash, services: Services) -> None:
    @serve_edit(app, services, "subtypes")
    def edit(scope: dict[str, Any], action: str, **details: Any) -> Props:
        if action == "label":
            return label_props(details["column"])
        what, change = _ACTIONS[action]

        def on_latest(record: Record) -> Fields:
            return change(Analysis(record, Scope(**scope), services.cache), **details)

        props = save(services, scope, what, on_latest)
        if action == "move":
            props |= {"subtypes-picked": {"data": None}}
        if action == "keep" and not scope.get("label"):
            column = _column_name(details["typed"])
            said = f"“{column}” is in the sample sheet, and now gives the labels in every tab."
            props |= label_props(column) | toast_props(said)
        return props


def _choosing(analysis: Analysis, choices: SubtypeChoices) -> Fields:
    return {"subtypes": analysis.record.subtypes | {choices_key(analysis.subset): choices}}


def _adding(analysis: Analysis, edit: SubtypeEdit) -> Fields:
    choices = subtype_choices(analysis)
    return _choosing(analysis, replace(choices, edits=[*choices.edits, edit]))


def _cut(analysis: Analysis, step: int) -> Fields:
    """A step of 0 goes back to the search's own cut."""
    choices = subtype_choices(analysis)
    cuts = {key: cut for key, cut in choices.cuts.items() if key != choices.tree_key}
    if step:
        cuts[choices.tree_key] = next_cut(analysis, step)
    return _choosing(analysis, replace(choices, cuts=cuts))


def _set_aside(analysis: Analysis, cause: str) -> Fields:
    choices = subtype_choices(analysis)
    return _choosing(analysis, replace(choices, set_aside=sorted({*choices.set_aside, cause})))


def _put_back(analysis: Analysis, cause: str) -> Fields:
    choices = subtype_choices(analysis)
    return _choosing(analysis, replace(choices, set_aside=sorted({*choices.set_aside} - {cause})))


def _rename(analysis: Analysis, name: str, typed: str) -> Fields:
    return _adding(analysis, subtype_edits.renaming(analysis.subtypes(), name, typed))


def _merge(analysis: Analysis, names: list[str]) -> Fields:
    return _adding(analysis, subtype_edits.merging(analysis.subtypes(), names))


def _move(analysis: Analysis, picked: Any, into: str | None = None, new: bool = False) -> Fields:
    partition = analysis.subtypes()
    taken = {*partition.labels.cat.categories, *(edit.name for edit in partition.choices.edits)}
    name = next(name for n in count(1) if (name := f"New subtype {n}") not in taken)
    members = analysis.members(picked)
    return _adding(analysis, subtype_edits.moving(partition, members, into, name if new else None))


def _discard(analysis: Analysis, at: int, title: str) -> Fields:
    choices = subtype_choices(analysis)
    if [edit.title for edit in choices.edits[at : at + 1]] != [title]:
        raise InputError("That change has just been removed. Nothing else changed.")
    edits = choices.edits[:at] + choices.edits[at + 1 :]
    return _choosing(analysis, replace(choices, edits=edits))


def _column_name(typed: str) -> str:
    return " ".join(typed.split())


def _keep(analysis: Analysis, typed: str) -> Fields:
    if (name := _column_name(typed)) in sample_columns(analysis.record):
        raise InputError(f"There is already a column called “{name}”. Choose another name.")
    return _update(analysis, name)


def _update(analysis: Analysis, column: str) -> Fields:
    partition = analysis.subtypes()
    return with_derived(analysis.record, column, partition.labels, partition.derivation)


# By action: the change as Undo names it, and what makes it.
_ACTIONS: dict[str, tuple[str, Callable[..., Fields]]] = {
    "cut": ("the change to the number of subtypes", _cut),
    "set aside": ("setting a cause aside", _set_aside),
    "put back": ("putting a cause back", _put_back),
    "rename": ("renaming a subtype", _rename),
    "merge": ("merging subtypes", _merge),
    "move": ("moving samples between subtypes", _move),
    "discard": ("removing a change to the subtypes", _discard),
    "keep": ("keeping the subtypes as a column", _keep),
    "update": ("updating the column of subtypes", _update),
}
