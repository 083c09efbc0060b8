"""The question that is asked when files can be read in several ways, and its answer."""

from collections.abc import Callable
from typing import Any

from dash import ALL, Dash, Input, State, ctx, dcc, html

from core.reading import AmbiguousInput
from dashboard.ui import state
from dashboard.ui.widgets import button, message

# Its `options` are those of the reading.
Request = dict[str, Any]


def question(name: str, asked: AmbiguousInput, request: Request) -> html.Div:
    """Each button stands for `request` under the options of one answer."""
    answers = [request | {"options": request["options"] | c.options} for c in asked.choices]
    buttons = [button(c.label, {f"{name}-answer": i}) for i, c in enumerate(asked.choices)]
    parts = [
        html.P(asked.question),
        html.Div(buttons, className="row"),
        dcc.Store({f"{name}-answers": 0}, data=answers),
    ]
    return message(html.Div(parts, className="stack"), "warning")


def take_answers(
    app: Dash, name: str, attempt: Callable[[dict[str, Any], Request], Any], running: Any
) -> None:
    """Call `attempt(scope, request)` with the request of the button that was pressed."""

    @app.callback(
        Input({f"{name}-answer": ALL}, "n_clicks"),
        State({f"{name}-answers": ALL}, "data"),
        state.scope_state(),
        running=running,
        prevent_initial_call=True,
    )
    def answer(clicks: list[int | None], answers: list[list[Request]], scope: Any) -> None:
        if any(clicks):
            attempt(scope, answers[0][ctx.triggered_id[f"{name}-answer"]])
