"""A workspace goes from one format to the next once, and wholly or not at all."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import h5py
import orjson
import pytest

from core.common.errors import InputError
from dashboard.storage.migrations import FORMAT_VERSION
from dashboard.storage.opening import read_record
from dashboard.storage.store import Store

FIXTURES = Path(__file__).with_name("fixtures")
PANELS = {
    "pasted": {"title": "2 pasted genes", "genes": [1, 2], "chosen_on": []},
    "ranked": {"title": "the top 2 genes by Variance", "genes": [3, 4], "chosen_on": []},
}
# It pauses once it has read the old version, and in the step: tables changed, documents not yet.
OPENING = """
import sys, pathlib
from dashboard.storage import home, migrations

def pausing(function, word):
    def paused(argument):
        result = function(argument)
        print(word, flush=True)
        sys.stdin.readline()
        return result
    return paused

home._version = pausing(home._version, "old")
steps = migrations._STEPS[1].documents
steps["panels"] = pausing(steps["panels"], "half")
home.open_home(pathlib.Path(sys.argv[1]))
"""


def run(home, statement, *values):
    with closing(sqlite3.connect(home / "workspace.sqlite")) as database, database:
        return database.execute(statement, values).fetchall()


@pytest.fixture
def home(tmp_path):
    home = shutil.copytree(FIXTURES / "workspace-1", tmp_path / "home")
    run(home, "UPDATE documents SET content = ? WHERE key = 'panels'", orjson.dumps(PANELS))
    return home


def opening(home):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    process = subprocess.Popen([sys.executable, "-c", OPENING, home], **pipes)
    assert process.stdout.readline() == "old\n"
    return process


def pasted(record):
    return [key for key, panel in record.panels.items() if panel.pasted]


def test_a_kill_half_way_leaves_the_old_format_whole(home):
    before = run(home, "SELECT * FROM documents")
    with opening(home) as process:
        for _ in ("first study", "second study"):
            process.stdin.write("\n")
            assert process.stdout.readline() == "half\n"
        process.kill()
    assert run(home, "PRAGMA user_version") == [(1,)]
    assert run(home, "SELECT * FROM documents") == before
    assert pasted(Store(home).load("dense")) == ["pasted"]
    assert run(home, "PRAGMA user_version") == [(FORMAT_VERSION,)]


def test_of_two_processes_that_start_at_once_one_migrates(home):
    with opening(home) as first, opening(home) as second:
        for process in (first, second):
            process.stdin.close()
        said = sorted(process.stdout.read() for process in (first, second))
    assert (first.returncode, second.returncode, said) == (0, 0, ["", "half\nhalf\n"])
    assert pasted(Store(home).load("dense")) == ["pasted"]


def test_a_damaged_study_does_not_stop_the_others(home):
    run(home, "UPDATE documents SET content = ? WHERE key = 'panels' AND study = 'sparse'", b"\0")
    assert pasted(Store(home).load("dense")) == ["pasted"]
    with pytest.raises(InputError, match=r"Sparse.*damaged"):
        Store(home).load("sparse")


def test_an_exported_analysis_takes_the_same_step(tmp_path):
    path = Path(shutil.copy(FIXTURES / "analysis-1.h5ad", tmp_path))
    with h5py.File(path, "r+") as root:
        settings = root["uns/eigenscope/settings"]
        settings[()] = orjson.dumps(orjson.loads(settings[()]) | {"panels": PANELS}).decode()
    assert pasted(read_record(path)[0]) == ["pasted"]
