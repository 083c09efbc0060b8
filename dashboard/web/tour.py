"""The short tour over the two halves of the leukaemia example (see `assets/shell/tour.js`).

Its steps only lead to screens. Every result on them is computed as for any other study.
"""

from typing import Any, NamedTuple

import orjson
from dash import Dash, html

from core.examples import DISCOVERY, FEW_LABELS, HELD_OUT
from dashboard.results.replication import CHOSEN
from dashboard.services import Services
from dashboard.ui.edits import reply, serve_edit
from dashboard.ui.state import Props
from dashboard.ui.widgets import button

_DISCOVERY, _HELD_OUT = f"example-{DISCOVERY}", f"example-{HELD_OUT}"


class Step(NamedTuple):
    """`view` has the settings that the step leads to."""

    title: str
    caption: str
    view: dict[str, Any]


_WHOLE = {"subset": None, "panel": None}
_STEPS = (
    Step(
        "Find subtypes",
        "This is half of a leukaemia study. Its subtypes are found from expression alone, named "
        "for their best marker and given their pathways.",
        {"study": _DISCOVERY, "tab": "subtypes", "label": "lineage", **_WHOLE},
    ),
    Step(
        "Predict from six labels",
        "Three B-cell and three T-cell samples are labelled, and the rest are predicted. The "
        "prediction never sees the true answers in “lineage”.",
        {"study": _DISCOVERY, "tab": "predict", "predict-part": "this", "label": FEW_LABELS}
        | _WHOLE,
    ),
    Step(
        "Confirm in held-out samples",
        "This other half took no part in finding the subtypes. Both halves come from one cohort, "
        "so a second cohort would be a harder test.",
        {"study": _HELD_OUT, "tab": "predict", "predict-part": "other", **_WHOLE},
    ),
    Step(
        "Use your own data",
        "Drop your expression matrix anywhere on the page, with its sample sheet if you have one.",
        {"tab": "data"},
    ),
)


def layout(study: str) -> list[html.Nav]:
    if study not in (_DISCOVERY, _HELD_OUT):
        return []
    steps = [html.Li(_button(number, step)) for number, step in enumerate(_STEPS, 1)]
    close = button("Close the tour", "tour-close", "quiet", data_action="closeTour")
    caption = html.P(id="tour-caption", role="status")
    named: dict[str, Any] = {"aria-label": "A short tour"}
    return [html.Nav([html.Ol(steps), caption, close], id="tour", **named)]


def opener(study: str) -> list[html.Button]:
    """For the header, where it shows while the tour is closed."""
    again = button("Tour", "tour-open", "quiet", data_action="openTour")
    return [again] if study in (_DISCOVERY, _HELD_OUT) else []


def register(app: Dash, services: Services) -> None:
    @serve_edit(app, services, "tour")
    def prepare(scope: dict[str, Any], study: str) -> Props:
        """Answers with the view that `study` was left with, and what the tour adds to it."""
        added = {CHOSEN: _frozen_subtypes(services)} if study == _HELD_OUT else {}
        return reply(view=orjson.loads(services.entry(study).view) | added)


def _button(number: int, step: Step) -> html.Button:
    return button(
        [html.B(number), step.title],
        data_action="takeStep",
        data_view=orjson.dumps(step.view).decode(),
        data_caption=step.caption,
        data_once="",
    )


def _frozen_subtypes(services: Services) -> str:
    """The id of a classifier of the discovery half's subtypes, as the user has left them."""
    source = services.entry(_DISCOVERY)
    analysis = services.analysis({"study": source.id, "label": None, "revision": source.revision})
    subtypes = analysis.subtypes()
    kept, _ = services.store.classifiers.add(
        f"Subtypes from {source.name}",
        analysis.freeze(subtypes),
        source.id,
        subtypes.derivation.colours,
    )
    return kept.id
