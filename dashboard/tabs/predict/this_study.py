"""Predictions within the open study: the layout, and the job that fills it."""

from typing import Any

import pandas as pd
from dash import Dash, Input, Output, dcc, html, no_update

from core.analysis.analysis import Analysis
from core.analysis.job import Job
from core.analysis.predictions import first_labels_job, holds_predictions, predictions_job
from core.common.errors import InputError
from core.prediction.within import Predictions
from dashboard.address import View
from dashboard.figures import theme
from dashboard.results import predictions as results
from dashboard.services import Services
from dashboard.tabs.predict import answer, labelling, samples
from dashboard.ui import sample_map, state
from dashboard.ui.following import follow, job_status

_PARTS = ("answer", "keep", "side", "map-lead")


def layout(analysis: Analysis, view: View) -> list[Any]:
    said = html.Div([html.Div(html.H2("Predicting…"), id="predict-answer"), job_status("predict")])
    top = html.Section([said, html.Div(id="predict-keep")], className="card wide")
    lead, height = html.Span(id="predict-map-lead"), "clamp(300px, 100vh - 350px, 640px)"
    plot = sample_map.layout("predict", analysis, view, "The samples", lead=lead, height=height)
    below = [plot, html.Div(id="predict-side", className="stack"), samples.layout()]
    cards = html.Div([top, html.Div(below, id="predict-results", hidden=True)], id="predict-cards")
    # "ready" is the scope, once its job has a result.
    return [cards, labelling.layout(), dcc.Store("predict-ready")]


def _job(analysis: Analysis) -> Job | None:
    if holds_predictions(analysis, analysis.label):
        return None
    few = len(analysis.classes.names) < 2
    return first_labels_job(analysis) if few else predictions_job(analysis)


def _rows(analysis: Analysis, result: Predictions | pd.Index) -> pd.DataFrame:
    return (
        result.table if isinstance(result, Predictions) else results.labels_alone(analysis, result)
    )


def register(app: Dash, services: Services) -> None:
    def show(result: Predictions | pd.Index | None, scope: dict[str, Any]) -> list[Any]:
        analysis = services.analysis(scope)
        if result is None:
            return [answer.refusal(analysis), None, None, None, True, None]
        found, rows = result if isinstance(result, Predictions) else None, _rows(analysis, result)
        mixed = found is not None and not found.unlabelled.empty
        return [
            answer.statement(analysis, found),
            answer.keeping(analysis, found),
            answer.side_cards(analysis, found, rows),
            f"{results.MAP * mixed} Click a sample, or draw around several, to label them.",
            False,
            scope,
        ]

    def ready_rows(analysis: Analysis) -> pd.DataFrame | None:
        job = _job(analysis)
        return _rows(analysis, job.result()) if job else None

    outputs = [Output(f"predict-{name}", "children") for name in _PARTS]
    outputs += [Output("predict-results", "hidden"), Output("predict-ready", "data")]
    follow(
        app,
        services,
        "predict",
        inputs=[state.shared("predict")],
        outputs=outputs,
        start=lambda scope: _job(services.analysis(scope)),
        show=show,
        # The last answer stays, dimmed, so that labelling a sample does not blank the page.
        show_early=lambda *_: [no_update] * len(outputs),
    )

    @app.callback(
        Output("predict-plot", "figure"),
        Input("predict-ready", "data"),
        Input("predict-picture", "value"),
        Input("predict-picked", "data"),
        prevent_initial_call=True,
    )
    def draw(scope: dict[str, Any] | None, method: str, picked: Any) -> Any:
        if scope and services.store.entry(scope["study"]).revision > scope["revision"]:
            # A sample was just labelled. The worker is predicting anew, and the page will follow.
            return no_update
        if scope is None or (rows := ready_rows(analysis := services.analysis(scope))) is None:
            return theme.blank()
        try:
            return results.figure(analysis, rows, method, analysis.members(picked))
        except InputError as error:
            return theme.blank(str(error))

    sample_map.register(app, "predict")
    samples.register(app, services, ready_rows)
    for part in (answer, labelling):
        part.register(app, services)
