import mimetypes
import re

import pytest

from dashboard.web.index_page import create_frame

RIGHT = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}


@pytest.fixture
def wrong_registry(monkeypatch):
    """As on a PC where an editor has claimed these endings."""
    mimetypes.init()
    for ending in RIGHT:
        monkeypatch.setitem(mimetypes.types_map, f".{ending}", "text/plain")
    assert mimetypes.guess_type("a.js")[0] == "text/plain"


def test_scripts_and_styles_have_their_types_whatever_the_system_says(wrong_registry):
    client = create_frame().server.test_client()
    linked = re.findall(r'(?:src|href)="\.?/?([^"]+\.(js|css|svg))\b', client.get("/").text)
    linked.append(("_dash-component-suites/dash/dcc/async-graph.js", "js"))
    assert {path[:6] for path, _ in linked} == {"assets", "_dash-", "plotly"}
    assert {ending for _, ending in linked} == set(RIGHT)
    for path, ending in linked:
        with client.get(f"/{path}") as answer:
            assert (answer.status_code, answer.mimetype) == (200, RIGHT[ending]), path
    assert client.get("/assets/missing.js").mimetype == "text/html"
