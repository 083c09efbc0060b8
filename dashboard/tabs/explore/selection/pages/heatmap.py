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
        f"The top markers in each sample: up to {HEATMAP_GENES // 2} higher and as many lower. "
        "They were chosen because they differ, so two blocks appear even if the group is not real."
    )
    figure = marker_heatmap(question.analysis, question.side, question.other)
    return [heading(TITLE, question, sentence), graph("marker-heatmap", "100%", figure)]
