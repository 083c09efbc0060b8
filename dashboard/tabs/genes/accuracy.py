"""The card that shows accuracy by number of genes, and the smallest panel that is enough."""

from typing import Any

import pandas as pd
from dash import Dash, Input, Output, State, dcc, html

from core.analysis.gene_counts import curve_job
from core.analysis.job import Job
from core.ranking import (
    LISTED,
    METRICS,
    RECHOSEN,
    smallest_panels,
)
from dashboard.address import View
from dashboard.figures.gene_counts import gene_count_figure, method_title, metric_text
from dashboard.figures.theme import blank
from dashboard.results.gene_counts import ENOUGH, curve_verdict, how_measured
from dashboard.results.predictions import accuracy_note
from dashboard.results.settings import curve_options, ranking_options
from dashboard.services import Services
from dashboard.tabs.genes.answers import asked
from dashboard.ui import state, widgets
from dashboard.ui.downloads import serve_table, table_buttons
from dashboard.ui.following import follow, job_status

PROTOCOL_TITLES = {"revealed": "The same labels", "paper": "All training labels"}

PROTOCOL = (
    "The same labels: the few labels that picked the genes also train the prediction. This is "
    "your situation if you have few labels.\n"
    "All training labels: the few pick the genes, but every sample outside the test trains the "
    "prediction, which scores higher."
)


def layout(view: View) -> html.Section:
    titles = {name: title for name, (title, _) in METRICS.items()}
    chosen = curve_options(view)
    protocol = widgets.segmented("genes-protocol", PROTOCOL_TITLES, chosen.protocol)
    controls = [
        widgets.field("Measure", widgets.dropdown("genes-metric", titles, chosen.metric)),
        html.Div(
            widgets.field("Train the prediction on", protocol, PROTOCOL), id="genes-protocol-field"
        ),
    ]
    panels = html.Div([html.Div(id="genes-panels"), table_buttons("genes-panels")])
    results = [widgets.graph("genes-accuracy", 340), panels]
    return widgets.card(
        "How few genes are enough?",
        html.P(id="genes-enough"),
        job_status("genes-curve"),
        html.Div([html.Div(controls, className="row"), *results], id="genes-curve-body"),
        html.Div(id="genes-curve-notes"),
        dcc.Store("genes-settled"),
        # The pasted list, once typing has paused.
        dcc.Store("genes-list", data=chosen.pasted),
        tools=table_buttons("genes-curve"),
    )


def register(app: Dash, services: Services) -> None:
    def start(question: Any, protocol: str, pasted: str | None, *_: Any) -> Job | None:
        return curve_job(*asked(services, question), protocol, pasted) if question else None

    def show(curve: pd.DataFrame | None, question: Any, *settings: Any) -> list[Any]:
        *_, metric = settings
        if curve is None:
            return [blank(), None, None, None]
        choice = ranking_options(View(question["view"]))
        panels = smallest_panels(curve, metric)
        expected = accuracy_note(services.analysis(question["scope"]))
        return [
            gene_count_figure(curve, metric, choice.method),
            _panel_table(panels, metric),
            curve_verdict(curve, panels, metric, choice.method),
            widgets.notes(
                filter(None, [how_measured(curve, choice), *curve.attrs["notes"], expected])
            ),
        ]

    texts = ("genes-panels", "genes-enough", "genes-curve-notes")
    follow(
        app,
        services,
        "genes-curve",
        inputs=[
            Input("genes-settled", "data"),
            Input("genes-protocol", "value"),
            Input("genes-list", "data"),
            Input("genes-metric", "value"),
        ],
        outputs=[
            Output("genes-accuracy", "figure"),
            *(Output(id, "children") for id in texts),
        ],
        start=start,
        show=show,
    )

    def saved_curve(question: dict[str, Any], protocol: str, pasted: str) -> pd.DataFrame:
        return curve_job(*asked(services, question), protocol, pasted).result()

    def saved_panels(metric: str, *settings: Any) -> pd.DataFrame:
        return smallest_panels(saved_curve(*settings), metric)

    states = [
        State("genes-asked", "data"),
        State("genes-protocol", "value"),
        State("genes-list", "data"),
    ]
    serve_table(app, "genes-curve", states, saved_curve)
    serve_table(app, "genes-panels", [State("genes-metric", "value"), *states], saved_panels)
    state.remember(app, "genes-protocol", "genes-metric")


def _panel_table(panels: pd.DataFrame, metric: str) -> html.Div:
    rows = [
        (method_title(method), genes, metric_text(value, metric), metric_text(best, metric))
        for method, genes, value, _, best in panels.itertuples(index=False)
        if method not in (LISTED, RECHOSEN)
    ]
    best = widgets.term("Best score", "The ranking’s highest score with any number of genes.")
    enough = widgets.term("Genes needed", ENOUGH)
    return widgets.table(["Ranking", enough, "Their score", best], rows)
