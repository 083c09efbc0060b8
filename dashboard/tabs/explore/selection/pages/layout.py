"""What the drawer's pages share."""

from collections.abc import Callable, Sequence
from typing import Any

from dash import Dash, Input, Output, html

from core.common.errors import InputError
from dashboard.services import Services
from dashboard.tabs.explore.selection.parts import COMPARISON, Question
from dashboard.ui.widgets import message


def serve_page(
    app: Dash, services: Services, id: str, make: Callable[..., Any], controls: Sequence[Input] = ()
) -> None:
    """Fill `id` with `make(question, *controls)`, or with the reason why there is nothing."""

    @app.callback(Output(id, "children"), *COMPARISON, *controls)
    def fill(scope: Any, selection: Any, against: Any, *values: Any) -> Any:
        try:
            question = Question.of(services, scope, selection, against)
            if not question.answerable:
                raise InputError("Select some of the samples, but not all.")
            return make(question, *values)
        except InputError as error:
            return message(str(error), "empty")


def heading(title: str, question: Question, sentence: Any, tools: Any = None) -> html.Header:
    group, other = question.names
    line = html.Div([html.H2(f"{title}: {group} against {other}"), tools], className="tools")
    return html.Header([line, html.P(sentence, className="lead")])
