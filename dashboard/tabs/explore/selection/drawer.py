"""The wide drawer for evidence that does not fit the panel. A closed page does no work."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html

from core.analysis.survival import has_follow_up
from dashboard.address import View
from dashboard.results.settings import survival_columns
from dashboard.services import Services
from dashboard.tabs.explore.selection.pages import (
    gene_sets,
    heatmap,
    markers,
    new_score,
    survival,
    survival_by,
)
from dashboard.tabs.explore.selection.parts import AFTER_PLOT
from dashboard.ui.state import scope_state
from dashboard.ui.widgets import button

PAGES = {"markers": markers, "heatmap": heatmap, "gene-sets": gene_sets, "survival": survival}
# These need no selection.
STUDY_PAGES = {"new-score": new_score, "survival-by": survival_by}


def openers() -> html.Div:
    return html.Div([_opener(name) for name in PAGES], className="button-group")


def study_openers() -> html.Div:
    return html.Div([_opener("new-score"), _opener("survival-by", hidden=True)], id="study-pages")


def layout() -> list[Any]:
    close = button(
        "Back to the plot", "selection-close", data_action="selectionPage", title="Close (Esc)"
    )
    label: dict[str, Any] = {"aria-label": "Evidence in full"}
    parts = [close, html.Div(id="selection-drawer-page")]
    return [
        html.Section(parts, id="selection-drawer", tabIndex=-1, **label),
        dcc.Store("selection-page"),
    ]


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Output("selection-drawer-page", "children"),
        Input("selection-page", "data"),
        scope_state(),
        prevent_initial_call=True,
    )
    def mount(opened: dict[str, Any] | None, scope: dict[str, Any]) -> Any:
        if opened is None:
            return None
        body = (PAGES | STUDY_PAGES)[opened["name"]].layout(
            services.analysis(scope), View(opened["view"])
        )
        return html.Div(body, key=opened["name"])

    @app.callback(
        Output("selection-open-survival-by", "hidden"),
        *AFTER_PLOT,
        State("view", "data"),
        prevent_initial_call=True,
    )
    def offer_survival(scope: dict[str, Any], _: Any, view: dict[str, Any]) -> bool:
        return not has_follow_up(services.analysis(scope).outcome(**survival_columns(View(view))))

    for page in (PAGES | STUDY_PAGES).values():
        page.register(app, services)


def _opener(name: str, **attributes: Any) -> html.Button:
    return button(
        (PAGES | STUDY_PAGES)[name].TITLE,
        f"selection-open-{name}",
        data_action="selectionPage",
        data_page=name,
        aria_pressed="false",
        **attributes,
    )
