"""The app factory."""

import logging
from typing import Any

import flask
import plotly
from dash import Dash

from core.errors import InputError
from dashboard import shell
from dashboard.page import toast
from dashboard.resources import ASSETS, PLOTLY_JS
from dashboard.services import Services

_INDEX = """<!DOCTYPE html>
<html lang="en">
<head>
{%metas%}<title>{%title%}</title>
<meta name="referrer" content="same-origin">
<link rel="icon" href="assets/icon.svg">
{%css%}
</head>
<body>
{%app_entry%}
<footer>{%config%}<script src="PLOTLY"></script>{%scripts%}{%renderer%}</footer>
</body>
</html>"""

log = logging.getLogger(__name__)


def create_app(services: Services, path: str = "/") -> Dash:
    """`path` is where a proxy shows the page. `access.Gate` must stand in front of the app."""
    app = Dash(
        __name__,
        title="Eigenscope",
        update_title=None,
        routes_pathname_prefix="/",
        requests_pathname_prefix=path,
        # Plotly loads first: Dash would fetch it late, and its polyfills slow Plotly's start.
        index_string=_INDEX.replace("PLOTLY", f"plotly-{plotly.__version__}.js"),
        assets_folder=str(ASSETS),
        suppress_callback_exceptions=True,
        shared_storage=None,
        on_error=_show_error,
    )
    _add_routes(app.server, services)
    shell.register(app, services)
    return app


def _show_error(error: Exception) -> None:
    if isinstance(error, InputError):
        toast(str(error), "error")
    else:
        log.error("A callback failed", exc_info=error)
        toast(f"Something went wrong ({error!r}). Your work is saved; try reloading.", "error")


def _add_routes(server: flask.Flask, services: Services) -> None:
    request = flask.request

    @server.errorhandler(InputError)
    def explain(error: InputError) -> Any:
        return {"error": str(error)}

    @server.get(f"/plotly-{plotly.__version__}.js")
    def plotly_js() -> Any:
        return flask.send_file(PLOTLY_JS, max_age=365 * 24 * 3600)

    @server.post("/uploads")
    def begin_upload() -> Any:
        return {"batch": services.uploads.begin(request.get_json())}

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
