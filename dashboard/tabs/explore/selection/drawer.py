"""The wide drawer for evidence that does not fit the panel. A closed page does no work."""

from typing import Any

from dash import Dash, Input, Output, dcc, html

from dashboard.address import View
from dashboard.services import Services
from dashboard.tabs.explore.selection.pages import gene_sets, heatmap, markers, survival
from dashboard.ui.state import scope_state
from dashboard.ui.widgets import button

PAGES = {"markers": markers, "heatmap": heatmap, "gene-sets": gene_sets, "survival": survival}


def openers() -> html.Div:
    buttons = [
        button(
            page.TITLE,
            f"selection-open-{name}",
            data_action="selectionPage",
            data_page=name,
            aria_pressed="false",
        )
        for name, page in PAGES.items()
    ]
    return html.Div(buttons, className="button-group")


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
        body = PAGES[opened["name"]].layout(services.analysis(scope), View(opened["view"]))
        return html.Div(body, key=opened["name"])

    for page in PAGES.values():
        page.register(app, services)
