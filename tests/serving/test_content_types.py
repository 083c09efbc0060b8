import mimetypes
import re
from contextlib import closing

import pytest
from werkzeug.test import Client

from dashboard.services import Services
from dashboard.web.app import create_app
from dashboard.web.front import Front

RIGHT = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}


@pytest.fixture
def wrong_registry(monkeypatch):
    """As on a PC where an editor has claimed these endings."""
    mimetypes.init()
    for ending in RIGHT:
        monkeypatch.setitem(mimetypes.types_map, f".{ending}", "text/plain")
    assert mimetypes.guess_type("a.js")[0] == "text/plain"


@pytest.fixture
def client(tmp_path):
    with closing(Services(tmp_path)) as services:
        (front := Front()).app.set_result(create_app(services))
        yield Client(front)


def test_scripts_and_styles_have_their_types_whatever_the_system_says(wrong_registry, client):
    linked = re.findall(r'(?:src|href)="\.?/?([^"]+\.(js|css|svg))\b', client.get("/").text)
    linked.append(("_dash-component-suites/dash/dcc/async-graph.js", "js"))
    assert {path[:6] for path, _ in linked} == {"assets", "_dash-", "plotly"}
    assert {ending for _, ending in linked} == set(RIGHT)
    for path, ending in linked:
        with client.get(f"/{path}") as answer:
            assert (answer.status_code, answer.mimetype) == (200, RIGHT[ending]), path
    assert client.get("/assets/missing.js").mimetype == "text/html"
    assert client.get("/assets/../app.py").status_code == 404
