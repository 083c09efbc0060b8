"""What the classifier is applied to: a study of the workspace, or a file dropped on the tab."""

from contextlib import suppress
from functools import partial
from typing import Any

import orjson
from dash import Dash, Input, Output, State, ctx, dcc, html, set_props

from core.analysis.analysis import Analysis
from core.common.errors import InputError
from core.reading import AmbiguousInput
from dashboard.results.replication import CHOSEN, Trial, trial
from dashboard.services import Services
from dashboard.storage.dropped import read_dropped
from dashboard.tabs.predict import kept_classifiers
from dashboard.ui import state
from dashboard.ui.edits import serve_edit
from dashboard.ui.questions import Request, question, take_answers
from dashboard.ui.widgets import dropdown, field, message, options, upload_zone

# Its value is a study's id, or `_FILE` and the token of a dropped file.
TARGET, FILES = "other-target", "other-files"
_FILE, _ANYWHERE = "file:", "other-anywhere"
_READING = [(Output("other-reading", "hidden"), False, True)]


def layout(analysis: Analysis) -> list[Any]:
    menu = dropdown(TARGET, {analysis.record.id: "This study"}, analysis.record.id)
    invitation = "Or drop a file of one or more samples here. It does not become a study."
    return [
        html.H2("Apply it"),
        field("To a study", menu, "Choosing another study opens it, with this classifier."),
        upload_zone(FILES, invitation),
    ]


def drop_area(id: str, *parts: Any) -> html.Div:
    """Takes files that are dropped anywhere on `parts`, which would otherwise become a study."""
    status = html.Div(className="upload-status", role="status")
    target: dict[str, Any] = {"data-upload": _ANYWHERE}
    return html.Div([status, *parts, dcc.Store(_ANYWHERE)], id=id, **target)


def outcome() -> list[Any]:
    """Where the reading of a dropped file shows its progress, its question or its refusal."""
    busy = html.Div([html.Progress(), "Reading the file…"], className="job-progress")
    return [
        html.Div(busy, id="other-reading", hidden=True),
        html.Div(id="other-outcome", role="alert"),
    ]


def is_file(target: str) -> bool:
    return target.startswith(_FILE)


def analysis_of(services: Services, scope: dict[str, Any], target: str) -> Analysis:
    if is_file(target):
        return services.dropped.get(target.removeprefix(_FILE))
    return services.analysis(scope)


def trial_of(services: Services, scope: dict[str, Any], id: str, target: str) -> Trial:
    kept = services.store.classifiers.named(id)
    return trial(analysis_of(services, scope, target), kept, is_file(target))


def register(app: Dash, services: Services) -> None:
    attempt = partial(_attempt, services)
    take_answers(app, "other", attempt, _READING)

    @app.callback(Output(TARGET, "options"), state.shared("predict"), State(TARGET, "options"))
    def list_studies(scope: dict[str, Any], shown: list[dict[str, str]]) -> list[Any]:
        return [*_studies(services, scope), *(each for each in shown if is_file(each["value"]))]

    @app.callback(
        Input(TARGET, "value"),
        State(CHOSEN, "value"),
        state.scope_state(),
        prevent_initial_call=True,
    )
    def go_to(target: str | None, classifier: str | None, scope: dict[str, Any]) -> None:
        if target and not is_file(target) and target != scope["study"]:
            entry, chosen = services.entry(target), {"predict-part": "other", CHOSEN: classifier}
            services.store.save_view(entry.id, orjson.loads(entry.view) | chosen)
            state.open_study(entry.id, "predict")

    @app.callback(
        Input(FILES, "data"),
        Input(_ANYWHERE, "data"),
        State(TARGET, "options"),
        state.scope_state(),
        running=_READING,
        prevent_initial_call=True,
    )
    def read(
        _zone: str, _anywhere: str, shown: list[dict[str, str]], scope: dict[str, Any]
    ) -> None:
        earlier = [each["value"].removeprefix(_FILE) for each in shown if is_file(each["value"])]
        attempt(scope, {"batch": ctx.triggered[0]["value"], "options": {}, "earlier": earlier})

    @serve_edit(app, services, "forget-file")
    def forget(scope: dict[str, Any], target: str) -> state.Props:
        services.dropped.forget(target.removeprefix(_FILE))
        return {TARGET: {"options": _studies(services, scope), "value": scope["study"]}}


def _attempt(services: Services, scope: dict[str, Any], request: Request) -> None:
    """The files are erased once they are read or refused. They wait only for an answer."""
    shown, waiting = None, False
    try:
        _take(services, scope, request)
    except AmbiguousInput as asked:
        shown, waiting = question("other", asked, request), True
    except InputError as error:
        shown = message([html.Strong("The file was not used. "), str(error)], "error")
    finally:
        if not waiting:
            with suppress(InputError):
                services.uploads.discard(request["batch"])
    set_props("other-outcome", {"children": shown})


def _take(services: Services, scope: dict[str, Any], request: Request) -> None:
    files = services.uploads.files(request["batch"])
    if all(path.suffix.lower() == ".json" for path in files):
        kept_classifiers.add_files(services, scope, files)
        return
    folder = services.uploads.folder(request["batch"])
    analysis = read_dropped(services.store, folder, **request["options"])
    for token in request["earlier"]:
        services.dropped.forget(token)
    target = _FILE + services.dropped.hold(analysis)
    choices = [*_studies(services, scope), *options({target: f"File: {analysis.record.name}"})]
    set_props(TARGET, {"options": choices, "value": target})


def _studies(services: Services, scope: dict[str, Any]) -> list[Any]:
    own = services.store.entry(scope["study"])
    others = {id: name for id, name in services.study_names().items() if id != own.id}
    return options({own.id: f"This study: {own.name}"} | others)
