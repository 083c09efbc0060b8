"""The Compare tab's layout."""

from typing import Any

from dash import Dash, html

from core.analysis.analysis import Analysis
from dashboard.address import View
from dashboard.services import Services
from dashboard.tabs.compare import controls, kappa_card, one_study, pickers, rules_card, several

_IN_FRONT = {"compare-view", "compare-studies", "compare-mean-measure"}


def layout(analysis: Analysis, view: View) -> list[Any]:
    one = [*one_study.cards(view), kappa_card.layout(view), rules_card.layout(view)]
    more = [
        html.Summary("Settings and more measures"),
        controls.settings(analysis, view),
        html.Div(one, id="compare-one-more", className="cards"),
        html.Div(several.cards(view), id="compare-several-more", className="cards"),
    ]
    # An address that holds one of the inner settings shows it.
    in_use = any(key.startswith("compare-") for key in view.settings.keys() - _IN_FRONT)
    return [
        controls.layout(analysis, view),
        html.Div(one_study.answer(), id="compare-one", className="cards"),
        html.Div(several.answer(analysis, view), id="compare-several", className="cards"),
        html.Details(more, id="compare-more", open=in_use),
    ]


def register(app: Dash, services: Services) -> None:
    for part in (controls, pickers, one_study, kappa_card, rules_card, several):
        part.register(app, services)
