"""The buttons that embed with the top genes or a pasted list: a panel for Explore and Compare."""

from typing import Any

from dash import Dash

from core.analysis.panels import pasted_panel, ranked_panel
from core.common.hashing import fingerprint
from dashboard.services import Services
from dashboard.tabs.genes.answers import asked
from dashboard.ui.edits import serve_edit
from dashboard.ui.state import Props


def register(app: Dash, services: Services) -> None:
    @serve_edit(app, services, "panel")
    def embed(scope: dict[str, Any], question: dict[str, Any], pasted: str | None = None) -> Props:
        analysis, choice = asked(services, question | {"scope": scope})
        panel = ranked_panel(analysis, choice) if pasted is None else pasted_panel(analysis, pasted)
        key = fingerprint(panel)[:12]
        services.store.edit(scope["study"], lambda now: {"panels": now.panels | {key: panel}})
        return {"panel": {"data": key}, "tab": {"data": "explore"}}
