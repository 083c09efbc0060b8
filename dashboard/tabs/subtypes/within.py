"""Searching inside one known class, which is the subset that all tabs share."""

from typing import Any

import orjson
from dash import Dash, Input, Output, State, html

from core.analysis.analysis import Analysis
from core.analysis.columns import label_choices
from core.samples.labels import encode_labels
from dashboard.results.verdict import class_name
from dashboard.services import Services
from dashboard.ui import state
from dashboard.ui.widgets import dropdown, field

# Smaller classes leave too few samples on each side of a split.
FEWEST_SAMPLES = 10
MOST_CHOICES = 200


def layout() -> html.Div:
    return html.Div(id="subtypes-within-field")


def register(app: Dash, services: Services) -> None:
    @app.callback(Output("subtypes-within-field", "children"), state.shared("subtypes"))
    def offer(scope: dict[str, Any]) -> Any:
        analysis = services.analysis(scope)
        if len(choices := _choices(analysis)) < 2:
            return None
        return field("Search in", dropdown("subtypes-within", choices, _value(analysis.subset)))

    @app.callback(
        Input("subtypes-within", "value"), State("subset", "data"), prevent_initial_call=True
    )
    def choose(value: str | None, subset: list[str] | None) -> None:
        if value and value != _value(subset):
            state.apply(state.subset_props(orjson.loads(value)))


def _value(subset: list[str] | None) -> str:
    return orjson.dumps(subset).decode()


def _choices(analysis: Analysis) -> dict[str, str]:
    """The label column's classes come first."""
    columns, choices = analysis.all_columns, {_value(None): "All samples"}
    for column in sorted(label_choices(columns), key=lambda name: name != analysis.label):
        classes = encode_labels(columns[column], len(columns))
        for name, size in zip(classes.names, classes.sizes, strict=True):
            if FEWEST_SAMPLES <= size < len(columns) and len(choices) <= MOST_CHOICES:
                own = column == analysis.label
                title = class_name(column, name) if own else f"{column}: {name}"
                choices[_value([column, name])] = f"{title} ({size:,})"
    if analysis.subset:
        choices.setdefault(_value(analysis.subset), class_name(*analysis.subset))
    return choices
