"""The side panel as a whole. `assets/selection/panel.js` shows the parts that fit the selection."""

from typing import Any

from dash import ClientsideFunction, Dash, Input, dcc, html

from core.analysis.analysis import Analysis
from dashboard.address import View
from dashboard.services import Services
from dashboard.tabs.explore.selection import (
    drawer,
    group_actions,
    groups,
    pathway_line,
    picking,
    scores,
    top_markers,
    verdict,
)
from dashboard.tabs.explore.selection.parts import serve_requests


def layout(analysis: Analysis, view: View) -> list[Any]:
    evidence = [verdict.evidence_layout(), top_markers.layout(analysis, view)]
    body = [
        html.Div([*verdict.layout(), scores.offer()], id="selection-answer"),
        scores.layout(),
        picking.invitation(),
        html.Div(evidence, className="selection-needed"),
        groups.layout(),
        scores.listing(),
        picking.pasting(),
        drawer.study_openers(),
    ]
    always = [pathway_line.layout(), top_markers.glimpse(), drawer.openers(), groups.footer()]
    actions = html.Div(always, id="selection-actions")
    return [
        html.Div(body, id="selection-body"),
        actions,
        *drawer.layout(),
        dcc.Store("selection-choice"),
    ]


def register(app: Dash, services: Services) -> None:
    for part in (verdict, pathway_line, top_markers, groups, scores, picking, drawer):
        part.register(app, services)
    handlers = verdict.HANDLERS | top_markers.HANDLERS | group_actions.HANDLERS | picking.HANDLERS
    serve_requests(app, services, handlers | scores.HANDLERS)
    app.clientside_callback(
        ClientsideFunction("selection", "follow"),
        Input("selection-choice", "data"),
        prevent_initial_call=True,
    )
    app.clientside_callback(
        ClientsideFunction("selection", "arrange"),
        Input("selection", "data"),
        Input("selection-page", "data"),
    )
