"""One gene's values by class, and the heatmap of the top genes."""

from typing import Any

import numpy as np
from dash import Dash, Input, Output, dcc, html, no_update

from core.errors import InputError
from core.wording import counted
from dashboard import page
from dashboard.analysis import Analysis
from dashboard.columns import label_choices
from dashboard.figures.gene_values import gene_values_figure
from dashboard.figures.heatmap import MOST_NAMED_GENES, Bar, heatmap
from dashboard.figures.theme import UNLABELLED_COLOUR, Figure, Style, blank
from dashboard.genes import ranked
from dashboard.genes.answers import asked
from dashboard.genes.choice import Choice
from dashboard.services import Services
from dashboard.view import View
from dashboard.widgets import button, card, graph

MOST_BARS = 3
MOST_BAR_CLASSES = 6
# Not the ink: the dark theme would swap it in the key, but not in the bar.
_CHOSE = {"yes": Style("#7c3aed", "circle"), "no": Style(UNLABELLED_COLOUR, "circle")}


def gene_layout(view: View) -> html.Div:
    parts = [
        html.H3(id="genes-gene-name"),
        html.P(id="genes-gene-about", className="lead"),
        graph("genes-values", "100%"),
        button("Colour the eigenplot by this gene", "genes-colour", data_action="colourByGene"),
        dcc.Store("genes-colouring"),
        dcc.Store("genes-gene", data=view.get("genes-gene", -1)),
    ]
    return html.Div(parts, id="genes-one")


def heatmap_layout() -> html.Section:
    return card(
        "The top genes",
        graph("genes-heatmap", heatmap_height(Choice())),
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
        option = page.gene_option(analysis, _shown_gene(analysis, choice, question["gene"]))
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

    page.remember(app, "genes-gene", prop="data")


def values_figure(analysis: Analysis, choice: Choice, gene: int) -> Figure:
    scale = {"log2": "log2", "ln": "natural log", "z": "z-score"}.get(analysis.prepared.scale)
    return gene_values_figure(
        analysis.gene_values(gene),
        analysis.classes,
        analysis.styles(analysis.label) if analysis.label else {},
        analysis.names,
        f"Value ({scale})" if scale else "Value",
        hollow=_choosers(analysis, choice),
    )


def top_heatmap(analysis: Analysis, choice: Choice) -> Figure:
    rows = ranked.top_genes(ranked.ranking(analysis, choice), choice.top)
    names = analysis.genes["name"].iloc[rows].tolist()
    return heatmap(
        analysis.prepared.measured[:, rows], analysis.names, names, _bars(analysis, choice)
    )


def heatmap_height(choice: Choice) -> int:
    return max(540, 200 + 15 * min(choice.top, MOST_NAMED_GENES))


def heatmap_sentence(analysis: Analysis, choice: Choice) -> str:
    count = counted(min(choice.top, len(analysis.genes)), "gene")
    sentence = f"The top {count}, clustered, each scaled to its own mean and deviation."
    if not ranked.reads_labels(analysis, choice):
        return sentence
    if _choosers(analysis, choice) is not None:
        return f"{sentence} Judge them by the samples that had no say in choosing them."
    return (
        f"{sentence} These same labels chose them, which would make even noise look clear; the "
        "accuracy curve is the fair test."
    )


def _shown_gene(analysis: Analysis, choice: Choice, position: int) -> int:
    """The row of the gene last clicked, or else of the best one."""
    row = analysis.gene_row(position)
    return int(ranked.top_genes(ranked.ranking(analysis, choice), 1)[0]) if row is None else row


def _choosers(analysis: Analysis, choice: Choice) -> np.ndarray | None:
    """The samples whose labels the ranking read, if it was denied some."""
    used = ranked.revealed(analysis, choice).labelled
    denied = ranked.reads_labels(analysis, choice) and used.sum() < analysis.classes.labelled.sum()
    return used if denied else None


def _bars(analysis: Analysis, choice: Choice) -> list[Bar]:
    columns = analysis.all_columns
    others = [
        name
        for name in label_choices(columns)
        if name != analysis.label and 1 < columns[name].nunique() <= MOST_BAR_CLASSES
    ]
    names = [*filter(None, [analysis.label]), *others][:MOST_BARS]
    bars = [Bar(name, analysis.column(name), analysis.styles(name)) for name in names]
    if (used := _choosers(analysis, choice)) is not None:
        bars.insert(1, Bar("Chose the genes", np.where(used, *_CHOSE), _CHOSE))
    return bars
