"""Saving a selection as a group, and all that can be done with saved groups."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np
from dash import Dash, Output, dcc, html, set_props

from core.errors import InputError
from core.wording import counted
from dashboard import page
from dashboard.analysis import Analysis
from dashboard.columns import ALL_GROUPS, group_column
from dashboard.selection import group_edits as edits
from dashboard.selection.parts import AFTER_PLOT, Question, request_button, section
from dashboard.services import Services
from dashboard.storage.record import Group
from dashboard.widgets import button, term

DRAWN = (
    "Picked by looking at the data. It can serve as labels, but how well it is classified is no "
    "evidence that it is real."
)


def layout() -> Any:
    rows = html.Div(id="selection-group-rows")
    undo = html.Div(id="selection-deleted", role="status")
    return section("Your groups", rows, undo, id="selection-groups")


def footer() -> html.Footer:
    name = dcc.Input(id="selection-name", placeholder="Name this group", autoComplete="off")
    label = html.Label("Name of the group", htmlFor="selection-name", className="selection-unseen")
    save = request_button("Save", "save", kind="primary", id="selection-save")
    tip = "Prepare and embed the selected samples on their own"
    alone = request_button("Re-embed", "embed selection", kind="", id="selection-embed", title=tip)
    return html.Footer([html.Div([label, name, save], className="selection-form"), alone])


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Output("selection-group-rows", "children"),
        *AFTER_PLOT,
        prevent_initial_call=True,
    )
    def list_groups(scope: dict[str, Any], _: Any) -> Any:
        return _rows(services.analysis(scope))


def _rows(analysis: Analysis) -> list[Any]:
    groups = analysis.record.groups
    if not groups:
        return [html.P("Select samples and save them to keep a group here.", className="muted")]
    rows = [_row(analysis, group) for group in groups]
    if len(groups) > 1 and analysis.label != ALL_GROUPS:
        rows.append(request_button("Use all groups as labels", "label", ALL_GROUPS))
    return rows


def _row(analysis: Analysis, group: Group) -> html.Div:
    name, column = group.name, group_column(group.name)
    shown, total = int(analysis.names.isin(group.samples).sum()), len(group.samples)
    head = [
        request_button(
            name,
            "select class",
            column,
            name,
            kind="link",
            disabled=shown == 0,
            title="Select these samples",
        ),
        html.Span(f"{total:,}" if shown == total else f"{shown:,} of {total:,}", className="muted"),
        html.Span(
            term("drawn", DRAWN) if group.drawn else "from the sheet", className="selection-tag"
        ),
        button(
            "Edit",
            kind="quiet",
            data_action="selectionUnfold",
            aria_expanded="false",
            aria_label=f"Edit {name}",
        ),
    ]
    rename = [
        html.Label(["Name", dcc.Input(value=name)]),
        request_button("Rename", "rename", name, kind=""),
    ]
    tools = [
        request_button("Use as labels", "label", column, kind=""),
        request_button("Re-embed", "embed class", column, name, kind=""),
        request_button(
            "Hide outline" if group.outlined else "Show outline",
            "outline",
            name,
            not group.outlined,
            kind="",
        ),
        request_button(
            "Set to selection",
            "replace",
            name,
            kind="",
            title="Make the selected samples this group’s members",
        ),
        request_button("Delete", "delete", name, kind="danger"),
    ]
    more = [html.Div(rename, className="selection-form"), html.Div(tools, className="row")]
    return html.Div([html.Header(head), html.Div(more)], className="selection-group", key=name)


def _edit(services: Services, analysis: Analysis, change: Callable[[list[Group]], Any]) -> None:
    page.edit_study(
        services, asdict(analysis.scope), lambda record: {"groups": change(record.groups)}
    )


def _selected_names(question: Question) -> list[str]:
    if question.side.size == 0:
        raise InputError("Nothing is selected. Lasso some samples first.")
    return question.analysis.names[question.side.members].tolist()


def _is_drawn(question: Question) -> bool:
    """A class inside a drawn subset is only the part of that class which was picked."""
    return question.side.drawn or question.analysis.subset is not None


def _save(services: Services, question: Question, typed: str = "") -> str:
    analysis, side = question.analysis, question.side
    groups = analysis.record.groups
    name = edits.checked_name(groups, typed.strip() or edits.unused_name(groups))
    group = Group(name, _selected_names(question), drawn=_is_drawn(question))
    _edit(services, analysis, lambda latest: edits.added(latest, group))
    set_props("selection-name", {"value": ""})
    page.toast(f"Saved {counted(side.size, 'sample')} as “{name}”.")
    return name


def _embed_selection(services: Services, question: Question) -> None:
    """A subset is a class of some column, so a nameless selection is saved as a group first."""
    analysis, side = question.analysis, question.side
    _require_enough(side.size)
    if side.origin and not analysis.subset:
        return _embed_class(services, question, *side.origin)
    samples = set(_selected_names(question))
    same = (group.name for group in analysis.record.groups if set(group.samples) == samples)
    name = next(same, None) or _save(services, question)
    page.select("")
    page.set_subset([group_column(name), name])


def _embed_class(services: Services, question: Question, column: str, value: str) -> None:
    for group in question.analysis.record.groups:
        if group_column(group.name) == column and group.name == value:
            _require_enough(len(group.samples))
    page.select("")
    page.set_subset([column, value])


def _require_enough(size: int) -> None:
    if size < 4:
        raise InputError("Re-embedding needs at least 4 samples. Select more.")


def _rename(services: Services, question: Question, name: str, typed: str) -> None:
    if typed.strip() != name:
        new = edits.checked_name(question.analysis.record.groups, typed)
        _edit(
            services,
            question.analysis,
            lambda latest: edits.changed(latest, name, name=edits.checked_name(latest, new)),
        )
        _follow_name(question.analysis, name, new)


def _follow_name(analysis: Analysis, old: str, new: str | None) -> None:
    """Labels and a subset that rest on a group follow it to its new name, or end with it."""
    gone = {group_column(old)}
    if new is None and len(analysis.record.groups) == 2:
        gone.add(ALL_GROUPS)
    if analysis.label in gone:
        page.set_label(new and group_column(new))
    if analysis.subset and (analysis.subset[0] in gone or analysis.subset == [ALL_GROUPS, old]):
        value = new if analysis.subset[1] == old else analysis.subset[1]
        column = ALL_GROUPS if analysis.subset[0] == ALL_GROUPS else group_column(new or "")
        page.set_subset([column, value] if new and value else None)


def _replace(services: Services, question: Question, name: str) -> None:
    """Members outside the subset on screen could not have been selected, so they stay."""
    analysis = question.analysis
    old = edits.named(analysis.record.groups, name)
    unseen = np.array(old.samples, dtype=object)[analysis.names.get_indexer(old.samples) < 0]
    samples = [*_selected_names(question), *unseen]
    drawn = _is_drawn(question) or unseen.size > 0
    _edit(
        services, analysis, lambda latest: edits.changed(latest, name, samples=samples, drawn=drawn)
    )
    _offer_undo(old, f"“{name}” now has {counted(len(samples), 'sample')}.", replaces=True)


def _outline(services: Services, question: Question, name: str, outlined: bool) -> None:
    _edit(
        services, question.analysis, lambda latest: edits.changed(latest, name, outlined=outlined)
    )


def _delete(services: Services, question: Question, name: str) -> None:
    old = edits.named(question.analysis.record.groups, name)
    _edit(services, question.analysis, lambda latest: edits.without(latest, name))
    _follow_name(question.analysis, name, None)
    _offer_undo(old, f"Deleted “{name}”.", replaces=False)


def _offer_undo(old: Group, sentence: str, replaces: bool) -> None:
    undo = request_button("Undo", "restore", asdict(old), replaces, kind="link")
    set_props("selection-deleted", {"children": [html.Span(sentence), undo]})


def _restore(
    services: Services, question: Question, fields: dict[str, Any], replaces: bool
) -> None:
    def restored(latest: list[Group]) -> list[Group]:
        if replaces:
            return edits.changed(latest, fields["name"], **fields)
        return edits.added(latest, Group(**fields))

    _edit(services, question.analysis, restored)
    set_props("selection-deleted", {"children": None})


HANDLERS: dict[str, Callable[..., Any]] = {
    "save": _save,
    "embed selection": _embed_selection,
    "embed class": _embed_class,
    "label": lambda services, question, column: page.set_label(column),
    "rename": _rename,
    "replace": _replace,
    "outline": _outline,
    "delete": _delete,
    "restore": _restore,
}
