"""The column of controls beside the table."""

from typing import Any

import numpy as np
from dash import Dash, Input, Output, State, dcc, html

from core.analysis.settings import LABELS_PER_CLASS, RANGES, RankingOptions
from core.ranking import RANKINGS
from dashboard.services import Services
from dashboard.ui.edits import edit_button
from dashboard.ui.state import shared
from dashboard.ui.widgets import button, field, segmented, slider, slider_limit

SLIDERS = {
    "lam": (
        "Margin weight (λ)",
        0.01,
        "semiMM’s balance. At 1 only the margin between neighbours counts; at 0 only the gene’s "
        "information about the class.",
    ),
    "k": ("Neighbours (k)", 1, "The graph links every sample to its k closest ones, both ways."),
    "gamma": (
        "Same-class weight (γ)",
        1,
        "How much more a pair of samples with one label counts than an unlabelled neighbour.",
    ),
}
PER_CLASS = (
    "Hide all but a random few labels of each class, to see what so few would find. The table "
    "and the accuracy curve both follow. Your sample sheet is not changed."
)
TOP = "How many genes count as the top: for the heatmap, for “stays on top”, and to embed with."
EMBED = (
    "Shows the study in Explore and Compare through the top genes alone, or through your pasted "
    "list. If your labels chose the genes, some samples are first held out, so that the picture "
    "can be judged by samples that had no say."
)


def layout(choice: RankingOptions) -> html.Aside:
    methods = {name: ranking.title for name, ranking in RANKINGS.items()}
    sliders = [
        html.Div(
            field(title, slider(f"genes-{name}", *RANGES[name], step, getattr(choice, name)), tip),
            id=f"genes-{name}-field",
        )
        for name, (title, step, tip) in SLIDERS.items()
    ]
    per_class = segmented("genes-per_class", LABELS_PER_CLASS, choice.per_class)
    reads = {"question": "genes-asked.data", "pasted": "genes-pasted.value"}
    controls = [
        field("Ranking", segmented("genes-method", methods, choice.method)),
        html.P(id="genes-about", className="muted"),
        *sliders,
        html.Hr(),
        field("Labels per class", per_class, PER_CLASS),
        button("Draw other samples", "genes-redraw", data_action="redrawLabels"),
        html.Hr(),
        field("Top genes", slider("genes-top", *RANGES["top"], 1, choice.top), TOP),
        edit_button(
            "Embed with these genes",
            "panel",
            reads=reads,
            id="genes-embed",
            kind="primary",
            data_tip=EMBED,
        ),
        dcc.Store("genes-draw", data=choice.draw),
    ]
    return html.Aside(controls, id="genes-controls")


def register(app: Dash, services: Services) -> None:
    @app.callback(
        *(Output(f"genes-{name}", prop) for name in ("k", "top") for prop in ("max", "value")),
        shared("genes"),
        State("genes-k", "value"),
        State("genes-top", "value"),
    )
    def fit_the_study(scope: dict[str, Any], k: int, top: int) -> list[Any]:
        samples, genes = services.analysis(scope).prepared.values.shape
        return [
            *slider_limit(int(np.clip(samples - 1, *RANGES["k"])), k),
            *slider_limit(int(np.clip(genes, *RANGES["top"])), top),
        ]

    @app.callback(
        Output("genes-about", "children"),
        Output("genes-redraw", "hidden"),
        Output("genes-hint", "hidden"),
        *(Output(f"genes-{name}-field", "className") for name in SLIDERS),
        Input("genes-method", "value"),
        Input("genes-per_class", "value"),
    )
    def describe(method: str, per_class: int) -> list[Any]:
        ranking = RANKINGS[method]
        idle = "" if ranking.settings else " It ignores λ, k and γ."
        looks = ["" if name in ranking.settings else "genes-idle" for name in SLIDERS]
        return [ranking.description + idle, not per_class, bool(per_class), *looks]
