"""A page that is asked for while the server is still loading."""

import gc
import html
import json
import re
import time
from contextlib import ExitStack

import numpy as np
import pytest
from werkzeug.test import Client

import core
from core.analysis.record import Record
from core.analysis.subtypes import subtypes_job
from dashboard.storage.matrices import is_mapped
from dashboard.storage.store import Store
from dashboard.web import app
from dashboard.web.front import Front

MARKUP = '"><script>alert(1)</script>'


@pytest.fixture
def start(tmp_path, monkeypatch):
    """`start(view)` gives the first picture of a stored study, if any, and the services."""
    made, create_app = [], app.create_app
    monkeypatch.setattr(app, "create_app", lambda *given: made.extend(given) or create_app(*given))

    def start(view, damage=lambda: None):
        study = core.load_example("khan")[:30, :200].copy()
        study.obs["kind"] = [MARKUP, "plain"] * 15
        Store(tmp_path).add(Record.of(study, "Tumours"), {"label": "kind"} | view)
        damage()
        front = Front()
        parts = Client(front).get("/").iter_encoded()
        assert b"plotly" in next(parts) and not front.app.done()
        front.load(tmp_path, "/", cleanup)
        rest = b"".join(parts).decode()
        assert "main.js" in rest and "<script>alert" not in rest
        sent = re.search(r'<data id="opening-plot" value="([^"]*)">', rest)
        return sent and json.loads(html.unescape(sent[1])), made[0]

    with ExitStack() as cleanup:
        yield start
    gc.unfreeze()


def test_the_picture_is_of_the_saved_view_and_its_study_can_still_be_erased(start, tmp_path):
    picture, services = start({"method": "lem", "kappa": 6})
    assert picture["title"].endswith("κ = 6") and picture["subtitle"].startswith("30 samples")
    assert {trace["legendgroup"] for trace in picture["figure"]["data"]} == {MARKUP, "plain"}
    folder = tmp_path / "studies" / services.delete(services.entry(None).id).folder
    assert is_mapped(folder)
    services.close()
    assert not is_mapped(folder) and not folder.exists()


def test_a_page_of_subtypes_has_no_picture_and_its_search_begins_unasked(start):
    picture, services = start({"tab": "subtypes"})
    job = subtypes_job(services.analysis({"study": services.entry(None).id}))
    end = time.monotonic() + 120
    while services.cache.read(job.key) is None and time.monotonic() < end:
        time.sleep(0.1)
    assert picture is None and np.size(services.cache.read(job.key).labels) == 30


def test_a_damaged_study_has_no_picture_and_the_rest_of_the_page_is_sent(start, tmp_path):
    assert start({}, lambda: next(tmp_path.rglob("values.npy")).unlink())[0] is None
