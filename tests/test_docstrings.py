"""Every public name has a NumPy-style docstring that fits its signature, with examples that run."""

import doctest
import inspect
import pkgutil
import re
from dataclasses import dataclass, is_dataclass
from enum import Enum
from importlib import import_module
from pathlib import Path

import pytest

import core

ROOT = Path(__file__).parents[1]
SECTION = re.compile(r"^(\w+)\n-{3,}\n", re.MULTILINE)
IMPORT = re.compile(r"^from (core\S*) import ([\w, ]+)", re.MULTILINE)


def exported():
    packages = (f"core.{found.name}" for found in pkgutil.iter_modules(core.__path__))
    for module in [core, *map(import_module, packages)]:
        yield from (getattr(module, name) for name in getattr(module, "__all__", ()))


def shown_in_docs():
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for module, names in IMPORT.findall(page.read_text("utf-8")):
            yield from (getattr(import_module(module), name.strip()) for name in names.split(","))


def result_types(function):
    words = re.findall(r"\w+", str(function.__annotations__.get("return")))
    return filter(is_dataclass, map(function.__globals__.get, words))


def public_objects():
    named = [x for x in (*exported(), *shown_in_docs()) if callable(x)]
    named += [kind for x in named if inspect.isfunction(x) for kind in result_types(x)]
    return {f"{x.__module__}.{x.__name__}": x for x in named}


def faults(public):
    """What the docstring leaves out, and the parameters it names that do not exist."""
    summary, *parts = SECTION.split(inspect.cleandoc(public.__doc__ or ""))
    sections = dict(zip(parts[::2], parts[1::2], strict=True))

    def entries(title):
        heads = re.findall(r"^(\S[^:\n]*)", sections.get(title, ""), re.MULTILINE)
        return {name.strip(" *") for head in heads for name in head.split(",")}

    is_function = inspect.isfunction(public)
    has_own = is_function or ("__init__" in vars(public) and not issubclass(public, Enum))
    taken = dict(inspect.signature(public).parameters) if has_own else {}
    listed = entries("Parameters")
    # The names that `**keywords` accepts may be listed in its place.
    if unknown := listed - set(taken):
        keywords = {name for name, p in taken.items() if p.kind is p.VAR_KEYWORD}
        listed, unknown = listed | keywords, set() if keywords else unknown
    absent = set(taken) - listed - entries("Attributes")
    found = {name for name in absent if not name.startswith("_")} | unknown
    returns = is_function and public.__annotations__.get("return") is not None
    if returns and not {"Returns", "Yields"} & set(sections):
        found.add("Returns")
    return found if summary else found | {"summary"}


PUBLIC = public_objects()


def test_every_public_name_documents_what_it_takes_and_gives():
    assert {"core.embeddings.api.embed", "core.groups.markers.Markers"} <= set(PUBLIC)
    assert {name: faults(x) for name, x in PUBLIC.items() if faults(x)} == {}


def test_omissions_are_found():
    def drifted(kept, added) -> int:
        """Add up.

        Parameters
        ----------
        kept, removed : int
            The terms.
        """

    @dataclass
    class Bare:
        """A result."""

        value: int

    assert faults(drifted) == {"added", "removed", "Returns"}
    assert faults(Bare) == {"value"}


@pytest.mark.parametrize("name", [name for name, x in PUBLIC.items() if ">>>" in (x.__doc__ or "")])
def test_examples_run(name):
    example = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, {"core": core}, name, "", 0)
    result = doctest.DocTestRunner().run(example)
    assert result.attempted and not result.failed
