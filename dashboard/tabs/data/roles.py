"""What the sheet's columns mean: technical or biological, and which one names the subject."""

from typing import Any

import pandas as pd
from dash import Dash, Output, html

from core.analysis.analysis import Analysis
from core.analysis.columns import known_columns, role_of
from core.analysis.record import Record
from core.common.wording import counted, listed, number_text
from core.reading.annotation import column_texts
from core.samples.columns import column_kind
from dashboard.address import View
from dashboard.services import Services
from dashboard.ui import state, subject
from dashboard.ui.edits import edit_button, serve_edit
from dashboard.ui.undo import save
from dashboard.ui.widgets import card, message, term

LEAD = (
    "Check which columns are technical, such as a batch or a scan date: a group that matches one "
    "is reported as a likely artefact. The roles were guessed from the column names."
)
DERIVED = (
    "Eigenscope computed this column from the expression values. So its classes get no p-values "
    "for markers, and it is never given as the explanation of a group."
)
ROLES = {"biological": "Biological", "technical": "Technical"}


def layout(analysis: Analysis, view: View) -> Any:
    record = analysis.record
    chooser = subject.layout("data", "Subject column", record)
    return card("Column roles", *chooser, html.Div(_lines(record), id="data-roles"), lead=LEAD)


def register(app: Dash, services: Services) -> None:
    subject.register(app, services)

    @app.callback(Output("data-roles", "children"), state.shared("data"), prevent_initial_call=True)
    def follow(scope: dict[str, Any]) -> Any:
        return _lines(services.store.load(scope["study"]))

    @serve_edit(app, services, "role")
    def set_role(scope: dict[str, Any], column: str, role: str) -> state.Props:
        what = f"marking “{column}” as {role}"
        return save(services, scope, what, lambda now: {"roles": now.roles | {column: role}})


def _lines(record: Record) -> list[Any]:
    sheet = known_columns(record)
    lines = [
        _line(name, _contents(column, kind), role_of(record, name))
        for name, column in sheet.items()
        if (kind := column_kind(column)) in ("categorical", "numeric")
        or (kind == "identifier" and pd.api.types.is_datetime64_any_dtype(column))
    ]
    lines += [_derived_line(name, made.description) for name, made in record.derived.items()]
    return lines or [message("Columns appear here once the sample sheet has some.", "empty")]


def _line(name: str, contents: str, current: str) -> html.Div:
    buttons = [
        edit_button(
            title, "role", {"column": name, "role": role}, aria_pressed=str(role == current).lower()
        )
        for role, title in ROLES.items()
    ]
    about = html.Div([html.Strong(name), html.Span(contents)], title=name)
    return html.Div([about, html.Div(buttons, className="button-group")], className="data-role")


def _derived_line(name: str, description: str) -> html.Div:
    about = html.Div([html.Strong(name), html.Span(description)], title=description)
    return html.Div([about, term("From the data", DERIVED)], className="data-role")


def _contents(column: pd.Series, kind: str) -> str:
    if kind == "numeric":
        ends = column.min(), column.max()
        return " to ".join(number_text(end, thousands="") for end in ends)
    values = column_texts(column.dropna().drop_duplicates().sort_values())
    return f"{counted(len(values), 'value')}: {listed(values, 3)}"
