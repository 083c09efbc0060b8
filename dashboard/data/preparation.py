"""The recipe: visible, editable, and saved only if it can be carried out."""

from dataclasses import replace
from typing import Any

import numpy as np
from dash import Dash, Input, Output, ctx, dcc, html, no_update
from scipy import sparse

from core.errors import InputError
from core.preparation import AS_IN_FILE, Diagnosis, Recipe, diagnose
from core.preparation.defaults import evenly
from core.preparation.recipe import DEPTH_NORMALISATIONS, FILLS, NORMALISATIONS, UNITS
from dashboard import page
from dashboard.analysis import Analysis
from dashboard.figures.quality import histogram
from dashboard.services import Services
from dashboard.view import View
from dashboard.widgets import button, card, dropdown, field, graph, message, notes

# Field of the recipe: its label, its definition, and its choices (or, for a number, what an
# empty box means).
SETTINGS: dict[str, tuple[str, str, Any]] = {
    "unit": (
        "The file’s values are",
        "Tells Eigenscope how to turn a difference into a fold change. Z-scores have none.",
        UNITS,
    ),
    "zero_is_missing": (
        "A zero means",
        "Proteomics tables often write 0 for a protein that was not detected.",
        {False: "Zero", True: "Missing"},
    ),
    "normalise": (
        "Normalisation",
        "Removes differences in how deeply or brightly samples were measured. Depth is for "
        "counts; median ratios are not swayed by a few dominant genes. Equal medians and equal "
        "distributions suit arrays and proteins.",
        NORMALISATIONS,
    ),
    "depth": (
        "Common depth",
        "The total that each sample is scaled to. 1000000 gives counts per million.",
        "1000000",
    ),
    "floor": ("Floor", "Lower values, which are mostly noise, are raised to this one.", "None"),
    "log": (
        "Log",
        "After a log, a doubling counts the same in weak and in strong genes.",
        {False: "None", True: "log2"},
    ),
    "offset": ("Added before the log", "With 1, zero stays zero.", "0"),
    "fill": (
        "Missing values become",
        "A low value suits what fell below detection: half the gene’s lowest value, and less the "
        "more often it is missing. The median suits values lost at random.",
        FILLS,
    ),
    "variable_genes": (
        "Variable genes",
        "Pictures and verdicts use this many genes, those that vary most. No label is used to "
        "choose them. Rankings and markers always use all genes.",
        "All",
    ),
    "standardise": (
        "Scaling",
        "Unit variance gives every gene the same weight in pictures and verdicts.",
        {False: "None", True: "Unit variance"},
    ),
}
SCALE_TITLES = {"log2": " (log2)", "ln": " (natural log)"}
PRESETS = {"preparation-default": "Default", "preparation-as-in-file": "As in the file"}


def layout(analysis: Analysis, view: View) -> Any:
    shown = _shown(analysis.record.recipe)
    controls = [_control(name, value) for name, value in zip(SETTINGS, shown, strict=True)]
    presets = html.Div([button(name, id) for id, name in PRESETS.items()], className="button-group")
    outcome = [html.Div(id="preparation-steps"), graph("values-in-file", 170)]
    return card(
        "Preparation",
        html.Div(controls, id="preparation-controls"),
        html.Div(id="preparation-refusal", role="alert"),
        html.Div([*outcome, graph("values-prepared", 170)], id="preparation-outcome"),
        lead=f"{_diagnosis(analysis).sentence} The uploaded values are never changed.",
        tools=presets,
    )


def register(app: Dash, services: Services) -> None:
    controls = [f"preparation-{name}" for name in SETTINGS]

    @app.callback(
        *(Output(id, "value") for id in controls),
        Output("preparation-refusal", "children"),
        *(Input(id, "n_clicks") for id in PRESETS),
        *(Input(id, "value") for id in controls),
        page.scope_state(),
        prevent_initial_call=True,
    )
    def edit(*arguments: Any) -> list[Any]:
        scope, values = arguments[-1], arguments[len(PRESETS) : -1]
        analysis = services.analysis(scope)
        preset = _presets(analysis).get(str(ctx.triggered_id))
        try:
            save_recipe(services, scope, preset or _edited(analysis.record.recipe, values))
        except InputError as error:
            return [*[no_update] * len(values), message(f"Not applied. {error}", "warning")]
        return [*(_shown(preset) if preset else [no_update] * len(values)), None]

    @app.callback(
        Output("preparation-steps", "children"),
        Output("values-in-file", "figure"),
        Output("values-prepared", "figure"),
        *(Output(id, "aria-pressed") for id in PRESETS),
        page.shared("data"),
    )
    def show(scope: dict[str, Any]) -> list[Any]:
        analysis = whole_study(services.analysis(scope))
        recipe, prepared = analysis.record.recipe, analysis.prepared
        steps = html.Ol([html.Li(step) for step in recipe.describe()])
        return [
            [steps, notes(prepared.notes)],
            _histogram(analysis.record.study.X, "In the file"),
            _histogram(prepared.values, f"Prepared{SCALE_TITLES.get(prepared.scale, '')}"),
            *(str(preset == recipe).lower() for preset in _presets(analysis).values()),
        ]

    @app.callback(
        Output("preparation-depth", "disabled"),
        Output("preparation-offset", "disabled"),
        Input("preparation-normalise", "value"),
        Input("preparation-log", "value"),
    )
    def disable_unused(normalise: str, log: bool) -> tuple[bool, bool]:
        return normalise not in DEPTH_NORMALISATIONS, not log


def whole_study(analysis: Analysis, **recipe: Any) -> Analysis:
    """All samples that are not excluded, and the recipe's genes, with any change to the recipe."""
    record = replace(analysis.record, recipe=replace(analysis.record.recipe, **recipe))
    return Analysis(record, replace(analysis.scope, subset=None, panel=None), analysis.cache)


def save_recipe(services: Services, scope: dict[str, Any], recipe: Recipe) -> None:
    """Raises `InputError`, and saves nothing, if the recipe cannot be carried out."""
    analysis = services.analysis(scope)
    if recipe != analysis.record.recipe:
        _ = whole_study(analysis, **vars(recipe)).prepared
        page.edit_study(services, scope, lambda now: {"recipe": recipe})


def _diagnosis(analysis: Analysis) -> Diagnosis:
    record = analysis.record
    return analysis.cache.results.get(
        (record.matrix_hash, "diagnosis"), lambda: diagnose(record.study)
    )


def _presets(analysis: Analysis) -> dict[str, Recipe]:
    return dict(zip(PRESETS, (_diagnosis(analysis).recipe, AS_IN_FILE), strict=True))


def _control(name: str, value: Any) -> Any:
    label, definition, choices = SETTINGS[name]
    id = f"preparation-{name}"
    if isinstance(choices, dict):
        return field(label, dropdown(id, choices, value), definition)
    box = dcc.Input(value, id=id, debounce=True, placeholder=choices, autoComplete="off")
    return field(label, box, definition)


def _shown(recipe: Recipe) -> list[Any]:
    """The controls' values. Numbers are text, so that a slip is reported and not read as empty."""
    values = [(getattr(recipe, name), setting[2]) for name, setting in SETTINGS.items()]
    return [
        value if isinstance(choices, dict) else "" if value is None else f"{value:.12g}"
        for value, choices in values
    ]


def _edited(recipe: Recipe, values: tuple[Any, ...]) -> Recipe:
    changes = {}
    for (name, (label, _, choices)), value in zip(SETTINGS.items(), values, strict=True):
        if not isinstance(choices, dict):
            try:
                value = float(value) if value and value.strip() else getattr(AS_IN_FILE, name)
            except ValueError:
                raise InputError(
                    f"{label} must be a plain number, such as 2000 or 0.5, not “{value}”."
                ) from None
        changes[name] = value
    return replace(recipe, **changes)


def _histogram(X: Any, title: str) -> dict[str, Any]:
    rows = X[evenly(X.shape[0], 50)]
    values = rows.data if sparse.issparse(rows) else np.asarray(rows).ravel()
    values = values[evenly(len(values), 100_000)].astype(float)
    values = values[np.isfinite(values)]
    if sparse.issparse(rows) or np.mean(values == 0) > 0.1:
        values, title = values[values != 0], f"{title}, without zeros"
    return histogram(values, title)
