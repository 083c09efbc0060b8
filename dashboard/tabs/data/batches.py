"""Batches: what drives the picture, and correction with its cost shown first."""

from typing import Any

import pandas as pd
from dash import Dash, Input, Output, State, html, no_update

from core.analysis import batch_effects as effects
from core.analysis.analysis import Analysis, whole_study
from core.common.errors import InputError
from core.preparation.batches import confounding
from core.samples.labels import encode_labels
from dashboard.address import View
from dashboard.figures.batches import batch_scatter, drivers_heatmap
from dashboard.figures.class_styles import class_styles
from dashboard.figures.theme import Figure, blank
from dashboard.services import Services
from dashboard.ui import state
from dashboard.ui.downloads import serve_table, table_buttons
from dashboard.ui.edits import edit_button, serve_edit
from dashboard.ui.undo import save_recipe
from dashboard.ui.widgets import (
    card,
    dropdown,
    field,
    graph,
    message,
    notes,
    options,
    segmented,
    table,
    term,
)

EXPLAINS = (
    "How much of each main trend (principal component) a column explains, as adjusted R². A number "
    "is printed where it is beyond chance (F test, corrected for the number of cells). Under each "
    "trend is its share of all variation."
)
CORRECTION = (
    "Moves each batch’s gene means to their common mean, like limma’s removeBatchEffect. It uses "
    "no class labels, so it cannot manufacture separation. Markers use the uncorrected values, "
    "with the batch as a covariate."
)
SIGNAL = (
    "The sum of squared differences between class means, over the variable genes. What goes was "
    "shared with the batches, and may have been biology or batch effect."
)
TINY_BATCHES = "Accuracies allow for the correction, but can be too low if batches are tiny."
HEAVY_LOSS = 0.25
COLOURS = {"batch": "Batch", "class": "Class"}


def layout(analysis: Analysis, view: View) -> Any:
    title = _heading(term("What the main trends follow", EXPLAINS), "batches-drivers")
    driving: list[Any] = [title, html.P(id="batches-sentence"), graph("axis-drivers", 260)]
    counts = [
        _heading("Samples by batch and class", "batches-counts"),
        html.P("Correction is safe where each batch holds a similar mix of the classes."),
        html.Div(id="batches-table"),
    ]
    choices = effects.batch_choices(analysis)
    chosen = view.get("batches-column", _likely(analysis, choices), choices)
    column = dropdown("batches-column", choices, chosen, placeholder="Choose a column")
    colour = segmented("batches-colour", COLOURS, view.get("batches-colour", "batch", COLOURS))
    reads = {"column": "batches-column.value"}
    controls = [
        field("Batch column", column, CORRECTION),
        field("Colour by", colour),
        edit_button(
            "Correct batches",
            "batch",
            reads=reads,
            id="batches-correct",
            kind="primary",
            disabled=True,
        ),
        edit_button(
            "Remove the correction", "batch", {"column": None}, id="batches-remove", hidden=True
        ),
    ]
    pictures = [
        html.Div([html.H3(stage), graph(f"batches-{stage.lower()}", 280)])
        for stage in ("Before", "After")
    ]
    correcting = [
        html.Div(controls, className="row"),
        html.Div(id="batches-cost", className="stack"),
        html.Div(pictures, id="batches-pictures", hidden=True),
    ]
    left = html.Div(
        [*driving, html.Div(counts, id="batches-classes", className="stack")], className="stack"
    )
    return card("Batches", html.Div([left, html.Div(correcting, className="stack")], id="batches"))


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Output("batches-sentence", "children"),
        Output("axis-drivers", "figure"),
        Output("axis-drivers", "style"),
        state.shared("data"),
    )
    def show_drivers(scope: dict[str, Any]) -> list[Any]:
        analysis = whole_study(services.analysis(scope))
        drivers, shares = _drivers(analysis)
        sentence, figure = (
            "Add a sample sheet to see which of its columns shape the plot.",
            blank(),
        )
        if len(drivers):
            sentence = effects.drivers_sentence(analysis, drivers)
            figure = drivers_heatmap(drivers, shares)
        height = {"height": f"{50 + 28 * drivers['column'].nunique()}px"}
        return [sentence, figure, height]

    @app.callback(
        Output("batches-column", "options"),
        Output("batches-column", "value"),
        state.shared("data"),
        State("batches-column", "value"),
        prevent_initial_call=True,
    )
    def offer(scope: dict[str, Any], chosen: str | None) -> list[Any]:
        analysis = services.analysis(scope)
        choices = effects.batch_choices(analysis)
        # Sending `chosen` back would undo a choice that was made while this was on its way.
        likely = None if chosen in choices else _likely(analysis, choices)
        return [options(choices), likely or no_update]

    @app.callback(
        Output("batches-cost", "children"),
        Output("batches-table", "children"),
        Output("batches-before", "figure"),
        Output("batches-after", "figure"),
        Output("batches-pictures", "hidden"),
        Output("batches-correct", "disabled"),
        Output("batches-remove", "hidden"),
        state.shared("data"),
        Input("batches-column", "value"),
        Input("batches-colour", "value"),
    )
    def show_trial(scope: dict[str, Any], column: str | None, colour: str) -> list[Any]:
        analysis = whole_study(services.analysis(scope))
        applied = analysis.record.recipe.batch
        if column is None or column not in analysis.sheet:
            hint = "If a column says how samples were processed, choose it to preview a correction."
            return [message(hint, "empty"), None, blank(), blank(), True, True, applied is None]
        trial = effects.trial(analysis, column)
        by = analysis.label if colour == "class" and analysis.label else column
        figures = [
            _picture(analysis, trial, picture, by) for picture in (trial.before, trial.after)
        ]
        cost, counts = _cost(analysis, trial, column), _counts_table(analysis, column)
        blocked = trial.after is None or applied == column
        return [cost, counts, *figures, False, blocked, applied is None]

    @serve_edit(app, services, "batch")
    def correct(scope: dict[str, Any], column: str | None) -> state.Props:
        analysis = services.analysis(scope)
        if column and (refusal := effects.trial(analysis, column).refusal):
            raise InputError(refusal)
        protected = effects.protected_column(analysis, column) if column else None
        what = f"the correction for “{column}”" if column else "removing the batch correction"
        return save_recipe(services, scope, what, batch=column, protected=protected)

    def saved_drivers(scope: dict[str, Any]) -> pd.DataFrame:
        drivers, _ = _drivers(whole_study(services.analysis(scope)))
        return drivers.assign(axis=[f"PC {axis + 1}" for axis in drivers["axis"]])

    def saved_counts(scope: dict[str, Any], column: str) -> pd.DataFrame:
        counts = _counts(whole_study(services.analysis(scope)), column)
        return counts.reset_index(names=column, allow_duplicates=True)

    state.remember(app, "batches-column", "batches-colour")
    serve_table(app, "batches-drivers", [state.scope_state()], saved_drivers)
    serve_table(
        app, "batches-counts", [state.scope_state(), State("batches-column", "value")], saved_counts
    )


def _heading(title: Any, saved_as: str) -> html.Div:
    return html.Div([html.H3(title), table_buttons(saved_as)], className="heading")


def _likely(analysis: Analysis, choices: list[str]) -> str | None:
    technical = [name for name in choices if effects.is_technical(analysis, name)]
    return next((c for c in (analysis.record.recipe.batch, *technical) if c in choices), None)


def _drivers(analysis: Analysis) -> Any:
    return analysis.memoised("drivers", lambda: effects.drivers(analysis))


def _cost(analysis: Analysis, trial: effects.Trial, column: str) -> list[Any]:
    if trial.refusal:
        return [message(trial.refusal, "error")]
    state = (
        "Corrected in every tab."
        if analysis.record.recipe.batch == column
        else "A preview; nothing is changed yet."
    )
    share = f"{trial.before.batch_share:.0%} of all variation lies between the batches."
    sentence: list[Any] = [html.Strong(state), f" Before correction, {share}"]
    if (lost := trial.signal_lost) is not None:
        sentence += [f" Correcting also removes {lost:.0%} of the ", term("differences", SIGNAL)]
        sentence.append(f" between the classes of “{analysis.label}”.")
    return [
        message(sentence, "warning" if (lost or 0) > HEAVY_LOSS else "info"),
        notes(trial.notes if lost is None else (*trial.notes, TINY_BATCHES)),
    ]


def _counts(analysis: Analysis, column: str) -> pd.DataFrame:
    return confounding(analysis.sheet[column], analysis.labels, len(analysis.samples)).table


def _counts_table(analysis: Analysis, column: str) -> Any:
    if analysis.labels is None or analysis.label == column:
        return None
    counts = _counts(analysis, column)
    rows = [[batch, *(f"{n:,}" if n else "–" for n in row)] for batch, row in counts.iterrows()]
    return table([column, *counts], rows)


def _picture(
    analysis: Analysis, trial: effects.Trial, picture: effects.Picture | None, by: str
) -> Figure:
    if picture is None:
        return blank("No correction is offered.")
    groups = encode_labels(analysis.column(by).iloc[trial.rows], len(trial.rows))
    names, styles = analysis.names[trial.rows].to_numpy(), class_styles(analysis, by)
    return batch_scatter(picture.coords, picture.shares, names, groups, styles)
