"""The page's own scripts and styles. They need neither Dash nor the numerical libraries."""

import hashlib
from pathlib import Path, PurePosixPath
from typing import Any

from werkzeug import Response
from werkzeug.exceptions import HTTPException
from werkzeug.utils import send_from_directory

from dashboard.resources import ASSETS, PLOTLY_JS

_MODULES = sorted(ASSETS.rglob("*.js"))
# One request for all, with the general sheets first.
_SHEETS = sorted(ASSETS.rglob("*.css"), key=lambda file: (file.parent, file.name))
_STYLES = b"\n".join(file.read_bytes() for file in _SHEETS)
# Modules import each other by relative paths, so the version goes in their folder's name. A browser
# can then keep them for good, and never mixes those of two releases.
_VERSION = hashlib.sha256(_STYLES + b"".join(map(Path.read_bytes, _MODULES))).hexdigest()[:12]
SCRIPTS = f"/assets-{_VERSION}/"
PLOTLY = "/plotly-{0.st_size}-{0.st_mtime:.0f}.js".format(PLOTLY_JS.stat())
PRELOADS = "".join(
    f'<link rel="modulepreload" href=".{SCRIPTS}{file.relative_to(ASSETS).as_posix()}">'
    for file in _MODULES
)
# Werkzeug and Dash ask the system, and some PCs call a script plain text, which browsers refuse.
_CONTENT_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_YEAR = 365 * 24 * 3600


def own_file(environ: dict[str, Any]) -> Response | HTTPException | None:
    """The answer to this request, or None if it is for something else."""
    path = environ["PATH_INFO"]
    if path == f"{SCRIPTS}page.css":
        lasting = {"Cache-Control": f"public, max-age={_YEAR}"}
        return Response(_STYLES, headers=lasting, mimetype="text/css")
    if path == PLOTLY:
        folder, name = PLOTLY_JS.parent, PLOTLY_JS.name
    elif path.startswith((SCRIPTS, "/assets/")):
        folder, name = ASSETS, path.split("/", 2)[2]
    else:
        return None
    age = None if path.startswith("/assets/") else _YEAR
    try:
        return send_from_directory(folder, name, environ, mimetype=content_type(name), max_age=age)
    except HTTPException as refusal:
        return refusal


def content_type(name: str) -> str | None:
    return _CONTENT_TYPES.get(PurePosixPath(name).suffix)
