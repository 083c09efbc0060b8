"""Survival by the gene, score or column that colours the plot. It needs no selection."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
from dash import Dash, Input, Output, ctx, html, no_update

from core.analysis.analysis import Analysis
from core.analysis.survival import survival_choices
from core.common.errors import InputError
from dashboard.address import View
from dashboard.results.picture import Picture
from dashboard.results.settings import survival_columns
from dashboard.results.survival import Coloured, by_colour, class_evidence, ratio_table, steps_table
from dashboard.results.survival_wording import conclusion
from dashboard.services import Services
from dashboard.tabs.explore.controls import gene_search, serve_gene_search
from dashboard.tabs.explore.selection.pages import survival_reading
from dashboard.tabs.explore.selection.pages.survival import downloads, lead
from dashboard.tabs.explore.selection.pages.survival_reading import ADDRESS, reading
from dashboard.tabs.explore.selection.parts import states
from dashboard.ui import state
from dashboard.ui.downloads import serve_table
from dashboard.ui.widgets import dropdown, field, message, options

TITLE = "Survival by a gene or score"
_CHOSEN = Input("survival-column", "value"), Input("survival-gene", "value")
_ASKED = state.shared("explore"), *_CHOSEN, ADDRESS


def layout(analysis: Analysis, view: View) -> Any:
    picture = Picture.of(view, analysis)
    columns = survival_choices(analysis, analysis.outcome(**survival_columns(view)))
    gene = gene_search(analysis, picture, "survival-gene")
    chosen = picture.colour if picture.colour in columns and picture.gene is None else None
    column = dropdown("survival-column", columns, chosen, placeholder="Choose one")
    pickers = [field("Gene", gene), field("Or a score or column", column)]
    body = html.Div(id="survival-by-page", className="survival-page")
    return html.Div([body, *survival_reading.layout(view, pickers)], id="survival-drawer")


def register(app: Dash, services: Services) -> None:
    def asked(scope: Any, column: str | None, gene: int | None, address: Any) -> Coloured:
        analysis = services.analysis(scope)
        # Undo may have taken the column away.
        column = column if column in analysis.all_columns else None
        return by_colour(analysis, column, gene, reading(analysis, address))

    @app.callback(Output("survival-by-page", "children"), *_ASKED)
    def show(*values: Any) -> Any:
        try:
            name, found, styles = asked(*values)
        except InputError as error:
            return message(str(error), "empty")
        title = html.Div(html.H2(f"Survival by {name}"), className="tools")
        top = html.Header([title, html.P(lead(conclusion(found)), className="lead")])
        tables = downloads(found, "survival-by", "hazard-ratios-by")
        return [top, *class_evidence(found, styles, "survival-by"), tables]

    @app.callback(
        Output("survival-column", "options"),
        state.shared("explore"),
        ADDRESS,
        prevent_initial_call=True,
    )
    def offer(scope: dict[str, Any], address: dict[str, Any]) -> Any:
        analysis = services.analysis(scope)
        return options(survival_choices(analysis, reading(analysis, address)))

    @app.callback(
        *(Output(each.component_id, "value") for each in _CHOSEN),
        *_CHOSEN,
        state.scope_state(),
        prevent_initial_call=True,
    )
    def colour(column: str | None, gene: int | None, scope: dict[str, Any]) -> Any:
        """The plot follows, and with it the address, the report and the copied script."""
        analysis = services.analysis(scope)
        if ctx.triggered_id == "survival-gene" and (row := analysis.gene_row(gene)) is not None:
            state.apply(state.gene_colour_props(analysis, row))
            return None, no_update
        if ctx.triggered_id == "survival-column" and column:
            state.apply({"colour": {"value": column}, "gene": {"value": None}})
            return no_update, None
        return no_update, no_update

    def table(make: Callable[..., pd.DataFrame], *values: Any) -> pd.DataFrame:
        name, found, _ = asked(*values)
        numbers = make(found)
        numbers.attrs["subject"] = name
        return numbers

    serve_gene_search(app, services, "survival-gene")
    for name, make in (("survival-by", steps_table), ("hazard-ratios-by", ratio_table)):
        serve_table(app, name, states(*_ASKED), partial(table, make))
