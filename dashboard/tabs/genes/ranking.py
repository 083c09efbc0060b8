"""The part of the Genes tab that ranks genes: its layout, from its pieces."""

from typing import Any

from dash import Dash, dcc, html

from core.analysis.analysis import Analysis
from dashboard.address import View
from dashboard.results.settings import ranking_options
from dashboard.services import Services
from dashboard.tabs.genes import accuracy, controls, embedding, labelling, pictures, table
from dashboard.ui.widgets import segmented

SIDES = {"gene": "One gene", "labels": "Edit labels"}


def layout(analysis: Analysis, view: View) -> list[Any]:
    shown = view.get("genes-side", "gene", SIDES)
    side = [segmented("genes-side", SIDES, shown), pictures.gene_layout(view), labelling.layout()]
    cards = [
        html.Div([table.layout(view), html.Section(side, className="card")], id="genes-upper"),
        accuracy.layout(view),
        pictures.heatmap_layout(),
        # The settings that the table shows now; "genes-settled" follows once they are at rest.
        dcc.Store("genes-asked"),
    ]
    return [controls.layout(ranking_options(view)), html.Div(cards, id="genes-cards")]


def register(app: Dash, services: Services) -> None:
    for part in (controls, table, pictures, labelling, embedding, accuracy):
        part.register(app, services)
