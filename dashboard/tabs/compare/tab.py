"""The Compare tab's layout."""

from typing import Any

from dash import Dash, html

from core.analysis.analysis import Analysis
from dashboard.address import View
from dashboard.services import Services
from dashboard.tabs.compare import controls, kappa_card, one_study, pickers, rules_card, several


def layout(analysis: Analysis, view: View) -> list[Any]:
    one = [*one_study.cards(view), kappa_card.layout(view), rules_card.layout(view)]
    return [
        controls.layout(analysis, view),
        html.Div(one, id="compare-one", className="cards"),
        html.Div(several.cards(analysis, view), id="compare-several", className="cards"),
    ]


def register(app: Dash, services: Services) -> None:
    for part in (controls, pickers, one_study, kappa_card, rules_card, several):
        part.register(app, services)
