"""Reading uploaded files, and the question or the reason when that does not succeed."""

from contextlib import suppress
from functools import partial
from typing import Any

from dash import Dash, Input, Output, html, set_props

from core.analysis.analysis import Analysis
from core.common.errors import InputError
from core.reading import AmbiguousInput
from dashboard.address import View
from dashboard.services import Services
from dashboard.storage.isolation import prepare_reader
from dashboard.storage.opening import add_study, read_kept
from dashboard.storage.rereading import read_again
from dashboard.tabs.data.adding import add_annotation
from dashboard.ui import state
from dashboard.ui.edits import announce
from dashboard.ui.questions import question, take_answers
from dashboard.ui.widgets import message, upload_zone

FORMATS = (
    "CSV or TSV, Excel, GEO, GCT, read counts, proteomics tables, 10x, .h5ad, Parquet and more, "
    "zipped or not. Add the sample sheet and gene table in the same drop."
)
# Where the outcome of each kind of request is shown.
PLACES = ("open", "reread", "annotate")

# `action` is one of PLACES; `batch` holds the files, unless they are the study's own.
Request = dict[str, Any]


def layout(analysis: Analysis, view: View) -> Any:
    prepare_reader()
    invitation = [html.Strong("Drop your expression matrix here, as it is."), html.Span(FORMATS)]
    return [upload_zone("data-upload", invitation, folders=True), outcome("open")]


def outcome(place: str) -> html.Div:
    busy = html.Div([html.Progress(), "Reading…"], className="job-progress data-busy")
    shown = html.Div(id=f"data-{place}-outcome", role="alert")
    return html.Div([busy, shown], id=f"data-{place}-status", className="data-status")


def working(place: str) -> list[tuple[Any, str, str]]:
    """For a callback's `running`: shows the progress bar of `outcome(place)`."""
    return [(Output(f"data-{place}-status", "className"), "data-status busy", "data-status")]


def register(app: Dash, services: Services) -> None:
    for place, zone in {"open": "data-upload", "annotate": "data-annotate"}.items():
        _read_arrivals(app, services, place, zone)
    for place in PLACES:
        take_answers(app, f"data-{place}", partial(attempt, services), working(place))


def attempt(services: Services, scope: dict[str, Any], request: Request) -> bool:
    """Carry out a request. If it fails, say why in its place and leave the open study alone."""
    shown = None
    try:
        _carry_out(services, scope, request)
    except AmbiguousInput as asked:
        shown = question(f"data-{request['action']}", asked, request)
    except InputError as error:
        shown = message([html.Strong("Nothing was changed. "), str(error)], "error")
        if "batch" in request:
            with suppress(InputError):
                services.uploads.discard(request["batch"])
    set_props(f"data-{request['action']}-outcome", {"children": shown})
    return shown is None


def _carry_out(services: Services, scope: dict[str, Any], request: Request) -> None:
    options = request["options"]
    if request["action"] == "reread":
        state.open_study(read_again(services.store, scope["study"], options), "data")
        return
    folder = services.uploads.folder(request["batch"])
    if request["action"] == "open":
        state.open_study(add_study(services.store, *read_kept(folder, **options), folder), "data")
    else:
        announce(services, scope, add_annotation(services, scope, folder, **options))
    services.uploads.discard(request["batch"])


def _read_arrivals(app: Dash, services: Services, place: str, zone: str) -> None:
    @app.callback(
        Input(zone, "data"), state.scope_state(), running=working(place), prevent_initial_call=True
    )
    def read(batch: str | None, scope: dict[str, Any]) -> None:
        if batch:
            attempt(services, scope, {"action": place, "batch": batch, "options": {}})
