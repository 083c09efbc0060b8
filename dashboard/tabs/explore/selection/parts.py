"""What the panel's sections share: their inputs, and buttons that carry a request to the server."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson
import pandas as pd
from dash import Dash, Input, State, html

from core.analysis.analysis import Analysis
from core.analysis.sample_groups import SampleGroup, class_group, selected_group
from dashboard.results.verdict import side_names
from dashboard.services import Services
from dashboard.ui.edits import Handler, serve_edit
from dashboard.ui.state import Props, shared
from dashboard.ui.widgets import button, term

SELECTION = shared("explore"), shared("explore", "selection")
# The study's lists wait for the plot: they must not delay the page, nor keep it from opening.
AFTER_PLOT = shared("explore"), Input("painted", "data")
COMPARISON = *SELECTION, Input("selection-against", "value")


@dataclass(frozen=True)
class Question:
    """The selection, and what it is compared with (None for the rest).

    `shown` are the samples that could have been selected: those of no hidden class.
    """

    analysis: Analysis
    side: SampleGroup
    other: SampleGroup | None
    shown: np.ndarray

    @classmethod
    def of(cls, services: Services, scope: Any, selection: Any, against: Any = None) -> "Question":
        analysis = services.analysis(scope)
        other = class_group(analysis, *orjson.loads(against)) if against else None
        # A group that was just deleted stays in the dropdown until its options are renewed.
        other = other if other and other.size else None
        hidden = analysis.members({"mask": (selection or {}).get("hidden", "")})
        return cls(analysis, selected_group(analysis, selection), other, ~hidden)

    @property
    def answerable(self) -> bool:
        return 0 < self.side.size < len(self.side.members)

    @property
    def names(self) -> tuple[str, str]:
        return side_names(self.analysis, self.side, self.other)

    def download(self, table: pd.DataFrame) -> pd.DataFrame:
        """`table` with both sides named, in its rows and in the name of its file."""
        table = table.assign(group=self.names[0], compared_with=self.names[1])
        table.attrs["subject"] = " vs ".join(self.names)
        return table


def rival_value(column: str, value: str) -> str:
    """A class as the dropdown `selection-against` holds it."""
    return orjson.dumps([column, value]).decode()


def states(*inputs: Input) -> list[State]:
    return [State(each.component_id, each.component_property) for each in inputs]


def section(title: str, *body: Any, id: str, tip: str | None = None, **attributes: Any) -> Any:
    heading = html.H3(term(title, tip) if tip else title)
    return html.Section([heading, *body], id=id, className="selection-section", **attributes)


def request_button(text: Any, action: str, *details: Any, kind: str = "quiet", **more: Any) -> Any:
    """Calls the handler named `action`. Inside a `.selection-form`, the text typed comes last."""
    request = orjson.dumps([action, *details]).decode()
    return button(
        text, kind=kind, data_action="selectionRequest", data_request=request, data_once="", **more
    )


def selection_props(mask: str, origin: list[str] | None = None) -> Props:
    """Select samples (see `Analysis.mask_text`). `origin` is the column and value they share."""
    return {"selection-choice": {"data": {"mask": mask, "origin": origin}}}


def serve_requests(app: Dash, services: Services, handlers: dict[str, Handler]) -> None:
    """A handler takes the services, the question and its button's details."""

    @serve_edit(app, services, "selection")
    def handle(scope: dict[str, Any], call: list[Any], selection: Any) -> Props | None:
        action, *details = call
        return handlers[action](services, Question.of(services, scope, selection), *details)
