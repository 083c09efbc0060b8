"""Survival of the selection, where the sheet has a follow-up time and an event."""

from typing import Any

import pandas as pd
from dash import Dash, Input, html

from core.columns import guess_survival
from core.errors import InputError
from core.groups.survival import Survival
from dashboard.analysis import Analysis
from dashboard.export.downloads import serve_table, table_buttons
from dashboard.figures.survival import survival_curves
from dashboard.page import remember
from dashboard.selection import findings
from dashboard.selection.pages.frame import heading, serve_page
from dashboard.selection.parts import COMPARISON, Question, states
from dashboard.selection.wording import LOG_RANK, survival_sentence
from dashboard.services import Services
from dashboard.view import View
from dashboard.widgets import dropdown, field, graph, notes, term

TITLE = "Survival"
_CHOOSE = "Choose a column"
_COLUMNS = Input("survival-time", "value"), Input("survival-event", "value")


def layout(analysis: Analysis, view: View) -> Any:
    times, events = _candidates(analysis.record.study.obs)
    time, event = chosen_columns(analysis, view)
    choices = [
        field("Follow-up time", dropdown("survival-time", times, time, placeholder=_CHOOSE)),
        field("Event", dropdown("survival-event", events, event, placeholder=_CHOOSE)),
    ]
    body = html.Div(id="survival-page", className="selection-page")
    columns = html.Div(
        choices, id="survival-columns", className="row", hidden=not (times and events)
    )
    return html.Div([body, columns], className="selection-page")


def register(app: Dash, services: Services) -> None:
    def table(scope: Any, selection: Any, against: Any, time: str, event: str) -> pd.DataFrame:
        question = Question.of(services, scope, selection, against)
        result = _survival(question, time, event)
        names = question.names
        steps = pd.concat([result.group.steps, result.other.steps], keys=names, names=["side"])
        return steps.reset_index("side")

    serve_page(app, services, "survival-page", _content, _COLUMNS)
    serve_table(app, "survival", states(*COMPARISON, *_COLUMNS), table)
    remember(app, "survival-time", "survival-event")


def chosen_columns(analysis: Analysis, view: View) -> tuple[str | None, str | None]:
    """The follow-up time and the event: as the user chose them, or else guessed."""
    sheet = analysis.record.study.obs
    (time, event), (times, events) = guess_survival(sheet) or (None, None), _candidates(sheet)
    return view.get("survival-time", time, times), view.get("survival-event", event, events)


def _candidates(sheet: pd.DataFrame) -> tuple[list[str], list[str]]:
    times = [name for name in sheet if pd.api.types.is_numeric_dtype(sheet[name])]
    return times, [name for name in sheet if sheet[name].nunique() in (2, 3)]


def _survival(question: Question, time: str | None, event: str | None) -> Survival:
    if not time or not event:
        raise InputError(
            "Survival needs two columns of the sample sheet: a follow-up time, and whether the "
            "event happened. Choose them here if the sheet has them, or add them in the Data tab."
        )
    return findings.survival(question.analysis, question.side, question.other, time, event)


def _content(question: Question, time: str, event: str) -> list[Any]:
    result = _survival(question, time, event)
    sentence = [term("Log-rank test.", LOG_RANK), " ", survival_sentence(result)]
    figure = survival_curves(result, question.names, time)
    key = "Bands are 95% intervals; ticks mark the end of follow-up without an event."
    top = heading(TITLE, question, sentence, table_buttons("survival"))
    return [top, graph("survival-curves", "100%", figure), notes([key, *result.notes])]
