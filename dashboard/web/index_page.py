"""The empty page and its scripts, served while the numerical libraries are still loading.

The browser needs about as long to start Plotly as the server needs for its imports.
"""

import hashlib
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import PurePosixPath
from typing import Any

import dash_ag_grid  # noqa: F401  (Dash lists the scripts of the libraries that are imported.)
import flask
import plotly
from dash import Dash, html

from dashboard.resources import ASSETS, PLOTLY_JS

_PLOTLY = f"/plotly-{plotly.__version__}.js"
_MODULES = sorted(ASSETS.rglob("*.js"))
# One request for all, with the general sheets first.
_SHEETS = sorted(ASSETS.rglob("*.css"), key=lambda file: (file.parent, file.name))
_STYLES = b"\n".join(file.read_bytes() for file in _SHEETS)
# Modules import each other by relative paths, so the version goes in their folder's name. A browser
# can then keep them for good, and never mixes those of two releases.
_VERSION = hashlib.sha256(_STYLES + b"".join(file.read_bytes() for file in _MODULES)).hexdigest()[
    :12
]
_SCRIPTS = f"/assets-{_VERSION}/"
_YEAR = 365 * 24 * 3600
_PRELOADS = "".join(
    f'<link rel="modulepreload" href=".{_SCRIPTS}{file.relative_to(ASSETS).as_posix()}">'
    for file in _MODULES
)
_FRAME_PATHS = ("/assets/", _SCRIPTS, "/_dash-component-suites/", _PLOTLY)
# Flask and Dash ask the system, and some PCs call a script plain text, which browsers then refuse.
_CONTENT_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
# Plotly loads first: Dash would fetch it late, and its polyfills slow Plotly's start.
_INDEX = f"""<!DOCTYPE html>
<html lang="en">
<head>
{{%metas%}}<title>{{%title%}}</title>
<meta name="referrer" content="same-origin">
<link rel="icon" href="assets/icon.svg">
{{%css%}}<link rel="stylesheet" href=".{_SCRIPTS}page.css">
</head>
<body>
{{%app_entry%}}
<footer>{{%config%}}<script src=".{_PLOTLY}"></script>{{%scripts%}}{{%renderer%}}</footer>
{_PRELOADS}<script type="module" src=".{_SCRIPTS}main.js"></script>
</body>
</html>"""


def create_frame(path: str = "/", on_error: Callable[[Exception], Any] | None = None) -> Dash:
    """`path` is where a proxy shows the page."""
    app = Dash(
        __name__,
        title="Eigenscope",
        update_title=None,
        routes_pathname_prefix="/",
        requests_pathname_prefix=path,
        index_string=_INDEX,
        assets_folder=str(ASSETS),
        assets_ignore=r"\.(js|css)$",
        suppress_callback_exceptions=True,
        shared_storage=None,
        on_error=on_error,
    )
    # `assets/main.js` starts the renderer, once the callbacks that it names are there.
    app.renderer = ""
    app.layout = html.Div()

    @app.server.get(_PLOTLY)
    def plotly_js() -> Any:
        return flask.send_file(PLOTLY_JS, max_age=_YEAR)

    @app.server.get(f"{_SCRIPTS}page.css")
    def styles() -> Any:
        return _STYLES, {"Cache-Control": f"public, max-age={_YEAR}"}

    @app.server.get(f"{_SCRIPTS}<path:name>")
    def module(name: str) -> Any:
        return flask.send_from_directory(ASSETS, name, max_age=_YEAR)

    @app.server.after_request
    def name_content_type(response: flask.Response) -> flask.Response:
        path = flask.request.path
        known = _CONTENT_TYPES.get(PurePosixPath(path).suffix)
        if known and path.startswith(_FRAME_PATHS) and response.status_code < 400:
            response.mimetype = known
        return response

    return app


def in_front_of(frame: Dash, loading: "Future[Dash]") -> Callable[..., Any]:
    """A WSGI app in which all but the frame's own files wait for the whole app."""

    def serve(environ: dict[str, Any], start_response: Any) -> Any:
        path = environ["PATH_INFO"]
        app = frame if path == "/" or path.startswith(_FRAME_PATHS) else loading.result()
        return app.server(environ, start_response)

    return serve
