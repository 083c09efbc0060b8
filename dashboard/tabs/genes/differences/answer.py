"""The conclusion, the volcano or MA plot, and one gene's values."""

from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, dcc, html, no_update

from core.analysis.difference_advice import suggested_covariates
from core.common.errors import InputError
from dashboard.address import View
from dashboard.figures.theme import blank
from dashboard.results import differences as results
from dashboard.services import Services
from dashboard.tabs.genes.differences.asking import answered, limits_of
from dashboard.ui.state import remember
from dashboard.ui.widgets import button, card, graph, message, notes, segmented

_ASKED = Input("differences-asked", "data")
_LIMITS = Input("differences-fdr", "value"), Input("differences-fold", "value")
# An output of the conclusion. Dash holds the figures back for it, so their drawing cannot delay it.
_CONCLUDED = Input("differences-results", "hidden")
_SAVED_SIZE = {"width": 720, "height": 520}
_NO_COLUMN = (
    "Add a sample sheet under Data, or save a group in Explore, to have classes to compare."
)


def conclusion_layout() -> html.Section:
    return html.Section(id="differences-answer", className="card", role="status")


def figures_layout(view: View) -> html.Div:
    plot = view.get("differences-plot", "volcano", results.PLOTS)
    every = card(
        "All genes",
        graph("differences-overview", "100%"),
        tools=segmented("differences-plot", results.PLOTS, plot),
    )
    one = card(
        html.Span(id="differences-gene-name"),
        graph("differences-values", "100%"),
        dcc.Store("differences-gene", data=view.get("differences-gene", -1)),
        tools=html.Span(id="differences-gene-about", className="muted"),
    )
    return html.Div([every, one], id="differences-figures")


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Output("differences-answer", "children"),
        Output("differences-suggested", "children"),
        *(Output(f"differences-{id}", "hidden") for id in ("results", "fdr-field", "fold-field")),
        _ASKED,
        *_LIMITS,
        prevent_initial_call=True,
    )
    def conclude(question: dict[str, Any] | None, fdr: float, fold: float) -> Any:
        if not question:
            return no_update
        if not question["view"]["differences-column"]:
            return message(_NO_COLUMN, "empty"), None, True, True, True
        try:
            analysis, found = answered(services, question)
        except InputError as reason:
            title = html.H2("This cannot be tested")
            return [title, message(str(reason), "warning")], None, True, True, True
        design = html.Span(results.design_sentence(found), className="muted")
        answer = [
            html.Header([html.H2(found.title), design]),
            html.P(results.headline(found, limits_of(fdr, fold)), id="differences-headline"),
            *(message(warning, "warning") for warning in found.warnings),
            notes(note for note in found.notes if note not in found.warnings),
        ]
        offered = _offers(suggested_covariates(analysis, found))
        return answer, offered, False, found.drawn, not results.has_fold_cut_off(found)

    @app.callback(
        Output("differences-overview", "figure"),
        _ASKED,
        *_LIMITS,
        Input("differences-plot", "value"),
        _CONCLUDED,
        prevent_initial_call=True,
    )
    def draw(question: dict[str, Any] | None, fdr: float, fold: float, plot: str, _: bool) -> Any:
        if not question:
            return no_update
        try:
            analysis, found = answered(services, question)
            figure = results.overview(analysis, found, limits_of(fdr, fold), plot)
        except InputError:
            return blank()
        heading = {"title": found.title, "subtitle": results.design_sentence(found)}
        figure["layout"]["meta"] = heading | _SAVED_SIZE
        return figure

    @app.callback(
        Output("differences-gene-name", "children"),
        Output("differences-gene-about", "children"),
        Output("differences-values", "figure"),
        Output("differences-values", "style"),
        _ASKED,
        Input("differences-gene", "data"),
        prevent_initial_call=True,
    )
    def show_gene(question: dict[str, Any] | None, position: int) -> Any:
        if not question:
            return no_update
        try:
            analysis, found = answered(services, question)
        except InputError:
            return None, None, blank(), no_update
        if (row := analysis.gene_row(position)) is None:
            row = int(found.table["rank"].idxmin())
        gene = analysis.genes.iloc[row]
        figure = results.values_figure(analysis, found, row)
        rows = len(figure["layout"]["yaxis"].get("tickvals", ()))
        size = {"height": "100%", "minHeight": f"{45 + 34 * rows}px"}
        return gene["name"], gene["description"], figure, size

    app.clientside_callback(
        ClientsideFunction("differences", "pickPoint"),
        Input("differences-overview", "clickData"),
        prevent_initial_call=True,
    )
    remember(app, "differences-plot")
    remember(app, "differences-gene", prop="data")


def _offers(reasons: dict[str, str]) -> list[Any]:
    buttons = [
        button(f"+ {name}", data_action="adjustFor", data_column=name, data_tip=reason)
        for name, reason in reasons.items()
    ]
    return [html.Span("These also shape the data:"), *buttons] if buttons else []
