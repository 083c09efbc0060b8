"""The figures of the subtypes. One shows at a time, and only that one is computed."""

from typing import Any

import pandas as pd
from dash import Dash, Input, Output, State, dcc, html, no_update

from core.analysis.analysis import Analysis
from core.analysis.partition import Partition
from core.analysis.subtype_checks import comparable_columns
from core.common.errors import InputError
from dashboard.address import View
from dashboard.figures.tracks import track_choices
from dashboard.results import subtype_figures as exhibits
from dashboard.results.settings import survival_columns
from dashboard.results.subtype_figures import COLUMN, TRACKS, Exhibit
from dashboard.results.survival import ratio_table, steps_table
from dashboard.services import Services
from dashboard.ui import covariates, state
from dashboard.ui.downloads import named_table_buttons, serve_table, table_buttons
from dashboard.ui.widgets import card, dropdown, field, message, options, segmented

FIGURE, FOLLOW_UP, TABLE = "subtypes-figure", "subtypes-follow-up", "subtypes-numbers"
FIGURES = {
    "heatmap": "Heatmap",
    "dots": "Dot plot",
    "table": "Against a column",
    "consensus": "Consensus",
    "survival": "Survival",
}
COVARIATE, RATIOS = "subtypes-covariate", "subtypes-hazard-ratios"
_READY = Input("subtypes-ready", "data")


def layout(analysis: Analysis, view: View) -> list[Any]:
    follow_up, columns = survival_columns(view), comparable_columns(analysis)
    offered, choices = _offered(analysis, follow_up), track_choices(analysis.all_columns)
    chosen = exhibits.chosen_tracks(analysis, view)
    tracks = dropdown(TRACKS, choices, chosen, multi=True, placeholder="Choose columns")
    column = dropdown(COLUMN, columns, exhibits.chosen_column(analysis, view))
    controls = [
        segmented(FIGURE, offered, view.get(FIGURE, "heatmap", offered)),
        html.Div(field("Columns to show above", tracks), id=f"{TRACKS}-field", hidden=True),
        html.Div(field("Column", column), id=f"{COLUMN}-field", hidden=True),
        dcc.Store(FOLLOW_UP, data=follow_up),
    ]
    parts = [html.Div(controls, className="row"), html.Div(id="subtypes-exhibit")]
    return [html.Div(parts, className="subtypes-figures stack")]


def register(app: Dash, services: Services) -> None:
    state.remember(app, FIGURE, TRACKS, COLUMN)
    covariates.follow(app, COVARIATE)

    @app.callback(
        *(Output(id, "options") for id in (FIGURE, TRACKS, COLUMN)),
        *(Output(id, "value") for id in (FIGURE, COLUMN)),
        _READY,
        *(State(id, "value") for id in (FIGURE, COLUMN)),
        State(FOLLOW_UP, "data"),
    )
    def offer(scope: Any, figure: str, column: str | None, follow_up: dict[str, str]) -> Any:
        if not scope:
            return no_update
        analysis = services.analysis(scope)
        offered, columns = _offered(analysis, follow_up), comparable_columns(analysis)
        return (
            *map(options, (offered, track_choices(analysis.all_columns), columns)),
            no_update if figure in offered else "heatmap",
            no_update if column in columns else next(iter(columns), None),
        )

    @app.callback(
        Output("subtypes-exhibit", "children"),
        *(Output(f"{id}-field", "hidden") for id in (TRACKS, COLUMN)),
        _READY,
        *(Input(id, "value") for id in (FIGURE, TRACKS, COLUMN)),
        State(FOLLOW_UP, "data"),
    )
    def show(scope: Any, figure: str, tracks: Any, column: str, follow_up: dict[str, str]) -> Any:
        if not scope:
            return None, True, True
        analysis = services.analysis(scope)
        try:
            title, lead, body = _exhibit(analysis, figure, tracks or [], column, follow_up)
            shown = card(title, *body, lead=lead, tools=table_buttons(TABLE))
        except InputError as error:
            shown = card(FIGURES[figure], message(str(error), "empty"))
        has_tracks = figure == "heatmap" and track_choices(analysis.all_columns)
        return shown, not has_tracks, figure != "table"

    def numbers(scope: Any, figure: str, column: str, follow_up: dict[str, str]) -> pd.DataFrame:
        analysis = services.analysis(scope)
        table = _numbers(analysis, analysis.subtypes(), figure, column, follow_up)
        table.attrs["subject"] = FIGURES[figure].lower()
        return table

    def ratios(scope: Any, follow_up: dict[str, str]) -> pd.DataFrame:
        analysis = services.analysis(scope)
        return ratio_table(analysis.subtype_survival(reading=analysis.outcome(**follow_up)))

    asked = [State(id, "value") for id in (FIGURE, COLUMN)]
    ready = State("subtypes-ready", "data")
    serve_table(app, TABLE, [ready, *asked, State(FOLLOW_UP, "data")], numbers)
    serve_table(app, RATIOS, [ready, State(FOLLOW_UP, "data")], ratios)


def _offered(analysis: Analysis, follow_up: dict[str, str]) -> dict[str, str]:
    """Without those that the sheet has nothing for."""
    outcome = analysis.outcome(**follow_up)
    possible = {"table": comparable_columns(analysis), "survival": outcome.time and outcome.event}
    return {name: title for name, title in FIGURES.items() if possible.get(name, True)}


def _exhibit(
    analysis: Analysis, figure: str, tracks: list[str], column: str, follow_up: dict[str, str]
) -> Exhibit:
    partition = analysis.subtypes()
    match figure:
        case "dots":
            return exhibits.dots(analysis, partition)
        case "table":
            return exhibits.against(analysis, partition, column)
        case "consensus":
            return exhibits.consensus(analysis, partition)
        case "survival":
            reading = analysis.outcome(**follow_up)
            title, lead, body = exhibits.survival(analysis, partition, reading)
            found = analysis.subtype_survival(partition, reading)
            saving = found.hazards and named_table_buttons({"Hazard ratios": RATIOS})
            return Exhibit(
                title, lead, [covariates.menu(analysis, reading, COVARIATE), *body, saving]
            )
    columns = exhibits.chosen_tracks(analysis, View({TRACKS: tracks}))
    return exhibits.heatmap(analysis, partition, columns)


def _numbers(
    analysis: Analysis, partition: Partition, figure: str, column: str, follow_up: dict[str, str]
) -> pd.DataFrame:
    """The table behind a figure."""
    match figure:
        case "dots":
            count = exhibits.genes_each(partition, exhibits.DOT_PLOT_GENES)
            return analysis.subtype_profiles(partition, count)
        case "table":
            counts = analysis.subtype_agreement(column, partition).counts
            return counts.reset_index(allow_duplicates=True)
        case "consensus":
            shares = analysis.subtype_consensus(partition)
            return shares.rename_axis("sample").reset_index(allow_duplicates=True)
        case "survival":
            found = analysis.subtype_survival(partition, analysis.outcome(**follow_up))
            return steps_table(found, title="subtype")
    return analysis.subtype_markers(
        partition, exhibits.genes_each(partition, exhibits.HEATMAP_GENES)
    )
