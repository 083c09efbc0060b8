"""The bar that labels the picked samples."""

from typing import Any

import numpy as np
from dash import Dash, Input, Output, dcc, html

from core.analysis.analysis import Analysis
from core.common.errors import InputError
from core.common.wording import counted
from dashboard.figures.class_styles import class_styles
from dashboard.services import Services
from dashboard.ui.edits import edit_button, serve_edit
from dashboard.ui.labels import save_labels
from dashboard.ui.sample_map import cancel_button, swatch
from dashboard.ui.state import Props

_TYPED = "predict-class"


def layout() -> html.Div:
    return html.Div(id="predict-labelling", role="status")


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Output("predict-labelling", "children"),
        Input("predict-picked", "data"),
        Input("predict-ready", "data"),
        prevent_initial_call=True,
    )
    def offer(picked: Any, scope: dict[str, Any] | None) -> Any:
        if not (picked and scope):
            return None
        members = (analysis := services.analysis(scope)).members(picked)
        return _bar(analysis, members, picked) if members.any() else None

    @serve_edit(app, services, "predict-labels")
    def edit(scope: dict[str, Any], picked: Any, label: str | None) -> Props:
        analysis = services.analysis(scope)
        if label is not None and not (label := _known_spelling(analysis, label)):
            raise InputError("Type the name of the class first.")
        rows = analysis.samples[analysis.members(picked)].tolist()
        return save_labels(services, scope, rows, label) | {"predict-picked": {"data": None}}


def _known_spelling(analysis: Analysis, typed: str) -> str:
    """So that “ews” does not start a class beside “EWS”."""
    names, typed = analysis.classes.names, typed.strip()
    alike = (name for name in names if name.casefold() == typed.casefold())
    return typed if typed in names else next(alike, typed)


def _bar(analysis: Analysis, members: np.ndarray, picked: Any) -> html.Div:
    classes = analysis.classes
    styles = class_styles(analysis, analysis.label) if analysis.label else {}

    def to(text: Any, label: str | None) -> html.Button:
        return edit_button(text, "predict-labels", {"label": label, "picked": picked})

    targets = [
        to([swatch(styles[name].colour), name], name)
        for code, name in enumerate(classes.names)
        if (classes.codes[members] != code).any()
    ]
    named: dict[str, Any] = {"aria-label": "Name of a new class"}
    typed = html.Label(dcc.Input(id=_TYPED, placeholder="A new class", autoComplete="off"), **named)
    new = edit_button(
        "Label",
        "predict-labels",
        {"picked": picked},
        {"label": f"{_TYPED}.value"},
        id="predict-label",
    )
    unlabel = to("Remove the label", None) if classes.labelled[members].any() else None
    count = int(members.sum())
    who = analysis.names[members][0] if count == 1 else counted(count, "sample")
    said = html.B(f"Label {who}{' from Explore' * bool(picked.get('explore'))} as")
    return html.Div([said, *targets, typed, new, unlabel, cancel_button("predict")])
