"""The column of controls beside the table."""

from typing import Any

import numpy as np
from dash import Dash, Input, Output, State, dcc, html

from core.analysis.gene_lists import pasted_genes
from core.analysis.settings import LABELS_PER_CLASS, RANGES, RankingOptions
from core.common.wording import counted
from core.ranking import RANKINGS
from dashboard.services import Services
from dashboard.ui.edits import edit_button
from dashboard.ui.state import shared
from dashboard.ui.widgets import button, field, segmented, slider, slider_limit

SLIDERS = {
    "lam": (
        "Weight on neighbours (λ)",
        0.01,
        "At 1, a gene ranks high if it separates similar samples of different classes. At 0, it "
        "ranks high if its level (low, middle or high) predicts the class.",
    ),
    "k": (
        "Neighbours (k)",
        1,
        "How many of its most similar samples each sample is compared with.",
    ),
    "gamma": (
        "Weight on labels (γ)",
        1,
        "How much more two samples of one class must agree than two that are merely similar.",
    ),
}
PER_CLASS = (
    "See what a smaller study would have found: only this many labels of each class are used, "
    "picked at random. Your sample sheet does not change."
)
TOP = "How many of the best genes are used for the heatmap, for “Stays on top” and for embedding."
EMBED = (
    "Embedding redraws the samples in Explore from these genes alone. If your labels picked the "
    "genes, half of the samples pick again so that the other half can test them. Some genes may "
    "then change; Explore lists them."
)


def layout(choice: RankingOptions) -> html.Aside:
    methods = {name: ranking.title for name, ranking in RANKINGS.items()}
    sliders = [
        html.Div(
            field(title, slider(f"genes-{name}", *RANGES[name], step, getattr(choice, name)), tip),
            id=f"genes-{name}-field",
            hidden=name not in RANKINGS[choice.method].settings,
        )
        for name, (title, step, tip) in SLIDERS.items()
    ]
    per_class = segmented("genes-per_class", LABELS_PER_CLASS, choice.per_class)
    redraw = button("Pick other samples", "genes-redraw", data_action="redrawLabels")
    labels = [html.Hr(), field("Labels per class", per_class, PER_CLASS), redraw]
    reads = {"question": "genes-asked.data"}
    with_list = reads | {"pasted": "genes-pasted.value"}
    controls = [
        field("Ranking", segmented("genes-method", methods, choice.method)),
        html.P(id="genes-about", className="muted"),
        *sliders,
        html.Div(labels, id="genes-few-labels"),
        html.Hr(),
        field("Top genes", slider("genes-top", *RANGES["top"], 1, choice.top), TOP),
        edit_button(
            "Embed with the top genes", "panel", None, reads, id="genes-embed", kind="primary"
        ),
        edit_button("", "panel", None, with_list, id="genes-embed-list", hidden=True),
        html.P(EMBED, className="muted"),
        dcc.Store("genes-draw", data=choice.draw),
    ]
    return html.Aside(controls, id="genes-controls")


def register(app: Dash, services: Services) -> None:
    @app.callback(
        *(Output(f"genes-{name}", prop) for name in ("k", "top") for prop in ("max", "value")),
        Output("genes-few-labels", "hidden"),
        shared("genes"),
        State("genes-k", "value"),
        State("genes-top", "value"),
    )
    def fit_the_study(scope: dict[str, Any], k: int, top: int) -> list[Any]:
        analysis = services.analysis(scope)
        samples, genes = analysis.prepared.values.shape
        return [
            *slider_limit(int(np.clip(samples - 1, *RANGES["k"])), k),
            *slider_limit(int(np.clip(genes, *RANGES["top"])), top),
            len(analysis.classes.names) < 2,
        ]

    @app.callback(
        Output("genes-about", "children"),
        Output("genes-redraw", "hidden"),
        Output("genes-protocol-field", "hidden"),
        *(Output(f"genes-{name}-field", "hidden") for name in SLIDERS),
        Input("genes-method", "value"),
        Input("genes-per_class", "value"),
    )
    def describe(method: str, per_class: int) -> list[Any]:
        ranking = RANKINGS[method]
        unused = [name not in ranking.settings for name in SLIDERS]
        return [ranking.description, not per_class, not per_class, *unused]

    @app.callback(
        Output("genes-embed-list", "children"),
        Output("genes-embed-list", "hidden"),
        shared("genes"),
        Input("genes-list", "data"),
    )
    def offer_list(scope: dict[str, Any], pasted: str | None) -> tuple[str, bool]:
        found = len(pasted_genes(services.analysis(scope), pasted)[0]) if pasted else 0
        return f"Embed with your {counted(found, 'pasted gene')}", found < 2
