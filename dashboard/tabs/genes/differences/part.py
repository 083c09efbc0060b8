"""This part's layout, from its pieces."""

from typing import Any

from dash import Dash, html

from core.analysis.analysis import Analysis
from dashboard.address import View
from dashboard.services import Services
from dashboard.tabs.genes import pathways
from dashboard.tabs.genes.differences import answer, controls, table


def layout(analysis: Analysis, view: View) -> list[Any]:
    genes = html.Div([answer.figures_layout(view), table.layout(view)], id="differences-genes")
    # Hidden while the design cannot be tested.
    results = html.Div([genes, pathways.layout(analysis, view)], id="differences-results")
    cards = html.Div([answer.conclusion_layout(), results], id="differences-cards")
    return [controls.layout(analysis, view), cards]


def register(app: Dash, services: Services) -> None:
    for piece in (controls, answer, table, pathways):
        piece.register(app, services)
