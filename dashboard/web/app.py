"""The app factory."""

import logging
from typing import Any

import flask
from dash import Dash, ctx

from core.common.errors import InputError
from dashboard.services import Services
from dashboard.storage.isolation import prepare_reader
from dashboard.ui.state import toast
from dashboard.web import layout
from dashboard.web.index_page import create_frame

log = logging.getLogger(__name__)


def create_app(services: Services, path: str = "/") -> Dash:
    """`path` is where a proxy shows the page. `access.Gate` must stand in front of the app."""
    app = create_frame(path, _report_failure)
    _add_routes(app.server, services)
    layout.register(app, services)
    return app


def _report_failure(error: Exception) -> Any:
    if isinstance(error, InputError):
        toast(str(error), "error")
    else:
        log.error("A callback failed", exc_info=error)
        toast(f"Something went wrong ({error!r}). Your work is saved; try reloading.", "error")
    return _failed(ctx.outputs_list) or None


def _failed(outputs: Any) -> Any:
    """Marks each output, for `assets/common/dash.js` to empty."""
    return [*map(_failed, outputs)] if isinstance(outputs, list) else {"callbackFailed": True}


def _add_routes(server: flask.Flask, services: Services) -> None:
    request = flask.request

    @server.errorhandler(InputError)
    def explain(error: InputError) -> Any:
        return {"error": str(error)}

    @server.post("/uploads")
    def begin_upload() -> Any:
        prepare_reader()
        return {"batch": services.uploads.begin(request.get_json(), request.args.get("study"))}

    @server.put("/uploads/<batch>")
    def receive_upload(batch: str) -> Any:
        size = request.content_length or 0
        services.uploads.receive(batch, request.args["name"], size, request.stream)
        return {}

    @server.post("/view")
    def save_view() -> Any:
        view = request.get_json()
        services.store.save_view(view.pop("study"), view)
        return {}

    @server.post("/leave")
    def leave() -> Any:
        services.jobs.leave(request.get_json()["page"])
        return {}

    @server.post("/revision")
    def revision() -> Any:
        return {"revision": services.store.entry(request.get_json()["study"]).revision}
