"""The samples coloured by subtype, where the lasso picks those to move."""

from typing import Any

import numpy as np
from dash import Dash, Input, Output, html

from core.analysis.analysis import Analysis
from core.analysis.partition import UNASSIGNED, Partition
from core.analysis.subtypes import label_free
from core.common.errors import InputError
from core.common.wording import counted
from dashboard.address import View
from dashboard.figures import theme
from dashboard.figures.subtype_map import subtype_map
from dashboard.services import Services
from dashboard.tabs.subtypes.editing import action_button
from dashboard.ui import sample_map
from dashboard.ui.sample_map import map_picture, swatch

MOST_ON_TWO_AXES = 4
HINT = "Draw around samples, or click one, to move them to another subtype."


def layout(analysis: Analysis, view: View) -> Any:
    moving = html.Div(id="subtypes-moving", role="status")
    height = "clamp(300px, 100vh - 400px, 620px)"
    return sample_map.layout(
        "subtypes", analysis, view, "Move samples", moving, lead=HINT, height=height
    )


def register(app: Dash, services: Services) -> None:
    sample_map.register(app, "subtypes")

    @app.callback(
        Output("subtypes-plot", "figure"),
        Output("subtypes-moving", "children"),
        Input("subtypes-view", "data"),
        Input("subtypes-picture", "value"),
        Input("subtypes-picked", "data"),
        prevent_initial_call=True,
    )
    def draw(view: dict[str, Any] | None, method: str, picked: Any) -> tuple[Any, Any]:
        if view is None:
            return theme.blank(), None
        analysis = label_free(services.analysis(view["scope"]))
        try:
            picture = map_picture(analysis, method)
        except InputError as error:
            return theme.blank(str(error)), None
        partition = analysis.subtypes() if view["done"] else None
        members = analysis.members(picked)
        figure = subtype_map(picture, analysis.names, analysis.samples, partition, members)
        if partition is None:
            return figure, None
        caveat = _caveat(partition, method)
        return figure, _moving(partition, members, picked) if members.any() else caveat


def _caveat(partition: Partition, method: str) -> html.P | None:
    """Why the picture may seem to contradict the tree."""
    lines = []
    if partition.choices.set_aside:
        lines.append("This picture still shows what is set aside, so a subtype may lie in pieces.")
    if method == "pca" and len(partition.subtypes) > MOST_ON_TWO_AXES:
        lines.append(
            "Two axes cannot part so many subtypes. Samples that you select in any picture of "
            "Explore can be moved here too."
        )
    return html.P(" ".join(lines), className="muted") if lines else None


def _moving(partition: Partition, members: np.ndarray, picked: Any) -> Any:
    def to(colour: str | None, text: str, **details: Any) -> html.Button:
        words = [swatch(colour) if colour else None, text]
        return action_button(words, "move", {"picked": "subtypes-picked.data"}, **details)

    targets = [
        to(theme.palette_style(subtype.colour).colour, subtype.name, into=subtype.name)
        for subtype in partition.subtypes
        if (members & ~subtype.members).any()
    ]
    if partition.labels[members].notna().any():
        targets.append(to(theme.UNLABELLED_COLOUR, UNASSIGNED))
    where = "selected in Explore" if picked.get("explore") else "selected"
    said = html.B(f"{counted(int(members.sum()), 'sample')} {where}. Move to:")
    new = to(None, "A new subtype", new=True)
    return html.Div([said, *targets, new, sample_map.cancel_button("subtypes")])
