"""The line above the top markers that says which pathways are higher and lower."""

from typing import Any

from dash import Dash, Input, Output, html

from core.common.errors import InputError
from core.pathways.results import BETWEEN_DIRECTIONS
from dashboard.services import Services
from dashboard.tabs.explore.selection.parts import SELECTION, Question, states
from dashboard.ui.widgets import button


def layout() -> html.Div:
    return html.Div(id="selection-pathways")


def register(app: Dash, services: Services) -> None:
    # It follows the verdict and not the selection, so that the verdict never waits for it.
    @app.callback(
        Output("selection-pathways", "children"),
        Input("selection-picture", "hidden"),
        Input("selection-against", "value"),
        *states(*SELECTION),
        prevent_initial_call=True,
    )
    def say(_judged: bool, against: str, scope: dict[str, Any], selection: Any) -> Any:
        try:
            asked = Question.of(services, scope, selection, against)
            line = asked.answerable and asked.analysis.pathway_line(asked.side, asked.other)
        except InputError:
            return None
        return [_opener(part) for part in line.split(BETWEEN_DIRECTIONS)] if line else None


def _opener(part: str) -> html.Button:
    direction, _, names = part.partition(": ")
    text = [html.Span(f"{direction.capitalize()}: ", className=direction), names]
    return button(
        text, kind="link", title=names, data_action="selectionPage", data_page="gene-sets"
    )
