"""The thumbnails' score against κ, under the slider. `assets/compare/` moves its marker."""

from typing import Any

import pandas as pd
from dash import ClientsideFunction, Dash, Input, Output, dcc, html

from core.analysis.assessment import kappa_job
from core.analysis.job import Job
from core.analysis.predictions import can_quote_accuracy
from core.embeddings import METHODS
from core.evaluation.curves import STANDARD_METHODS
from core.evaluation.headline import QUICK_SAMPLES, quick_repeats
from core.evaluation.measures import measure_of
from core.evaluation.recommendation import PICTURE_DIMS
from dashboard.figures.comparison import METHOD_STYLES, kappa_sparkline
from dashboard.figures.theme import CONFIG, blank
from dashboard.services import Services
from dashboard.ui import state
from dashboard.ui.following import follow, job_status
from dashboard.ui.widgets import figure_buttons, term


def layout() -> html.Div:
    config: Any = CONFIG | {"staticPlot": True}
    plot = dcc.Graph("kappa-curve-plot", figure=blank(), config=config, responsive=True)
    clickable: dict[str, Any] = {"data-action": "pickKappa"}
    target = html.Div(
        html.I(id="kappa-curve-marker"),
        id="kappa-curve-target",
        title="Click to choose κ",
        **clickable,
    )
    parts = [html.Div([plot, target], id="kappa-curve-box"), html.Div(id="kappa-curve-key")]
    parts += [job_status("kappa-curve"), figure_buttons("kappa-curve")]
    return html.Div(parts, id="kappa-curve", className="figure")


def register(app: Dash, services: Services) -> None:
    def start(scope: dict[str, Any], painted: str | None, *_: Any) -> Job | None:
        if not painted:
            return None
        analysis = services.analysis(scope)
        if not can_quote_accuracy(analysis):
            analysis = analysis.changed(label=None)
        repeats = quick_repeats(len(analysis.samples))
        return kappa_job(analysis, STANDARD_METHODS, PICTURE_DIMS, repeats, "svm", QUICK_SAMPLES)

    def show(curves: pd.DataFrame | None, *values: Any) -> list[Any]:
        if curves is None:
            return [blank(), None]
        *_, method, largest = values
        name = "balanced_accuracy" if "balanced_accuracy" in curves else "trustworthiness"
        return [kappa_sparkline(curves, measure_of(name), method, largest), _key(curves, name)]

    follow(
        app,
        services,
        "kappa-curve",
        inputs=[
            state.shared("explore"),
            Input("painted-method", "data"),
            Input("kappa", "max"),
        ],
        outputs=[Output("kappa-curve-plot", "figure"), Output("kappa-curve-key", "children")],
        start=start,
        show=show,
    )
    app.clientside_callback(
        ClientsideFunction("compare", "markKappa"),
        Output("kappa-curve-marker", "style"),
        Input("kappa", "value"),
        Input("kappa", "max"),
    )


def _key(curves: pd.DataFrame, name: str) -> list[Any]:
    measure = measure_of(name)
    meaning = (
        "Each line shows how a method's score changes with κ; higher is better. Click the curve to "
        f"choose a κ. {measure.definition} Where the background is grey, κ is too small to link "
        "all the samples. " + " ".join(curves.attrs["notes"])
    )
    methods = [
        html.B(METHODS[method].short_title, style={"color": METHOD_STYLES[method].colour})
        for method in curves["method"].unique()
    ]
    low, high = (
        f"{v:.0%}" if measure.share else f"{v:.2f}" for v in curves[name].agg(["min", "max"])
    )
    span = high if low == high else f"{low.rstrip('%')}–{high}"
    return [term(f"Score {span}", meaning), *methods]
