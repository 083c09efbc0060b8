"""Dropdowns whose choices depend on the labels and on the settings above the cards."""

from collections.abc import Container
from typing import Any

from dash import Dash, Output, State, dcc, no_update

from core.analysis.analysis import Analysis
from core.analysis.assessment import protocol_of
from core.embeddings import METHODS
from core.evaluation.measures import MEASURES, measure_columns, measure_of
from dashboard.address import View
from dashboard.results.comparison import axes
from dashboard.services import Services
from dashboard.tabs.compare.controls import INPUTS, Choices
from dashboard.ui.widgets import dropdown, options

LABEL_FREE = ["trustworthiness", "continuity"]
_SETTINGS = ("compare-at", "compare-rules-method")
_MEASURES = ("compare-measure", "compare-kappa-measure")


def measure_dropdown(id: str, view: View, default: str) -> dcc.Dropdown:
    """It starts with one choice, and `register` brings the rest."""
    asked = view.get(id, default)
    chosen = asked if asked.partition(":")[0] in MEASURES else default
    return dropdown(id, measure_titles([chosen]), chosen)


def measure_titles(columns: list[str]) -> dict[str, str]:
    return {column: measure_of(column).title for column in columns}


def shown_measure(chosen: str, available: Container[str], usual: str) -> str:
    """The chosen measure, or what stands in for it while the labels do not allow it."""
    return next(name for name in (chosen, usual, LABEL_FREE[0]) if name in available)


def measure_choices(chosen: str, available: list[str], usual: str) -> dict[str, str]:
    """A stand-in is listed under the chosen value, so the choice comes back with the labels."""
    shown = shown_measure(chosen, available, usual)
    return {chosen if name == shown else name: measure_of(name).title for name in available}


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Output("compare-one", "className"),
        *(Output(id, prop) for id in _SETTINGS for prop in ("options", "value")),
        *(Output(id, "options") for id in _MEASURES),
        *INPUTS,
        *(State(id, "value") for id in (*_SETTINGS, *_MEASURES)),
    )
    def offer(*values: Any) -> list[Any]:
        choices = Choices.of(*values)
        plan, measures = choices.plan, _measures(services.analysis(choices.scope))
        at, method, by_axes, by_kappa = choices.own
        validity = [name for name in measures if not measure_of(name).share]
        return [
            "cards compare-unlabelled" if measures == LABEL_FREE else "cards",
            options({dims: axes(dims) for dims in plan.dims}),
            no_update if at in plan.dims else plan.nearest_dims(at),
            options({name: METHODS[name].short_title for name in plan.methods}),
            no_update if method in plan.methods else plan.methods[0],
            options(measure_choices(by_axes, validity, "icd")),
            options(measure_choices(by_kappa, measures, "balanced_accuracy")),
        ]


def _measures(analysis: Analysis) -> list[str]:
    protocol = protocol_of(analysis, 1)
    if not protocol.splits:
        return LABEL_FREE
    names = protocol.classes.names
    by_class = (f"{measure}:{name}" for measure in ("radius", "spread") for name in names)
    return measure_columns([*MEASURES, *by_class])
