"""Each subtype's line of pathways. They come after the tree, which never waits for them."""

from typing import Any

from dash import ALL, Dash, Input, Output, html

from core.analysis.partition import Subtype
from core.analysis.subtypes import subtypes
from dashboard.services import Services
from dashboard.ui.state import scope_state


def place(subtype: Subtype) -> html.P:
    return html.P(id={"pathways-of": subtype.name}, className="subtypes-pathways")


def register(app: Dash, services: Services) -> None:
    every = {"pathways-of": ALL}

    @app.callback(Output(every, "children"), Input(every, "id"), scope_state())
    def fill(places: list[dict[str, str]], scope: dict[str, Any]) -> list[str]:
        if not places:
            return []
        analysis = services.analysis(scope)
        named = {subtype.name: subtype for subtype in subtypes(analysis).subtypes}
        shown = (named.get(each["pathways-of"]) for each in places)
        return [analysis.pathway_line(subtype) if subtype else "" for subtype in shown]
