"""One scrolling page of sections. Each module has `layout(analysis, view)` and `register`."""

from importlib import import_module
from typing import Any

from dash import Dash, html

from core.analysis.analysis import Analysis
from dashboard.address import View
from dashboard.services import Services
from dashboard.ui import undo
from dashboard.ui.widgets import button

TITLES = {
    "upload": "Upload",
    "reading": "How it was read",
    "names": "Gene names",
    "sheet": "Sample sheet",
    "preparation": "Preparation",
    "quality": "Sample quality",
    "batches": "Batches",
    "roles": "Column roles",
}
SECTIONS = {name: import_module(f"dashboard.tabs.data.{name}") for name in TITLES}


def layout(analysis: Analysis, view: View) -> Any:
    links = [
        button(title, kind="quiet", data_action="showSection", data_section=name)
        for name, title in TITLES.items()
    ]
    sections = [
        html.Div(section.layout(analysis, view), id=f"data-section-{name}", className="stack")
        for name, section in SECTIONS.items()
    ]
    return html.Div([html.Nav(links, id="data-nav"), html.Div(sections)], id="data-page")


def register(app: Dash, services: Services) -> None:
    undo.register(app, services)
    for section in SECTIONS.values():
        section.register(app, services)
