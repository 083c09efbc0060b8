"""Dropdowns whose choices depend on the labels and on the settings above the cards."""

from typing import Any

from dash import Dash, Output, State, dcc, no_update

from core.analysis.analysis import Analysis
from core.analysis.assessment import protocol_of
from core.common.wording import counted
from core.embeddings import METHODS
from core.evaluation.measures import MEASURES, measure_columns, measure_of
from dashboard.address import View
from dashboard.services import Services
from dashboard.tabs.compare.controls import INPUTS, Choices
from dashboard.ui.widgets import dropdown, options

LABEL_FREE = ["trustworthiness", "continuity"]
_PICKERS = ("compare-at", "compare-measure", "compare-kappa-measure", "compare-rules-method")


def measure_dropdown(id: str, view: View, default: str) -> dcc.Dropdown:
    """It starts with one choice, and `register` brings the rest."""
    asked = view.get(id, default)
    chosen = asked if asked.partition(":")[0] in MEASURES else default
    return dropdown(id, measure_titles([chosen]), chosen)


def measure_titles(columns: list[str]) -> dict[str, str]:
    return {column: measure_of(column).title for column in columns}


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Output("compare-one", "className"),
        *(Output(id, prop) for id in _PICKERS for prop in ("options", "value")),
        *INPUTS,
        *(State(id, "value") for id in _PICKERS),
    )
    def offer(*values: Any) -> list[Any]:
        choices = Choices.of(*values)
        plan, measures = choices.plan, _measures(services.analysis(choices.scope))
        offers: list[dict[Any, str]] = [
            {dims: counted(dims, "dimension") for dims in plan.dims},
            measure_titles([name for name in measures if not measure_of(name).share]),
            measure_titles(measures),
            {name: METHODS[name].short_title for name in plan.methods},
        ]
        answer: list[Any] = ["cards compare-unlabelled" if measures == LABEL_FREE else "cards"]
        for offered, chosen in zip(offers, choices.own, strict=True):
            answer += [options(offered), no_update if chosen in offered else next(iter(offered))]
        return answer


def _measures(analysis: Analysis) -> list[str]:
    protocol = protocol_of(analysis, 1)
    if not protocol.splits:
        return LABEL_FREE
    names = protocol.classes.names
    by_class = (f"{measure}:{name}" for measure in ("radius", "spread") for name in names)
    return measure_columns([*MEASURES, *by_class])
