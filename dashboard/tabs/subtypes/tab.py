"""The Subtypes tab's layout, and the search that fills it."""

from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html

from core.analysis.analysis import Analysis
from core.analysis.subtypes import partition_of, subtypes_job
from core.subtypes import Subtypes
from dashboard.address import View
from dashboard.services import Services
from dashboard.tabs.subtypes import (
    answer,
    editing,
    figures,
    pathway_lines,
    plot,
    samples,
    tree,
    within,
)
from dashboard.ui import state
from dashboard.ui.following import follow, job_status
from dashboard.ui.widgets import card

_PARTS = ("answer", "keep", "causes", "cut", "tree")


def layout(analysis: Analysis, view: View) -> list[Any]:
    part = {name: html.Div(id=f"subtypes-{name}") for name in _PARTS}
    said = html.Div([part["answer"], job_status("subtypes")])
    top = html.Section([html.Div([said, part["keep"]]), part["causes"]], className="card wide")
    divided = card("How the samples divide", part["tree"], tools=[within.layout(), part["cut"]])
    below = [*figures.layout(analysis, view), samples.layout()]
    results = html.Div(below, id="subtypes-results", hidden=True)
    # "view" follows the scope and says whether the search has ended; "ready" is the scope once it
    # has ended with subtypes. Unlike "stage", they do not change at every step of the search.
    stores = [dcc.Store(f"subtypes-{name}") for name in ("stage", "view", "ready")]
    cards = [top, divided, plot.layout(analysis, view), results]
    return [html.Div(cards, id="subtypes-cards"), *stores]


def register(app: Dash, services: Services) -> None:
    def show(found: Subtypes | None, scope: dict[str, Any], done: bool = True) -> list[Any]:
        analysis = services.analysis(scope)
        partition = partition_of(analysis, found) if found else None
        final = partition if done else None
        return [
            answer.statement(partition, done),
            answer.keeping(analysis, final),
            answer.causes(analysis, final),
            tree.cut_buttons(final),
            tree.rows(analysis, partition, done),
            {"scope": scope, "done": bool(final), "any": bool(final and final.subtypes)},
        ]

    follow(
        app,
        services,
        "subtypes",
        inputs=[state.shared("subtypes")],
        outputs=[
            *(Output(f"subtypes-{name}", "children") for name in _PARTS),
            Output("subtypes-stage", "data"),
        ],
        start=lambda scope: subtypes_job(services.analysis(scope)),
        show=show,
        show_early=lambda found, scope: show(found, scope, done=False),
    )
    app.clientside_callback(
        ClientsideFunction("subtypes", "followStage"),
        Output("subtypes-view", "data"),
        Output("subtypes-ready", "data"),
        Output("subtypes-results", "hidden"),
        Input("subtypes-stage", "data"),
        State("subtypes-view", "data"),
        prevent_initial_call=True,
    )
    for part in (editing, within, plot, figures, samples, pathway_lines):
        part.register(app, services)
