"""The app factory."""

import logging
from typing import Any

import dash_ag_grid  # noqa: F401  (Dash lists the scripts of the libraries that are imported.)
import flask
from dash import Dash, ctx

from core.common.errors import InputError
from dashboard.services import Services
from dashboard.storage.isolation import prepare_reader
from dashboard.ui.state import toast
from dashboard.web import layout
from dashboard.web.files import PRELOADS, SCRIPTS, content_type

# The end of the page; `front.py` sends what comes before it.
_INDEX = f"""{{%app_entry%}}
<footer>{{%css%}}{{%config%}}{{%scripts%}}{{%renderer%}}</footer>
{PRELOADS}<script type="module" src=".{SCRIPTS}main.js"></script>
</body>
</html>"""

log = logging.getLogger(__name__)


def create_app(services: Services, path: str = "/") -> Dash:
    """`path` is where a proxy shows the page. `access.Gate` and `front.Front` go before the app."""
    app = Dash(
        __name__,
        update_title=None,
        routes_pathname_prefix="/",
        requests_pathname_prefix=path,
        index_string=_INDEX,
        include_assets_files=False,
        suppress_callback_exceptions=True,
        shared_storage=None,
        on_error=_report_failure,
    )
    # `assets/main.js` starts the renderer, once the callbacks that it names are there.
    app.renderer = ""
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

    @server.after_request
    def name_content_type(response: flask.Response) -> flask.Response:
        known = request.path.startswith("/_dash-component-suites/") and content_type(request.path)
        if known and response.status_code < 400:
            response.mimetype = known
        return response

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
