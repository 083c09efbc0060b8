"""What the sheet's columns mean: technical or biological, and which one names the subject."""

from typing import Any

import pandas as pd
from dash import ALL, Dash, Input, Output, ctx, html

from core.columns import column_kind, guess_role
from core.reading.annotation import column_texts
from core.wording import counted, listed
from dashboard import page
from dashboard.analysis import Analysis
from dashboard.services import Services
from dashboard.storage.record import Record
from dashboard.view import View
from dashboard.widgets import card, dropdown, field, message, segmented

LEAD = (
    "A group that follows a technical column, such as a batch or a scan date, is reported as a "
    "likely artefact. Roles are guessed from the column names."
)
SUBJECT_DEFINITION = (
    "The column that says which samples come from the same patient, donor or animal. Those "
    "samples are never split between training and testing, and count as one piece of evidence."
)
ROLES = {"biological": "Biological", "technical": "Technical"}


def layout(analysis: Analysis, view: View) -> Any:
    body = html.Div(_body(analysis.record), id="data-roles", className="stack")
    return card("Column roles", body, lead=LEAD)


def register(app: Dash, services: Services) -> None:
    @app.callback(Output("data-roles", "children"), page.shared("data"), prevent_initial_call=True)
    def follow(scope: dict[str, Any]) -> Any:
        return _body(services.store.load(scope["study"]))

    @app.callback(Input({"data-role": ALL}, "value"), page.scope_state(), prevent_initial_call=True)
    def set_role(_: list[str], scope: dict[str, Any]) -> None:
        record = services.store.load(scope["study"])
        if len(ctx.triggered) == 1 and ctx.triggered_id:
            name = record.study.obs.columns[ctx.triggered_id["data-role"]]
            if (role := ctx.triggered[0]["value"]) != _role(record, name):
                page.edit_study(services, scope, lambda now: {"roles": now.roles | {name: role}})

    @app.callback(Input("data-subject", "value"), page.scope_state(), prevent_initial_call=True)
    def set_subject(column: str, scope: dict[str, Any]) -> None:
        if (column or None) != services.store.load(scope["study"]).subject:
            page.edit_study(services, scope, lambda _: {"subject": column or None})


def _role(record: Record, name: str) -> str:
    return record.roles.get(name) or guess_role(name, record.study.obs[name])


def _body(record: Record) -> list[Any]:
    sheet = record.study.obs
    kinds = {name: column_kind(sheet[name]) for name in sheet}
    lines = [
        html.Div(
            [
                html.Div(
                    [html.Strong(name), html.Span(_contents(sheet[name], kinds[name]))], title=name
                ),
                segmented({"data-role": i}, ROLES, _role(record, name)),
            ],
            className="data-role",
        )
        for i, name in enumerate(sheet)
        if kinds[name] in ("categorical", "numeric")
    ]
    repeating = [name for name in sheet if 1 < sheet[name].nunique() < sheet[name].count()]
    subjects = {"": "None: every sample is independent"} | {name: name for name in repeating}
    if record.subject:
        subjects[record.subject] = record.subject
    subject = field(
        "Subject column",
        dropdown("data-subject", subjects, record.subject or ""),
        SUBJECT_DEFINITION,
    )
    if not lines and not repeating:
        return [message("Columns appear here once the sample sheet has some.", "empty")]
    return [subject, html.Div(lines, className="data-role-list")]


def _contents(column: pd.Series, kind: str) -> str:
    if kind == "numeric":
        ends = column.min(), column.max()
        return " to ".join(f"{end:.0f}" if abs(end) >= 1000 else f"{end:.4g}" for end in ends)
    values = column_texts(column.dropna().drop_duplicates().sort_values())
    return f"{counted(len(values), 'value')}: {listed(values, 3)}"
