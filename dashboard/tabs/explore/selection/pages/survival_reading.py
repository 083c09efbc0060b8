"""Beside the survival curves: the covariates, and how the time and the event are read."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html

from core.analysis.analysis import Analysis
from core.analysis.columns import known_columns
from core.analysis.record import Record
from core.analysis.survival import changed_choice, has_follow_up
from core.common.wording import counted
from core.outcomes.reading import Outcome
from core.samples.events import MEANINGS
from core.samples.outcome_columns import event_choices, time_choices
from dashboard.address import View
from dashboard.results.settings import SURVIVAL_CONTROLS, survival_columns
from dashboard.services import Services
from dashboard.ui import covariates, state
from dashboard.ui.edits import edit_button, serve_edit
from dashboard.ui.state import Props
from dashboard.ui.undo import save
from dashboard.ui.widgets import dropdown, field, term

ADDRESS = Input("survival-address", "data")
_COVARIATE = "survival-covariate"
_PARTS = ("time", "last_seen", "event")
_LAST_SEEN = (
    "Some sheets, such as TCGA’s, give the time of death in one column and the last follow-up of "
    "the living in another."
)
_VALUES = (
    "Censored means that follow-up ended without the event. Samples whose value is unknown are "
    "left out of the curves."
)


def layout(view: View, above: Sequence[Any] = ()) -> list[Any]:
    address = {key: view.get(key, None) for key in SURVIVAL_CONTROLS.values()}
    side = html.Aside([*above, html.Div(id="survival-reading")], id="survival-side")
    return [side, dcc.Store("survival-address", data=address)]


def reading(analysis: Analysis, address: dict[str, Any]) -> Outcome:
    return analysis.outcome(**survival_columns(View(address)))


def register(app: Dash, services: Services) -> None:
    @app.callback(Output("survival-reading", "children"), state.shared("explore"), ADDRESS)
    def show(scope: dict[str, Any], address: dict[str, Any]) -> list[Any]:
        analysis = services.analysis(scope)
        outcome = reading(analysis, address)
        if not (columns := _columns(known_columns(analysis.record), outcome)):
            return []
        menu = covariates.menu(analysis, outcome, _COVARIATE) if has_follow_up(outcome) else None
        return [menu, *columns, *_values(outcome, outcome.cells.reindex(analysis.names))]

    covariates.register(app, services)
    covariates.follow(app, _COVARIATE)
    app.clientside_callback(
        ClientsideFunction("survival", "choose"),
        *(Input(f"survival-{part}", "value") for part in _PARTS),
        State("survival-shown", "data"),
        prevent_initial_call=True,
    )

    @serve_edit(app, services, "survival")
    def choose(scope: dict[str, Any], part: str, value: Any, address: dict[str, Any]) -> Props:
        def change(record: Record) -> dict[str, Any]:
            return {
                "survival": changed_choice(record, part, value, **survival_columns(View(address)))
            }

        return save(services, scope, "changing how survival is read", change)


def _columns(sheet: pd.DataFrame, outcome: Outcome) -> list[Any]:
    shown = {part: getattr(outcome, part) for part in _PARTS}
    times = time_choices(sheet, outcome.time, outcome.last_seen)
    events = event_choices(sheet, outcome.event)
    if not times or not events:
        return []

    def choice(part: str, choices: Any) -> Any:
        return dropdown(f"survival-{part}", choices, shown[part], placeholder="Choose a column")

    others = {name: "The same column" if name == outcome.time else name for name in times}
    last_seen = field("Time if there is no event", choice("last_seen", others), _LAST_SEEN)
    return [
        html.H3("How the sheet is read"),
        field("Follow-up time", choice("time", times)),
        html.Div(last_seen, hidden=outcome.time is None or len(times) == 1),
        field("Event", choice("event", events)),
        dcc.Store("survival-shown", data=shown),
    ]


def _values(outcome: Outcome, cells: pd.Series) -> list[Any]:
    if not outcome.values:
        return []
    counts = cells.value_counts()
    rows = [_value(value, counts.get(value, 0), its) for value, its in outcome.values.items()]
    empty = int(cells.isna().sum())
    gaps = html.P(f"Empty cells ({empty:,}) are unknown.", hidden=not empty)
    return [html.H3(term("What its values mean", _VALUES)), *rows, gaps]


def _value(value: str, count: int, chosen: str | None) -> html.Div:
    buttons = [
        edit_button(
            meaning.capitalize(),
            "survival",
            {"part": "values", "value": {value: meaning}},
            {"address": "survival-address.data"},
            aria_pressed="true" if meaning == chosen else "false",
        )
        for meaning in MEANINGS
    ]
    caption = html.Div([html.B(value), html.Span(counted(count, "sample"))])
    label: dict[str, Any] = {"aria-label": value}
    return html.Div(
        [caption, html.Div(buttons, className="button-group")],
        className="survival-value" if chosen else "survival-value unclear",
        role="group",
        **label,
    )
