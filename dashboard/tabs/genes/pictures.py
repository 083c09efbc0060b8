"""One gene's values by class, and the heatmap of the top genes."""

from typing import Any

from dash import Dash, Input, Output, dcc, html, no_update

from core.analysis import gene_ranking
from core.analysis.analysis import Analysis
from core.analysis.settings import RankingOptions
from core.common.errors import InputError
from dashboard.address import View
from dashboard.figures.theme import blank
from dashboard.results.genes import (
    heatmap_height,
    heatmap_sentence,
    top_heatmap,
    values_figure,
)
from dashboard.services import Services
from dashboard.tabs.genes.answers import asked
from dashboard.ui import state
from dashboard.ui.widgets import button, card, graph


def gene_layout(view: View) -> html.Div:
    parts = [
        html.H3(id="genes-gene-name"),
        html.P(id="genes-gene-about", className="lead"),
        graph("genes-values", "100%"),
        button("Colour Explore by this gene", "genes-colour", data_action="colourByGene"),
        dcc.Store("genes-colouring"),
        dcc.Store("genes-gene", data=view.get("genes-gene", -1)),
    ]
    return html.Div(parts, id="genes-one")


def heatmap_layout() -> html.Section:
    return card(
        "The top genes",
        graph("genes-heatmap", heatmap_height(RankingOptions())),
        lead=html.Span(id="genes-heatmap-lead"),
    )


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Output("genes-gene-name", "children"),
        Output("genes-gene-about", "children"),
        Output("genes-values", "figure"),
        Input("genes-settled", "data"),
        Input("genes-gene", "data"),
        prevent_initial_call=True,
    )
    def show_gene(question: dict[str, Any] | None, position: int) -> Any:
        if not question:
            return no_update
        analysis, choice = asked(services, question)
        try:
            gene = _shown_gene(analysis, choice, position)
        except InputError:
            return None, None, blank("Nothing is ranked yet.")
        row = analysis.genes.iloc[gene]
        about = [row["id"] if row["id"] != row["name"] else "", row["description"]]
        return row["name"], " · ".join(filter(None, about)), values_figure(analysis, choice, gene)

    # Outputs, since Dash would apply `set_props` even from an answer that a later click outran.
    @app.callback(
        Output("gene", "options", allow_duplicate=True),
        Output("gene", "value", allow_duplicate=True),
        Input("genes-colouring", "data"),
        prevent_initial_call=True,
    )
    def colour(question: dict[str, Any] | None) -> Any:
        if not question:
            return no_update
        analysis, choice = asked(services, question)
        option = state.gene_option(analysis, _shown_gene(analysis, choice, question["gene"]))
        return [option], option["value"]

    @app.callback(
        Output("genes-heatmap", "figure"),
        Output("genes-heatmap", "style"),
        Output("genes-heatmap-lead", "children"),
        Input("genes-settled", "data"),
        prevent_initial_call=True,
    )
    def show_heatmap(question: dict[str, Any]) -> Any:
        analysis, choice = asked(services, question)
        try:
            figure = top_heatmap(analysis, choice)
        except InputError:
            return blank("Nothing is ranked yet."), {"height": "120px"}, None
        return figure, {"height": f"{heatmap_height(choice)}px"}, heatmap_sentence(analysis, choice)

    state.remember(app, "genes-gene", prop="data")


def _shown_gene(analysis: Analysis, choice: RankingOptions, position: int) -> int:
    """The row of the gene last clicked, or else of the best one."""
    row = analysis.gene_row(position)
    return (
        int(gene_ranking.top_genes(gene_ranking.ranking(analysis, choice), 1)[0])
        if row is None
        else row
    )
