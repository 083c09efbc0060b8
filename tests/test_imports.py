"""Imports run one way."""

import ast
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# A part of `core` may import from its own row and from those above it.
ORDER = [
    {
        "errors",
        "limits",
        "arguments",
        "labels",
        "columns",
        "outcomes",
        "dates",
        "formulas",
        "wording",
    },
    {"folds", "contrasts", "label_graphs", "statistics"},
    {"reading", "read_options", "examples"},
    {"batches"},
    {"preparation"},
    {"geometry"},
    {"quality"},
    {"embeddings"},
    {"learning"},
    {"evaluation"},
    {"ranking", "comparison"},
    {"groups"},
]
LEVELS = {part: level for level, parts in enumerate(ORDER) for part in parts}


def imported(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def breaches(part, source):
    def allowed(package, other=None, *_):
        if package == "core":
            return LEVELS.get(other, len(ORDER)) <= LEVELS[part]
        return package not in ("dash", "plotly", "flask", "dashboard", "benchmarks", "tests")

    return [name for name in imported(source) if not allowed(*name.split("."))]


def test_core_imports_only_earlier_stages():
    found = {}
    for path in (ROOT / "core").rglob("*.py"):
        part = path.relative_to(ROOT / "core").parts[0].removesuffix(".py")
        if part != "__init__" and (names := breaches(part, path.read_text())):
            found[str(path)] = names
    assert found == {}


def test_a_backward_import_is_noticed():
    source = "import plotly\nfrom core.groups import assess_group\nfrom core.errors import X"
    assert breaches("geometry", source) == ["plotly", "core.groups.assess_group"]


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
