"""Imports run one way."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]

# A part may import from itself and from the steps before its own. Tabs are parts of their own.
ORDER = {
    "core": "common samples stats reading annotation examples preparation geometry quality "
    "embeddings classifiers evaluation ranking,comparison differential pathways outcomes groups "
    "subtypes groups.suggestions prediction analysis",
    "dashboard": "address,loading,resources storage jobs services figures ui results export "
    "tabs web cli",
}
LEVELS = {
    (package, part): (rank, level)
    for rank, (package, order) in enumerate(ORDER.items())
    for level, parts in enumerate(order.split())
    for part in parts.split(",")
}


def imported(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def part_of(name):
    words = name.split(".")
    if (own := (words[0], ".".join(words[1:3]))) in LEVELS:
        return own
    return tuple(words[: 3 if words[:2] == ["dashboard", "tabs"] else 2])


def breaches(module, source):
    own = part_of(module)

    def allowed(other):
        if other[0] not in ORDER:
            web = ("dash", "plotly", "flask") if own[0] == "core" else ()
            return other[0] not in (*web, "benchmarks", "tests")
        if other[:2] not in LEVELS:
            return (own[0], other[0]) == ("dashboard", "core")
        return other == own or LEVELS[other[:2]] < LEVELS[own[:2]]

    return [name for name in imported(source) if not allowed(part_of(name))]


@pytest.mark.parametrize("package", ORDER)
def test_imports_run_one_way(package):
    found = {}
    for path in (ROOT / package).rglob("*.py"):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        if module != f"{package}.__init__":
            found[module] = breaches(module, path.read_text("utf-8"))
    assert {module: names for module, names in found.items() if names} == {}
    assert len(list((ROOT / package).glob("*.py"))) <= 5


@pytest.mark.parametrize(
    "module, backward",
    [
        ("core.geometry.matrix", "plotly"),
        ("core.geometry.matrix", "core.groups"),
        ("core.groups.verdict", "core.subtypes"),
        ("core.groups.verdict", "core.groups.suggestions"),
        ("core.subtypes.search", "core.groups.suggestions"),
        ("core.ranking.curve", "core.comparison"),
        ("core.analysis.markers", "dashboard.address"),
        ("dashboard.export.script", "dashboard.tabs.genes"),
        ("dashboard.tabs.genes.tab", "dashboard.tabs.compare"),
    ],
)
def test_a_backward_import_is_noticed(module, backward):
    source = f"import {backward}\nimport {module}\nfrom core.common.errors import InputError"
    assert breaches(module, source) == [backward]


def test_help_loads_no_numerical_library():
    listing = "import sys, dashboard.cli as c; c.parse(['rank', 'x']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", listing], cwd=ROOT, text=True).split()
    assert "dashboard.cli.rank" in loaded and not {"numpy", "pandas", "dash"} & set(loaded)


def test_figures_need_no_dash():
    for path in (ROOT / "dashboard" / "figures").glob("*.py"):
        assert not [name for name in imported(path.read_text()) if name.startswith("dash.")], path


def test_the_dashboard_starts_without_the_slow_libraries():
    listing = "import sys, dashboard.web.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", listing], cwd=ROOT, text=True).split()
    assert "dash" in loaded
    assert not {"sklearn", "scipy.stats", "umap", "numba", "distributed"} & set(loaded)


def test_core_loads_anndata_only_to_make_a_study():
    # AnnData brings zarr, and Dask and xarray where they are installed: half a second.
    parts = "core.reading, core.examples, core.preparation, core.evaluation, core.groups"
    listing = f"import sys, {parts}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", listing], cwd=ROOT, text=True).split()
    assert "core.reading.formats.hdf5" in loaded and "anndata" not in loaded
