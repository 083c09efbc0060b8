"""Runs the commands and code of the README and the docs, each page in a folder of example files.

A block under `<!-- not run: REASON -->` is left out. Lines that start the dashboard or a
benchmark are not run either, but their options must exist.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from dashboard import cli
from tests.running import ROOT
from tests.small_study import write_files

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SHELLS = ("sh", "bash", "shell", "console")
STARTERS = r"(?:\S*/)?(?:eigenscope|python3? app\.py|python3? scripts/run\.py(?! test))"


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks(text):
    """Each fenced block's language, its code, and whether it is to be run."""
    for before, language, code in re.findall(r"([^\n]*)\n+```(\w*)\n(.*?)\n```", text, re.S):
        yield language, code, not before.startswith("<!-- not run: ")


def run_page(text):
    names = {}
    for language, code, runnable in blocks(text):
        if language == "python":
            program = compile(code, "the docs", "exec")
            if runnable:
                exec(program, names)
        elif language in SHELLS:
            for line in code.replace("\\\n", " ").splitlines():
                run_line(line.strip(), runnable)


def run_line(line, runnable):
    own = re.fullmatch(rf"{STARTERS}( [^|<>&;]*)?", line)
    if own:
        words = shlex.split(own.group(1) or "", comments=True)
        if "--help" not in words:
            cli.parse(words)
            if runnable and words and words[0] in cli.COMMANDS:
                cli.main(words)
    elif runnable and "-m benchmarks." not in line:
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        command = ["bash", "-o", "pipefail", "-c", line]
        subprocess.run(command, check=True, env=os.environ | {"PATH": path}, timeout=600)


@pytest.fixture
def example_files(tmp_path, monkeypatch):
    write_files(tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_commands_and_code_run(page, example_files):
    run_page(page.read_text("utf-8"))


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_the_benchmarks_and_links_exist(page):
    text = page.read_text("utf-8")
    for name, rest in re.findall(r"-m benchmarks\.(\w+)([^`\n|#]*)", text):
        files = ROOT / "benchmarks" / f"{name}.py", ROOT / "benchmarks" / "common.py"
        source = "".join(file.read_text("utf-8") for file in files)
        assert [flag for flag in re.findall(r"--[\w-]+", rest) if f'"{flag}"' not in source] == []
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w\- ]", "", h.lower()).replace(" ", "-") for h in headings
            ]


def test_every_page_is_linked_from_an_index():
    linked = {
        (index.parent / target).resolve()
        for index in PAGES
        if index.name == "README.md"
        for target in re.findall(r"\]\(([^)#\s]+\.md)", index.read_text("utf-8"))
    }
    assert [name_of(page) for page in PAGES[1:] if page.resolve() not in linked] == []


@pytest.mark.parametrize(
    "block",
    [
        "```python\nimport core\ncore.no_such_name\n```",
        "```sh\neigenscope embed missing.csv\n```",
        "```sh\nfalse | cat\n```",
        "<!-- not run: it serves -->\n```sh\neigenscope --no-such-option\n```",
    ],
)
def test_a_wrong_example_is_caught(block, example_files):
    with pytest.raises((AttributeError, SystemExit, subprocess.CalledProcessError)):
        run_page(f"Text.\n\n{block}\n")
