"""Batches: what drives the picture, and correction with its cost shown first."""

from dataclasses import replace
from typing import Any

from dash import Dash, Input, Output, State, html

from core.batches import confounding
from core.errors import InputError
from core.labels import encode_labels
from dashboard import page
from dashboard.analysis import Analysis
from dashboard.columns import class_styles
from dashboard.data import batch_effects as effects
from dashboard.data.preparation import save_recipe, whole_study
from dashboard.figures.batches import batch_scatter, drivers_heatmap
from dashboard.figures.theme import Figure, blank
from dashboard.services import Services
from dashboard.view import View
from dashboard.widgets import (
    button,
    card,
    dropdown,
    field,
    graph,
    message,
    notes,
    segmented,
    table,
    term,
)

EXPLAINS = (
    "Adjusted R² of each principal axis on each column. A number is printed where it is beyond "
    "chance (F test, corrected for the number of cells). Under each axis is its share of variance."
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
TINY_BATCHES = (
    "Accuracies allow for the correction, but are rougher if batches are tiny, such as pairs. "
    "LDA’s can then be too high on many axes."
)
HEAVY_LOSS = 0.25


def layout(analysis: Analysis, view: View) -> Any:
    title = html.H3(term("What drives the leading axes", EXPLAINS))
    driving: list[Any] = [title, html.P(id="batches-sentence"), graph("axis-drivers", 260)]
    column = dropdown("batches-column", [], None, placeholder="Choose a column")
    controls = [
        field("Batch column", column, CORRECTION),
        field(
            "Colour by", segmented("batches-colour", {"batch": "Batch", "class": "Class"}, "batch")
        ),
        button("Correct batches", "batches-correct", "primary", disabled=True),
        button("Remove the correction", "batches-remove", hidden=True),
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
    left = html.Div([*driving, html.Div(id="batches-table", className="stack")], className="stack")
    return card("Batches", html.Div([left, html.Div(correcting, className="stack")], id="batches"))


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Output("batches-sentence", "children"),
        Output("axis-drivers", "figure"),
        Output("axis-drivers", "style"),
        Output("batches-column", "options"),
        Output("batches-column", "value"),
        page.shared("data"),
        State("batches-column", "value"),
    )
    def show_drivers(scope: dict[str, Any], chosen: str | None) -> list[Any]:
        analysis = whole_study(services.analysis(scope))
        choices = effects.batch_choices(analysis)
        technical = [name for name in choices if effects.is_technical(analysis, name)]
        likely = [c for c in (chosen, analysis.record.recipe.batch, *technical) if c in choices]
        drivers, shares = analysis.held("drivers", lambda: effects.drivers(analysis))
        sentence, figure = (
            "Add a sample sheet to see which of its columns shape the picture.",
            blank(),
        )
        if len(drivers):
            sentence = effects.drivers_sentence(analysis, drivers)
            figure = drivers_heatmap(drivers, shares)
        height = {"height": f"{50 + 28 * drivers['column'].nunique()}px"}
        return [sentence, figure, height, choices, next(iter(likely), None)]

    @app.callback(
        Output("batches-cost", "children"),
        Output("batches-table", "children"),
        Output("batches-before", "figure"),
        Output("batches-after", "figure"),
        Output("batches-pictures", "hidden"),
        Output("batches-correct", "disabled"),
        Output("batches-remove", "hidden"),
        page.shared("data"),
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
        cost, counts = _cost(analysis, trial, column), _batch_by_class(analysis, column)
        blocked = trial.after is None or applied == column
        return [cost, counts, *figures, False, blocked, applied is None]

    @app.callback(
        Input("batches-correct", "n_clicks"),
        State("batches-column", "value"),
        page.scope_state(),
        prevent_initial_call=True,
    )
    def correct(_: int, column: str, scope: dict[str, Any]) -> None:
        analysis = services.analysis(scope)
        if refusal := effects.trial(analysis, column).refusal:
            raise InputError(refusal)
        protected = effects.protected_column(analysis, column)
        save_recipe(
            services, scope, replace(analysis.record.recipe, batch=column, protected=protected)
        )

    @app.callback(
        Input("batches-remove", "n_clicks"), page.scope_state(), prevent_initial_call=True
    )
    def remove(_: int, scope: dict[str, Any]) -> None:
        recipe = services.analysis(scope).record.recipe
        save_recipe(services, scope, replace(recipe, batch=None, protected=None))


def _cost(analysis: Analysis, trial: effects.Trial, column: str) -> list[Any]:
    if trial.refusal:
        return [message(trial.refusal, "error")]
    state = "Corrected in every tab." if analysis.record.recipe.batch == column else "A preview."
    share = f"{trial.before.batch_share:.0%} of the variance lies between the batches."
    sentence: list[Any] = [html.Strong(state), f" Before correction, {share}"]
    if (lost := trial.signal_lost) is not None:
        sentence += [f" Removing it also removes {lost:.0%} of the ", term("class signal", SIGNAL)]
        sentence.append(f" in the column “{analysis.label}”.")
    return [
        message(sentence, "warning" if (lost or 0) > HEAVY_LOSS else "info"),
        notes(trial.notes if lost is None else (*trial.notes, TINY_BATCHES)),
    ]


def _batch_by_class(analysis: Analysis, column: str) -> list[Any]:
    if analysis.labels is None or analysis.label == column:
        return []
    counts = confounding(analysis.sheet[column], analysis.labels, len(analysis.samples)).table
    rows = [[batch, *(f"{n:,}" if n else "–" for n in row)] for batch, row in counts.iterrows()]
    advice = "Correction is safe where each batch holds the classes in like proportions."
    return [html.H3("Samples by batch and class"), html.P(advice), table([column, *counts], rows)]


def _picture(
    analysis: Analysis, trial: effects.Trial, picture: effects.Picture | None, by: str
) -> Figure:
    if picture is None:
        return blank("No correction is offered.")
    groups = encode_labels(analysis.column(by).iloc[trial.rows], len(trial.rows))
    names, styles = analysis.names[trial.rows].to_numpy(), class_styles(analysis.all_columns[by])
    return batch_scatter(picture.coords, picture.shares, names, groups, styles)
