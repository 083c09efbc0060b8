"""The card that plots any measure against κ. Clicking a point sets κ for every tab."""

from typing import Any

import pandas as pd
from dash import ClientsideFunction, Dash, Input, html

from core.analysis.assessment import kappa_job
from core.analysis.job import Job
from core.evaluation.kappa import STABLE
from core.evaluation.measures import measure_of
from dashboard.address import View
from dashboard.figures.comparison import by_kappa
from dashboard.results.comparison import axes
from dashboard.services import Services
from dashboard.tabs.compare.controls import Choices, follow_choices, serve_result
from dashboard.tabs.compare.pickers import measure_dropdown, shown_measure
from dashboard.ui import state
from dashboard.ui.downloads import table_buttons
from dashboard.ui.following import job_status
from dashboard.ui.widgets import card, graph, term

_OWN = ("compare-at", "compare-kappa-measure")
STABILITY = (
    f"At least {STABLE:.0%} of the picture is the same at the next smaller and the next larger κ, "
    "once it is turned and scaled to fit."
)
PIECES = (
    "With few neighbours, no chain of neighbours joins some samples to the rest. The groups are "
    "drawn apart, but the distances between them mean little, so such a κ is never recommended."
)


def layout(view: View) -> Any:
    lead: list[Any] = [
        "Click a point to use its κ everywhere. Prefer a κ where the picture is ",
        term("stable", STABILITY),
        " (filled points), and avoid one that leaves the samples in ",
        term("unlinked groups", PIECES),
        " (grey).",
    ]
    return card(
        html.Span(["Does κ matter?", html.Span(id="compare-kappa-dims", className="muted")]),
        html.P(lead, className="lead compare-two-lines"),
        graph("compare-kappa-curves", 330),
        job_status("compare-sweep"),
        tools=[
            measure_dropdown("compare-kappa-measure", view, "balanced_accuracy"),
            table_buttons("compare-kappas"),
        ],
    )


def register(app: Dash, services: Services) -> None:
    def job(choices: Choices) -> Job:
        at, measure = choices.own
        return kappa_job(
            services.analysis(choices.scope),
            choices.plan.methods,
            choices.plan.nearest_dims(at),
            choices.repeats,
            "c45" if measure.startswith("c45_") else "svm",
        )

    def show(curves: pd.DataFrame, choices: Choices) -> list[Any]:
        at, measure = choices.own
        shown = measure_of(shown_measure(measure, curves, "balanced_accuracy"))
        return [
            by_kappa(curves, shown, choices.plan.kappa),
            f" On {axes(choices.plan.nearest_dims(at))}",
        ]

    outputs = {"compare-kappa-curves": "figure", "compare-kappa-dims": "children"}
    follow_choices(
        app, services, "compare-sweep", view="one", own=_OWN, outputs=outputs, start=job, show=show
    )
    app.clientside_callback(
        ClientsideFunction("compare", "chooseKappa"),
        Input("compare-kappa-curves", "clickData"),
        prevent_initial_call=True,
    )
    state.remember(app, "compare-kappa-measure")
    serve_result(app, "compare-kappas", _OWN, job)
