"""Survival of the selection, where the sheet has a follow-up time and an event."""

from typing import Any

import pandas as pd
from dash import Dash, html

from core.analysis.analysis import Analysis
from core.outcomes.survival import Survival
from dashboard.address import View
from dashboard.figures.survival import survival_curves
from dashboard.results.settings import survival_columns
from dashboard.results.wording import LOG_RANK, survival_sentence
from dashboard.services import Services
from dashboard.tabs.explore.selection.pages import survival_reading
from dashboard.tabs.explore.selection.pages.layout import heading, serve_page
from dashboard.tabs.explore.selection.pages.survival_reading import ADDRESS
from dashboard.tabs.explore.selection.parts import COMPARISON, Question, states
from dashboard.ui.downloads import serve_table, table_buttons
from dashboard.ui.widgets import graph, notes, term

TITLE = "Survival"


def layout(analysis: Analysis, view: View) -> Any:
    body = html.Div(id="survival-page", className="selection-page")
    return html.Div([body, *survival_reading.layout(view)], id="survival-drawer")


def register(app: Dash, services: Services) -> None:
    def table(scope: Any, selection: Any, against: Any, address: dict[str, Any]) -> pd.DataFrame:
        question = Question.of(services, scope, selection, against)
        result = _survival(question, address)
        names = question.names
        steps = pd.concat([result.group.steps, result.other.steps], keys=names, names=["side"])
        return question.download(steps.reset_index("side").assign(log_rank_p=result.p_value))

    serve_page(app, services, "survival-page", _content, [ADDRESS])
    serve_table(app, "survival", states(*COMPARISON, ADDRESS), table)
    survival_reading.register(app, services)


def _survival(question: Question, address: dict[str, Any]) -> Survival:
    outcome = question.analysis.outcome(**survival_columns(View(address)))
    return question.analysis.survival(question.side, question.other, outcome)


def _content(question: Question, address: dict[str, Any]) -> list[Any]:
    result = _survival(question, address)
    sentence = [survival_sentence(result, question.names), " ", term("About this test", LOG_RANK)]
    figure = survival_curves(result, question.names)
    key = "Shading is the 95% confidence interval. A tick marks a censored subject."
    top = heading(TITLE, question, sentence, table_buttons("survival"))
    return [top, graph("survival-curves", "100%", figure), notes([key, *result.notes])]
