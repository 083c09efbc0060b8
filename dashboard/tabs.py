"""The tabs, in order. Each module has `layout(analysis, view)` and `register(app, services)`."""

from importlib import import_module

TITLES = {
    "explore": "Explore",
    "compare": "Compare",
    "genes": "Genes",
    "data": "Data",
}
TABS = {name: import_module(f"dashboard.{name}.tab") for name in TITLES}
