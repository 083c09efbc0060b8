"""The columns that hazard ratios are adjusted for. One choice serves every tab."""

from typing import Any

from dash import ClientsideFunction, Dash, Input, html

from core.analysis.analysis import Analysis
from core.analysis.covariates import changed_covariates, offered_covariates
from core.analysis.record import Record
from core.outcomes.reading import Outcome
from dashboard.services import Services
from dashboard.ui.edits import edit_button, serve_edit
from dashboard.ui.state import Props
from dashboard.ui.undo import save
from dashboard.ui.widgets import dropdown, term

_MEANING = (
    "Older patients, and those with a higher stage or grade, tend to fare worse in any group. The "
    "adjusted hazard ratio is what is left once these columns are allowed for."
)


def menu(analysis: Analysis, reading: Outcome, id: str) -> html.Div | None:
    """None if the sheet has nothing to adjust for."""
    if not (offered := offered_covariates(analysis, reading)):
        return None
    used = [name for name in analysis.survival_covariates() if name in offered]
    parts: list[Any] = [
        edit_button(
            name, "covariates", {"name": name, "used": False}, kind="covariate", **_tip(name)
        )
        for name in used
    ]
    if others := [name for name in offered if name not in used]:
        parts.append(dropdown(id, others, None, placeholder="Add a column"))
    label: dict[str, Any] = {"aria-label": "Adjust for"}
    title = html.H3(term("Adjust for", _MEANING))
    return html.Div([title, *parts], className="covariates", role="group", **label)


def follow(app: Dash, id: str) -> None:
    app.clientside_callback(
        ClientsideFunction("survival", "adjust"), Input(id, "value"), prevent_initial_call=True
    )


def register(app: Dash, services: Services) -> None:
    @serve_edit(app, services, "covariates")
    def choose(scope: dict[str, Any], name: str, used: bool) -> Props:
        def change(record: Record) -> dict[str, Any]:
            return {"covariates": changed_covariates(record, name, used)}

        return save(services, scope, "changing what survival is adjusted for", change)


def _tip(name: str) -> dict[str, Any]:
    return dict.fromkeys(("title", "aria_label"), f"Do not adjust for {name}")
