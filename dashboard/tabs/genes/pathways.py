"""The pathways under the differences, with the same design."""

from typing import Any

from dash import Dash, Input
from dash.exceptions import PreventUpdate

from core.analysis.analysis import Analysis
from dashboard.address import View
from dashboard.results.pathways import directions_of
from dashboard.services import Services
from dashboard.tabs.genes.differences.asking import answered
from dashboard.ui import pathways
from dashboard.ui.widgets import card


def layout(analysis: Analysis, view: View) -> Any:
    return card("Pathways", pathways.layout("pathways", analysis, view))


def register(app: Dash, services: Services) -> None:
    def ask(title: str, question: dict[str, Any] | None) -> pathways.Answer:
        if not question:
            raise PreventUpdate
        analysis, differences = answered(services, question)
        found = analysis.pathways(differences, collections=pathways.still_kept(analysis, title))
        return pathways.Answer(found, directions_of(differences), differences.title)

    pathways.register(app, services, "pathways", "genes", [Input("differences-asked", "data")], ask)
