"""A tab with a switch between parts, each laid out when it is first shown."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from dash import Dash, Input, Output, State, dcc, html, no_update

from core.analysis.analysis import Analysis
from dashboard.address import View
from dashboard.services import Services
from dashboard.ui.state import remember, scope_state
from dashboard.ui.widgets import segmented


class Part(NamedTuple):
    """`module` has a tab's `layout` and `register`; `purpose` is the question that it answers."""

    title: str
    purpose: str
    module: Any


@dataclass(frozen=True)
class Parts:
    """The switch has the id `TAB-part`, and a part's pane `TAB-NAME`. The first is the default."""

    tab: str
    parts: dict[str, Part]

    def layout(self, analysis: Analysis, view: View) -> list[Any]:
        tab, parts = self.tab, self.parts
        shown = view.get(f"{tab}-part", next(iter(parts)), parts)
        switch = segmented(f"{tab}-part", {name: part.title for name, part in parts.items()}, shown)
        purposes = [html.P(part.purpose, id=f"{tab}-{n}-purpose") for n, part in parts.items()]
        panes = [
            html.Div(part.module.layout(analysis, view) if n == shown else None, id=f"{tab}-{n}")
            for n, part in parts.items()
        ]
        bar = html.Nav([switch, *purposes], className="parts")
        return [bar, *panes, dcc.Store(f"{tab}-laid-out", data=[shown])]

    def register(self, app: Dash, services: Services) -> None:
        tab, parts = self.tab, self.parts

        @app.callback(
            Output(f"{tab}-laid-out", "data"),
            *(Output(f"{tab}-{name}", "children") for name in parts),
            Input(f"{tab}-part", "value"),
            State(f"{tab}-laid-out", "data"),
            State(f"{tab}-mount", "data"),
            scope_state(),
            prevent_initial_call=True,
        )
        def lay_out(shown: str, done: list[str], view: dict[str, Any], scope: Any) -> Any:
            if shown in done:
                return no_update
            pane = parts[shown].module.layout(services.analysis(scope), View(view))
            return [[*done, shown], *(pane if name == shown else no_update for name in parts)]

        remember(app, f"{tab}-part")
        for part in parts.values():
            part.module.register(app, services)
