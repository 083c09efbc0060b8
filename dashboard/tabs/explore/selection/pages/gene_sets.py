"""The pathways that set the selection apart."""

from typing import Any

from dash import Dash, html

from core.analysis.analysis import Analysis
from core.common.errors import InputError
from dashboard.address import View
from dashboard.services import Services
from dashboard.tabs.explore.selection.pages.layout import heading, serve_page
from dashboard.tabs.explore.selection.parts import COMPARISON, Question
from dashboard.ui import collections, pathways

TITLE = "Pathways"


def layout(analysis: Analysis, view: View) -> Any:
    return [html.Div(id="gene-sets-heading"), pathways.layout("gene-sets", analysis, view)]


def register(app: Dash, services: Services) -> None:
    def ask(title: str, *values: Any) -> pathways.Answer:
        question = Question.of(services, *values)
        if not question.answerable:
            raise InputError("Select some of the samples, but not all.")
        chosen = pathways.still_kept(question.analysis, title)
        found = question.analysis.pathways(question.side, question.other, chosen)
        directions = {way: f"{way.title()} in {question.names[0]}" for way in ("higher", "lower")}
        return pathways.Answer(found, directions, " vs ".join(question.names))

    serve_page(app, services, "gene-sets-heading", lambda question: heading(TITLE, question, None))
    pathways.register(app, services, "gene-sets", "explore", COMPARISON, ask)
    collections.serve_edits(app, services)
