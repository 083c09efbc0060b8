"""The Explore tab's layout. The plot itself is drawn by `assets/explore/`."""

from typing import Any

from dash import ClientsideFunction, Dash, Input, State, dcc, html

from core.analysis.analysis import Analysis
from core.embeddings import METHODS
from dashboard.address import View
from dashboard.results.picture import Picture
from dashboard.services import Services
from dashboard.tabs.explore import controls, routes
from dashboard.tabs.explore.selection import panel
from dashboard.ui.widgets import button, figure_buttons, segmented

TOOLS = {
    "move": ("Move", "Drag to turn or pan, scroll to zoom"),
    "lasso": ("Lasso", "Draw around samples to select them"),
    "add": ("+", "Add to the selection (or hold Shift)"),
    "subtract": ("−", "Remove from the selection (or hold Alt)"),
}
EDITS = {"invertSelection": "Invert", "clearSelection": "Clear", "undoSelection": "Undo"}


def layout(analysis: Analysis, view: View) -> list[Any]:
    picture = Picture.of(view, analysis)
    heading = html.Div([html.H2(id="plot-title"), html.Span(id="plot-subtitle")], id="plot-heading")
    stage = [
        html.Div(id="plot-3d"),
        html.Div(id="plot-2d"),
        html.Canvas(id="plot-overlay"),
        heading,
        html.Div(id="legend"),
        html.Div(id="plot-message", role="status"),
        figure_buttons("eigenplot", "saveEigenplot"),
    ]
    notes = html.Ul(id="plot-notes", className="notes")
    centre = [_toolbar(picture), html.Div(stage, id="stage"), notes, _thumbnails()]
    side = html.Aside(panel.layout(analysis, view), id="side-panel")
    # Set once the plot is painted, so that slower work does not delay it.
    painted = dcc.Store("painted"), dcc.Store("worker-free"), dcc.Store("painted-method")
    return [controls.layout(analysis, picture), html.Section(centre, id="centre"), side, *painted]


def register(app: Dash, services: Services) -> None:
    controls.register(app, services)
    panel.register(app, services)
    routes.register(app.server, services)
    app.clientside_callback(
        ClientsideFunction("explore", "update"),
        Input("explore-scope", "data"),
        Input("tab", "data"),
        Input("kappa-limits", "data"),
        *(Input(id, "value") for id in controls.SETTINGS),
        State("view", "data"),
        State("page", "data"),
    )


def _toolbar(picture: Picture) -> html.Div:
    tools = [
        button(
            text,
            f"tool-{name}",
            title=tip,
            aria_label=tip if len(text) == 1 else None,
            data_action="chooseTool",
            data_tool=name,
        )
        for name, (text, tip) in TOOLS.items()
    ]
    edits = [button(text, kind="quiet", data_action=action) for action, text in EDITS.items()]
    parts = [
        segmented("dims", {3: "3D", 2: "2D"}, picture.dims),
        html.Div(tools, className="button-group"),
        *edits,
        html.Span(id="selection-count", role="status"),
        button("Reset view", kind="quiet", data_action="resetView"),
    ]
    return html.Div(parts, id="toolbar")


def _thumbnails() -> html.Div:
    thumbnails = [
        button(
            [html.Canvas(), html.B(method.short_title), html.Span(className="score")],
            kind="thumbnail",
            data_action="chooseMethod",
            data_method=name,
            data_kappa=str(method.uses_kappa),
        )
        for name, method in METHODS.items()
        if method.standard
    ]
    return html.Div([html.Div(thumbnails, id="thumbnails"), html.P(id="score-meaning")], id="strip")
