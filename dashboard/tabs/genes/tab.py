"""The Genes tab: a switch between its two parts, each laid out when it is first shown."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update

from core.analysis.analysis import Analysis
from dashboard.address import View
from dashboard.services import Services
from dashboard.tabs.genes import ranking
from dashboard.tabs.genes.differences import part as differences
from dashboard.ui.state import remember, scope_state
from dashboard.ui.widgets import segmented

PARTS: dict[str, Any] = {"ranking": ranking, "differences": differences}
TITLES = {"ranking": "Ranking", "differences": "Differences"}
PURPOSES = {
    "ranking": "Which few genes tell the classes apart?",
    "differences": "Which genes and pathways differ, once other things are allowed for?",
}


def layout(analysis: Analysis, view: View) -> list[Any]:
    shown = view.get("genes-part", "ranking", PARTS)
    purposes = [html.P(text, id=f"genes-{name}-purpose") for name, text in PURPOSES.items()]
    panes = [
        html.Div(part.layout(analysis, view) if name == shown else None, id=f"genes-{name}")
        for name, part in PARTS.items()
    ]
    switch = html.Nav([segmented("genes-part", TITLES, shown), *purposes], id="genes-parts")
    return [switch, *panes, dcc.Store("genes-laid-out", data=[shown])]


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Output("genes-laid-out", "data"),
        *(Output(f"genes-{name}", "children") for name in PARTS),
        Input("genes-part", "value"),
        State("genes-laid-out", "data"),
        State("genes-mount", "data"),
        scope_state(),
        prevent_initial_call=True,
    )
    def lay_out(shown: str, done: list[str], view: dict[str, Any], scope: dict[str, Any]) -> Any:
        if shown in done:
            return no_update
        pane = PARTS[shown].layout(services.analysis(scope), View(view))
        return [[*done, shown], *(pane if name == shown else no_update for name in PARTS)]

    remember(app, "genes-part")
    for part in PARTS.values():
        part.register(app, services)
