"""The real process: who gets in, and what is left when it stops."""

import itertools
import json
import os
import random
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import parse_qs, urlsplit

import psutil
import pytest

from dashboard.services import FIRST_EXAMPLE
from dashboard.storage.store import Store
from tests import running
from tests.serving.visitor import Visitor
from tests.small_study import small_record, small_study, write_files


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("existing")
    home.chmod(0o755)
    with running.server(home, umask=0o022) as started:
        yield started


def first_line(server, head, body=b""):
    """The start of the answer, or nothing if the server is still waiting for the body."""
    address = urlsplit(server.address)
    with socket.create_connection((address.hostname, address.port), timeout=2) as connection:
        connection.sendall(f"{head}\r\nHost: {address.netloc}\r\n\r\n".encode() + body)
        with suppress(TimeoutError):
            return connection.recv(12)


def plot(visitor, study, **view):
    return visitor.post("explore/plot", {"scope": {"study": study}, "view": view, "page": "test"})


def test_every_route_needs_the_token(server):
    visitor = Visitor(server.address)
    for path in ("/", "/_dash-layout", "/_dash-dependencies", "/assets/icon.svg"):
        assert visitor.get(path)
        assert first_line(server, f"GET {path} HTTP/1.1") == b"HTTP/1.1 403"
    for headers in ({"Host": "other.example"}, {"Origin": "http://other.example"}):
        with pytest.raises(HTTPError, match="403"):
            visitor.get(server.address, headers)


@pytest.mark.parametrize(
    "size",
    [
        "Content-Length: 1000000000",
        "Transfer-Encoding: chunked",
        "Content-Length: 1000000000\r\nExpect: 100-continue",
    ],
)
def test_a_strangers_body_is_refused_before_it_is_read(server, size):
    Visitor(server.address)
    assert first_line(server, f"PUT /uploads/x HTTP/1.1\r\n{size}") == b"HTTP/1.1 403"


def test_the_owners_body_is_awaited(server):
    query = urlsplit(server.address).query
    assert first_line(server, f"PUT /uploads/x?{query} HTTP/1.1\r\nContent-Length: 999999") is None


def test_all_that_is_stored_is_private(server):
    visitor = Visitor(server.address)
    visitor.get("_dash-layout")
    assert "figure" in plot(visitor, FIRST_EXAMPLE)
    stored = list(server.home.rglob("*"))
    assert {"values.npy", "cache.db", "workspace.sqlite"} <= {path.name for path in stored}
    assert [path for path in stored if path.stat().st_mode & 0o077] == []
    assert server.home.stat().st_mode & 0o777 == 0o755


def test_by_default_only_loopback_is_listened_on(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}


def test_a_chosen_port_that_is_busy_is_refused_in_one_line(server, tmp_path):
    port = str(urlsplit(server.address).port)
    command = [sys.executable, running.ROOT / "app.py", "--port", port, "--home", tmp_path]
    done = subprocess.run([*command, "--no-browser"], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "in use" in done.stderr


def test_a_failure_while_the_app_loads_ends_the_server_with_its_reason(tmp_path):
    script = f"""
import dashboard.services, dashboard.cli
def fail(*_): raise OSError("no room")
dashboard.services.Services = fail
dashboard.cli.main(["--no-browser", "--port", "0", "--home", {str(tmp_path)!r}])"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=60, cwd=running.ROOT
    )
    assert (done.returncode, done.stderr) == (1, "eigenscope: no room\n")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has all of 127/8 as loopback")
def test_another_host_needs_the_token_too_and_the_browser_gets_a_ticket(tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    browser.chmod(0o700)
    without_flag = "import sys; from dashboard.cli import main; main(sys.argv[2:])"
    launch = {"command": [sys.executable, "-c", without_flag], "cwd": running.ROOT}
    environment = os.environ | {"BROWSER": str(browser)}
    with running.server(tmp_path / "h", "--host", "127.0.0.2", env=environment, **launch) as other:
        assert other.address.startswith("http://127.0.0.2:")
        assert Visitor(other.address).get("assets/icon.svg")
        assert first_line(other, "GET / HTTP/1.1") == b"HTTP/1.1 403"
        opened = (tmp_path / "opened").read_text().strip()
        assert opened != other.address and Visitor(opened).get("assets/icon.svg")
        with pytest.raises(HTTPError, match="403"):
            Visitor(opened)


@pytest.mark.slow
@pytest.mark.parametrize(
    "stop, whole_group", [(signal.SIGINT, True), (signal.SIGTERM, False), (signal.SIGKILL, False)]
)
def test_stopping_leaves_no_process_behind(tmp_path, stop, whole_group):
    study = Store(tmp_path).add(small_record())
    with running.server(tmp_path, start_new_session=True) as server:
        question = {"scope": {"study": study}, "view": {}, "page": "test"}
        assert "busy" in Visitor(server.address).post("export/report", question)
        children = psutil.Process(server.process.pid).children(recursive=True)
        assert children
        (os.killpg if whole_group else os.kill)(server.process.pid, stop)
        server.process.wait(30)
        # They all hold the server's output open, so it ends only when the last has gone.
        assert server.process.stdout.read().strip() == "Press Ctrl-C to stop."
        psutil.wait_procs(children, timeout=1)
        assert not [c for c in children if c.is_running() and c.status() != psutil.STATUS_ZOMBIE]
        assert "Traceback" not in server.log.read_text()


@pytest.mark.slow
def test_settings_shown_as_saved_survive_kills_of_the_server(tmp_path):
    study, numbers = Store(tmp_path).add(small_record()), itertools.count()
    for seed in range(3):
        with running.server(tmp_path) as server:
            visitor = Visitor(server.address)
            visitor.post("view", {"study": study, "kappa": (saved := next(numbers))})
            threading.Timer(random.Random(seed).uniform(0.05, 0.3), server.process.kill).start()
            with suppress(OSError, HTTPException):
                for number in numbers:
                    assert visitor.post("view", {"study": study, "kappa": number}) == {}
                    saved = number
        assert json.loads(Store(tmp_path).entries()[0].view)["kappa"] in (saved, saved + 1)


@pytest.mark.slow
def test_the_same_file_resumes_its_study_and_a_changed_one_does_not(tmp_path):
    def opened_study():
        files = tmp_path / "expression.csv", "--samples", tmp_path / "samples.csv"
        with running.server(tmp_path / "home", *files) as server:
            return parse_qs(urlsplit(server.address).query)["study"][0]

    write_files(tmp_path)
    first = opened_study()
    Store(tmp_path / "home").edit(first, lambda _: {"excluded": ["S01"]})
    write_files(tmp_path)
    assert opened_study() == first
    assert Store(tmp_path / "home").load(first).excluded == ["S01"]
    assert not [path for path in (tmp_path / "home").rglob("*") if path.stat().st_mode & 0o077]
    write_files(tmp_path, small_study(seed=1))
    assert opened_study() != first
