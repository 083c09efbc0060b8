"""Saving a selection as a group, and all that can be done with saved groups."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from dash import html

from core.analysis import group_edits as edits
from core.analysis.analysis import Analysis
from core.analysis.columns import ALL_GROUPS, group_column, remainder_name
from core.analysis.provenance import source_of
from core.analysis.record import Group
from core.common.errors import InputError
from core.common.wording import counted
from dashboard.services import Services
from dashboard.storage.documents import decision_from
from dashboard.tabs.explore.selection.parts import Question, rival_value, selection_props
from dashboard.ui.edits import Handler, undo_button, undoable
from dashboard.ui.state import Props, label_props, subset_props, toast_props


def _edit(services: Services, question: Question, change: Callable[[list[Group]], Any]) -> None:
    study = question.analysis.record.id
    services.store.edit(study, lambda record: {"groups": change(record.groups)})


def _selected_group(question: Question) -> Group:
    analysis, side = question.analysis, question.side
    if side.size == 0:
        raise InputError("Nothing is selected. Lasso some samples first.")
    # A class inside a drawn subset is only the part of that class which was picked.
    drawn = side.drawn or analysis.subset is not None
    samples = analysis.names[side.members].tolist()
    source = side.source or source_of(analysis)
    return Group("", samples, drawn, suggested=side.suggested, source=source, labels=[*side.labels])


def _add_group(services: Services, question: Question, typed: str = "") -> str:
    """Returns its name, which is settled against the latest groups: other windows save too."""
    group, name = _selected_group(question), ""

    def with_group(latest: list[Group]) -> list[Group]:
        nonlocal name
        name = edits.checked_name(latest, typed.strip() or edits.unused_name(latest))
        return [*latest, replace(group, name=name)]

    _edit(services, question, with_group)
    return name


def _save(services: Services, question: Question, typed: str) -> Props:
    name = _add_group(services, question, typed)
    return toast_props(f"Saved {counted(question.side.size, 'sample')} as “{name}”.")


def _embed_selection(services: Services, question: Question, typed: str = "") -> Props:
    """A subset is a class of some column, so any other selection is saved as a group first."""
    analysis, side, typed = question.analysis, question.side, " ".join(typed.split())
    _require_enough(side.size)
    if side.origin and not analysis.subset and not typed:
        return _embed_class(services, question, *side.origin)
    samples = set(_selected_group(question).samples)
    same = (group.name for group in analysis.record.groups if set(group.samples) == samples)
    name = next((each for each in same if typed in ("", each)), None)
    name = name or _add_group(services, question, typed)
    return selection_props("") | subset_props([group_column(name), name])


def _embed_class(services: Services, question: Question, column: str, value: str) -> Props:
    for group in question.analysis.record.groups:
        if group_column(group.name) == column and group.name == value:
            _require_enough(len(group.samples))
    return selection_props("") | subset_props([column, value])


def _require_enough(size: int) -> None:
    if size < 4:
        raise InputError("A plot needs at least 4 samples. Select more.")


def _rename(services: Services, question: Question, name: str, typed: str) -> Props:
    if typed.strip() == name:
        return {}
    new = edits.checked_name(question.analysis.record.groups, typed)
    _edit(services, question, lambda latest: edits.renamed(latest, name, new))
    columns = [group_column(each) for each in (name, new)]
    rivals = [rival_value(group_column(each), each) for each in (name, new)]
    return _following_name(question.analysis, name, new) | {"renamed": {"data": [columns, rivals]}}


def _following_name(analysis: Analysis, old: str, new: str | None) -> Props:
    """Labels and a subset that rest on a group follow it to its new name, or end with it."""
    gone = {group_column(old)}
    if new is None and len(analysis.record.groups) == 2:
        gone.add(ALL_GROUPS)
    props = label_props(new and group_column(new)) if analysis.label in gone else {}
    classes = {old: new, remainder_name(old): new and remainder_name(new)}
    column, value = analysis.subset or ("", "")
    if column in gone or (column == ALL_GROUPS and value in classes):
        column = ALL_GROUPS if column == ALL_GROUPS else group_column(new or "")
        renamed = classes.get(value, value)
        props |= subset_props([column, renamed] if new and renamed else None)
    return props


def _replace(services: Services, question: Question, name: str) -> Props:
    """Members outside the subset, or of a hidden class, could not be selected, so they stay."""
    analysis = question.analysis
    old, new = edits.named(analysis.record.groups, name), _selected_group(question)
    seen = {*analysis.names[question.shown], *new.samples}
    unseen = [sample for sample in old.samples if sample not in seen]
    samples = [*new.samples, *unseen]
    if set(samples) == set(old.samples):
        return toast_props(f"“{name}” already has these samples.")
    # With members from elsewhere, it is no longer the group that was found here.
    new = Group(name, samples, labels=[*old.labels, *new.labels]) if unseen else new
    replaced = "samples", "drawn", "suggested", "source", "labels"
    fields = {key: getattr(new, key) for key in replaced}
    _edit(services, question, lambda latest: edits.changed(latest, name, **fields))
    kept = f", including {len(unseen):,} not shown in the plot" if unseen else ""
    return _undo_offer(old, f"“{name}” now has {counted(len(samples), 'sample')}{kept}.", samples)


def _outline(services: Services, question: Question, name: str, outlined: bool) -> None:
    _edit(services, question, lambda latest: edits.changed(latest, name, outlined=outlined))


def _delete(services: Services, question: Question, name: str) -> Props:
    old = edits.named(question.analysis.record.groups, name)
    _edit(services, question, lambda latest: edits.without(latest, name))
    offer = _undo_offer(old, f"Deleted “{name}”.", None)
    return offer | _following_name(question.analysis, name, None)


def _undo_offer(old: Group, sentence: str, put_in: list[str] | None) -> Props:
    """`put_in` are the members that took the old ones' place, if any did."""
    undo = undo_button("selection", kind="link")
    parts = [part.to_plotly_json() for part in (html.Span(sentence), undo)]
    details = {"call": ["restore", asdict(old), put_in], "selection": None}
    what = f"{'deleting' if put_in is None else 'the change to'} the group “{old.name}”"
    return undoable("selection", details, {"selection-deleted": {"children": parts}}, what=what)


def _restore(
    services: Services, question: Question, fields: dict[str, Any], put_in: list[str] | None
) -> Props:
    """A group that has changed since stays as it is, and the old members come back beside it."""
    (old,) = decision_from("groups", [fields])
    said: Props = {}

    def restored(latest: list[Group]) -> list[Group]:
        namesake = next((group for group in latest if group.name == old.name), None)
        if namesake and namesake.samples == put_in:
            return edits.changed(latest, old.name, **vars(old) | {"outlined": namesake.outlined})
        name = edits.unused_name(latest, f"{old.name[:45]} earlier") if namesake else old.name
        if namesake or put_in:
            said.update(toast_props(f"The earlier members are back as the group “{name}”."))
        return edits.added(latest, replace(old, name=name))

    _edit(services, question, restored)
    return {"selection-deleted": {"children": None}} | said


HANDLERS: dict[str, Handler] = {
    "save": _save,
    "embed selection": _embed_selection,
    "embed class": _embed_class,
    "label": lambda services, question, column: label_props(column),
    "rename": _rename,
    "replace": _replace,
    "outline": _outline,
    "delete": _delete,
    "restore": _restore,
}
