"""Survival of the selection, where the sheet has a follow-up time and an event."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
from dash import Dash, html

from core.analysis.analysis import Analysis
from core.outcomes.survival import Survival
from dashboard.address import View
from dashboard.results.survival import Found, group_evidence, ratio_table, steps_table
from dashboard.results.survival_wording import HAZARD_RATIO, group_conclusion
from dashboard.services import Services
from dashboard.tabs.explore.selection.pages import survival_reading
from dashboard.tabs.explore.selection.pages.layout import heading, serve_page
from dashboard.tabs.explore.selection.pages.survival_reading import ADDRESS, reading
from dashboard.tabs.explore.selection.parts import COMPARISON, Question, states
from dashboard.ui.downloads import named_table_buttons, serve_table
from dashboard.ui.widgets import term

TITLE = "Survival"


def layout(analysis: Analysis, view: View) -> Any:
    body = html.Div(id="survival-page", className="survival-page")
    return html.Div([body, *survival_reading.layout(view)], id="survival-drawer")


def register(app: Dash, services: Services) -> None:
    def table(
        make: Callable[..., pd.DataFrame], scope: Any, selection: Any, against: Any, address: Any
    ) -> pd.DataFrame:
        question = Question.of(services, scope, selection, against)
        return question.download(make(_survival(question, address), question.names))

    serve_page(app, services, "survival-page", _content, [ADDRESS])
    for name, make in (("survival", steps_table), ("hazard-ratios", ratio_table)):
        serve_table(app, name, states(*COMPARISON, ADDRESS), partial(table, make))
    survival_reading.register(app, services)


def lead(conclusion: str) -> list[Any]:
    return [conclusion, " ", term("About hazard ratios", HAZARD_RATIO)]


def downloads(found: Found, curves: str, ratios: str) -> html.Div:
    return named_table_buttons(
        {"Curves": curves} | ({"Hazard ratios": ratios} if found.hazards else {})
    )


def _survival(question: Question, address: dict[str, Any]) -> Survival:
    analysis = question.analysis
    return analysis.survival(question.side, question.other, reading(analysis, address))


def _content(question: Question, address: dict[str, Any]) -> list[Any]:
    found, names = _survival(question, address), question.names
    top = heading(TITLE, question, lead(group_conclusion(found, names)))
    figures, remarks = group_evidence(found, names, "survival")
    return [top, figures, remarks, downloads(found, "survival", "hazard-ratios")]
