"""The recipe: visible, editable, and saved only if it can be carried out."""

from dataclasses import replace
from typing import Any

import numpy as np
from dash import Dash, Output, dcc, html
from scipy import sparse

from core.analysis.analysis import Analysis, whole_study
from core.analysis.record import Record
from core.common.arrays import evenly
from core.common.errors import InputError
from core.preparation import AS_IN_FILE, Diagnosis, Recipe, diagnose
from core.preparation.defaults import lowest_value
from core.preparation.recipe import DEPTH_NORMALISATIONS, FILLS, NORMALISATIONS, UNITS
from dashboard.address import View
from dashboard.figures.quality import histogram
from dashboard.services import Services
from dashboard.ui import state
from dashboard.ui.edits import Mirror, edit_button, serve_edit
from dashboard.ui.state import Props
from dashboard.ui.undo import save_recipe
from dashboard.ui.widgets import card, dropdown, field, graph, notes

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
        "counts; median ratios are not swayed by a few dominant genes. For arrays and proteins, "
        "equal levels of the steady genes is the default where the samples differ in level.",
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
        "Plots and verdicts use this many genes, those that vary most. No label is used to "
        "choose them. Rankings and markers always use all genes.",
        "All",
    ),
    "standardise": (
        "Scaling",
        "Unit variance gives every gene the same weight in plots and verdicts.",
        {False: "None", True: "Unit variance"},
    ),
    "denoise": (
        "Counting noise",
        "In single cells, most of the difference between two cells is chance. To leave it out, "
        "plots use the first 50 principal components, as they always do above 4,000 samples.",
        {False: "Kept", True: "Left out"},
    ),
}
SCALE_TITLES = {"log2": " (log2)", "ln": " (natural log)"}
PRESETS = {"preparation-default": "Default", "preparation-as-in-file": "As in the file"}


def _props(record: Record) -> Props:
    """Numbers are text, so that a slip is reported and not read as empty."""
    recipe, props = record.recipe, {}
    unused = {"depth": recipe.normalise not in DEPTH_NORMALISATIONS, "offset": not recipe.log}
    for name, (_, _, choices) in SETTINGS.items():
        value = getattr(recipe, name)
        if not isinstance(choices, dict):
            value = "" if value is None else f"{value:.12g}"
        look = "unused" if unused.get(name) else ""
        props[f"preparation-{name}"] = {"value": value, "className": look}
    return props


_MIRROR = Mirror("data", "recipe", (f"preparation-{name}" for name in SETTINGS), _props)


def layout(analysis: Analysis, view: View) -> Any:
    controls = [_control(id, **props) for id, props in _props(analysis.record).items()]
    presets = [edit_button(name, "recipe", {"control": id}, id=id) for id, name in PRESETS.items()]
    outcome = [html.Div(id="preparation-steps"), graph("values-in-file", 170)]
    return card(
        "Preparation",
        html.Div(controls, id="preparation-controls"),
        html.Div(id="recipe-refusal", role="alert"),
        _MIRROR.layout(analysis.record),
        html.Div([*outcome, graph("values-prepared", 170)], id="preparation-outcome"),
        lead=f"{_diagnosis(analysis).sentence} The uploaded values are never changed.",
        tools=html.Div(presets, className="button-group"),
    )


def register(app: Dash, services: Services) -> None:
    _MIRROR.register(app, services)

    @serve_edit(app, services, "recipe")
    def edit(scope: dict[str, Any], control: str, value: Any = None) -> Props:
        if control in PRESETS:
            preset = _presets(services.analysis(scope))[control]
            fields = {k: v for k, v in vars(preset).items() if k not in ("batch", "protected")}
            return save_recipe(services, scope, f"the preparation “{PRESETS[control]}”", **fields)
        name = control.removeprefix("preparation-")
        what = f"the change to “{SETTINGS[name][0]}”"
        fields = {name: _parsed(name, value)}
        if name == "log" and value and _zeros_block_a_log(services.store.load(scope["study"])):
            fields["offset"] = 1.0
        return save_recipe(services, scope, what, **fields)

    @app.callback(
        Output("preparation-steps", "children"),
        Output("values-in-file", "figure"),
        Output("values-prepared", "figure"),
        Output("preparation-controls", "className"),
        *(Output(id, "aria-pressed") for id in PRESETS),
        state.shared("data"),
    )
    def show(scope: dict[str, Any]) -> list[Any]:
        analysis = whole_study(services.analysis(scope))
        recipe, prepared = analysis.record.recipe, analysis.prepared
        steps = html.Ol([html.Li(step) for step in recipe.describe()])
        return [
            [steps, notes(prepared.notes)],
            _histogram(analysis.record.study.X, "In the file"),
            _histogram(prepared.measured, f"Prepared{SCALE_TITLES.get(prepared.scale, '')}"),
            "" if prepared.missing.any() else "complete",
            *(str(preset == recipe).lower() for preset in _presets(analysis).values()),
        ]


def _zeros_block_a_log(record: Record) -> bool:
    recipe = record.recipe
    lifted = recipe.offset or recipe.zero_is_missing or (recipe.floor or 0) > 0
    return not lifted and lowest_value(record.study.X) == 0


def _diagnosis(analysis: Analysis) -> Diagnosis:
    record = analysis.record
    return analysis.cache.results.get(
        (record.matrix_hash, "diagnosis"), lambda: diagnose(record.study)
    )


def _presets(analysis: Analysis) -> dict[str, Recipe]:
    """Both keep a batch correction, which has its own button."""
    now, recipes = analysis.record.recipe, (_diagnosis(analysis).recipe, AS_IN_FILE)
    corrected = (replace(each, batch=now.batch, protected=now.protected) for each in recipes)
    return dict(zip(PRESETS, corrected, strict=True))


def _control(id: str, value: Any, **props: Any) -> Any:
    label, definition, choices = SETTINGS[id.removeprefix("preparation-")]
    if isinstance(choices, dict):
        return field(label, dropdown(id, choices, value, **props), definition)
    box = dcc.Input(value, id=id, debounce=True, placeholder=choices, autoComplete="off", **props)
    return field(label, box, definition)


def _parsed(name: str, value: Any) -> Any:
    label, _, choices = SETTINGS[name]
    if isinstance(choices, dict):
        return value
    if not value.strip():
        return getattr(AS_IN_FILE, name)
    try:
        number = float(value)
    except ValueError:
        raise InputError(
            f"{label} must be a plain number, such as 2000 or 0.5, not “{value}”."
        ) from None
    return int(number) if name == "variable_genes" and number.is_integer() else number


def _histogram(X: Any, title: str) -> dict[str, Any]:
    rows = X[evenly(X.shape[0], 50)]
    values = rows.data if sparse.issparse(rows) else np.asarray(rows).ravel()
    values = values[evenly(len(values), 100_000)].astype(float)
    values = values[np.isfinite(values)]
    if sparse.issparse(rows) or np.mean(values == 0) > 0.1:
        values, title = values[values != 0], f"{title}, without zeros"
    return histogram(values, title)
