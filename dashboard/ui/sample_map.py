"""A picture of the samples that reads no label, where a lasso or a click picks some."""

from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html

from core.analysis.analysis import Analysis
from core.analysis.subtypes import label_free
from core.embeddings import METHODS, Embedding
from dashboard.address import View
from dashboard.ui import state
from dashboard.ui.widgets import button, card, graph, segmented

# Neither reads labels, so the picture cannot flatter the classes.
PICTURES = {name: METHODS[name].short_title for name in ("tsne", "pca")}
PERPLEXITY = 20
# t-SNE shows many classes at once, but says little of few samples and is slow on many.
TSNE_SAMPLES = range(40, 3001)


def chosen_picture(tab: str, analysis: Analysis, view: View) -> str:
    usual = "tsne" if analysis.record.study.n_obs in TSNE_SAMPLES else "pca"
    return view.get(f"{tab}-picture", usual, PICTURES)


def map_picture(analysis: Analysis, method: str) -> Embedding:
    return label_free(analysis).embedding(method, PERPLEXITY, 2)


def layout(
    tab: str, analysis: Analysis, view: View, title: str, *below: Any, lead: Any, height: str
) -> Any:
    """Holds the figure `TAB-plot`, the switch `TAB-picture` and the store `TAB-picked`."""
    picture = segmented(f"{tab}-picture", PICTURES, chosen_picture(tab, analysis, view))
    parts = graph(f"{tab}-plot", height), *below, dcc.Store(f"{tab}-picked")
    return card(title, *parts, lead=lead, tools=picture)


def register(app: Dash, tab: str) -> None:
    state.remember(app, f"{tab}-picture")
    app.clientside_callback(
        ClientsideFunction("sampleMap", "pick"),
        Output(f"{tab}-picked", "data"),
        Input(f"{tab}-plot", "selectedData"),
        Input(f"{tab}-plot", "clickData"),
        state.shared(tab, "selection"),
        State(f"{tab}-plot", "figure"),
    )


def cancel_button(tab: str) -> html.Button:
    return button("Cancel", kind="quiet", data_action="clear", data_store=f"{tab}-picked")


def swatch(colour: str) -> html.Span:
    return html.Span(className="swatch-square", style={"background": colour})
