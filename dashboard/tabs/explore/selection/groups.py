"""The list of saved groups, and the form that saves one. `group_actions` serves their buttons."""

from typing import Any

from dash import Dash, Output, dcc, html

from core.analysis.analysis import Analysis
from core.analysis.columns import ALL_GROUPS, group_column
from core.analysis.record import Group
from dashboard.services import Services
from dashboard.tabs.explore.selection.parts import AFTER_PLOT, request_button, section
from dashboard.ui.widgets import button, term

DRAWN = (
    "It can serve as labels, but a group picked from the data is bound to be easy to predict. A "
    "high accuracy does not show that it is real."
)


def layout() -> Any:
    rows = html.Div(id="selection-group-rows")
    undo = html.Div(id="selection-deleted", role="status")
    return section("Your groups", rows, undo, id="selection-groups")


def footer() -> html.Footer:
    name = dcc.Input(id="selection-name", placeholder="Name this group", autoComplete="off")
    label = html.Label("Name of the group", htmlFor="selection-name", className="selection-unseen")
    save = request_button("Save", "save", kind="primary", id="selection-save")
    tip = "Make a new plot of only these samples, which can show finer groups among them"
    alone = request_button(
        "Plot alone", "embed selection", kind="", id="selection-embed", title=tip
    )
    form = html.Div([label, name, save], className="selection-form")
    return html.Footer([form, alone])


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
            term("from the data", DRAWN) if group.drawn else "from the sheet",
            className="selection-tag",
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
        request_button("Plot alone", "embed class", column, name, kind=""),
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
            kind="selection-needed",
            title="Make the selected samples this group’s members",
        ),
        request_button("Delete", "delete", name, kind="danger"),
    ]
    more = [html.Div(rename, className="selection-form"), html.Div(tools, className="row")]
    return html.Div([html.Header(head), html.Div(more)], className="selection-group", key=name)
