"""The best markers, sample by sample."""

from typing import Any

from dash import Dash, html

from core.analysis.analysis import Analysis
from dashboard.address import View
from dashboard.results.selection import HEATMAP_GENES, marker_heatmap
from dashboard.services import Services
from dashboard.tabs.explore.selection.pages.layout import heading, serve_page
from dashboard.tabs.explore.selection.parts import Question
from dashboard.ui.widgets import graph

TITLE = "Heatmap"


def layout(analysis: Analysis, view: View) -> Any:
    return html.Div(id="heatmap-page", className="selection-page")


def register(app: Dash, services: Services) -> None:
    serve_page(app, services, "heatmap-page", _content)


def _content(question: Question) -> list[Any]:
    sentence = (
        f"Up to {HEATMAP_GENES // 2} higher and {HEATMAP_GENES // 2} lower markers. They were "
        "chosen to differ, so two blocks appear for any selection; the verdict says if it is real."
    )
    figure = marker_heatmap(question.analysis, question.side, question.other)
    return [heading(TITLE, question, sentence), graph("marker-heatmap", "100%", figure)]
