"""The best few markers in the panel, and the choice of what to compare with."""

from contextlib import suppress
from typing import Any

import pandas as pd
from dash import ClientsideFunction, Dash, Input, Output, html

from core.analysis.analysis import Analysis
from core.analysis.columns import group_column
from core.common.errors import InputError
from core.groups.markers import Markers
from dashboard.address import View
from dashboard.results.verdict import class_name
from dashboard.results.wording import STATISTICS, markers_sentence, shown_statistics, statistic
from dashboard.services import Services
from dashboard.tabs.explore.selection.parts import COMPARISON, Question, request_button, rival_value
from dashboard.ui import state
from dashboard.ui.edits import Handler
from dashboard.ui.widgets import dropdown, field, notes, options, table, term

SHOWN = 8


def layout(analysis: Analysis, view: View) -> html.Section:
    rivals = _rivals(analysis)
    rival = view.get("selection-against", "", rivals)
    choice = dropdown("selection-against", rivals, rival, placeholder="the rest")
    head = html.Header([html.H3("Markers"), field("against", choice)])
    body = html.Div(id="selection-top-markers", className="stack")
    return html.Section([head, body], id="selection-markers", className="selection-section")


def glimpse() -> html.Div:
    """One line that stays in view, since the table often lies below the evidence."""
    return html.Div(id="selection-glimpse")


def register(app: Dash, services: Services) -> None:
    # It also does `page.remember`: of two callbacks with the same input and no output, one runs.
    app.clientside_callback(
        ClientsideFunction("selection", "keepRival"), Input("selection-against", "value")
    )

    @app.callback(
        Output("selection-against", "options"), state.shared("explore"), prevent_initial_call=True
    )
    def list_rivals(scope: dict[str, Any]) -> Any:
        return options(_rivals(services.analysis(scope)))

    @app.callback(
        Output("selection-top-markers", "children"),
        Output("selection-glimpse", "children"),
        *COMPARISON,
        prevent_initial_call=True,
    )
    def show(*values: Any) -> Any:
        try:
            return _answer(Question.of(services, *values))
        except InputError as error:
            return html.P(str(error), className="muted"), None


def _answer(question: Question) -> tuple[Any, Any]:
    if not question.answerable:
        return None, None
    found = question.analysis.markers(question.side, question.other)
    best = found.table.nsmallest(SHOWN, "rank").dropna(subset="effect")
    best = best.join(question.analysis.genes)
    sentence = html.P(markers_sentence(found, question.names), className="muted")
    title = f"Against {question.names[1]}" if question.other else "Top markers"
    line = [html.Span(title), *(_gene_button(*row) for row in best.head(4).iterrows())]
    return [sentence, _table(found, best), notes(found.notes)], line


def _rivals(analysis: Analysis) -> dict[str, str]:
    """The rest, each saved group and each class."""
    origins = []
    # A study that cannot be prepared says so in its plot.
    with suppress(InputError):
        shown = (
            group for group in analysis.record.groups if analysis.names.isin(group.samples).any()
        )
        origins += [(group_column(group.name), group.name) for group in shown]
        if analysis.label in analysis.record.study.obs:
            origins += [(analysis.label or "", name) for name in analysis.classes.names]
    return {"": "the rest"} | {rival_value(*origin): class_name(*origin) for origin in origins}


def _table(found: Markers, best: pd.DataFrame) -> html.Div:
    left_out = "effect", "t", "detected_group", "detected_other"
    columns = [name for name in shown_statistics(found) if name not in left_out]
    rows = [
        [[_gene_button(row, gene), *_detection(gene)], *(statistic(gene, name) for name in columns)]
        for row, gene in best.iterrows()
    ]
    titles = [term(STATISTICS[name].title, STATISTICS[name].definition) for name in columns]
    return table([term("Gene", STATISTICS["effect"].definition), *titles], rows)


def _detection(gene: Any) -> list[Any]:
    if "by_detection" not in gene or gene["n_group"] + gene["n_other"] == (
        gene["size_group"] + gene["size_other"]
    ):
        return []
    counts = statistic(gene, "detected_group"), statistic(gene, "detected_other")
    return [html.Div(html.Small("Detected in {}, against {}".format(*counts)), className="muted")]


def _gene_button(row: Any, gene: Any) -> Any:
    tip = " ".join(filter(None, [f"Colour the plot by {gene['name']}.", gene["description"]]))
    direction = "higher" if gene["effect"] > 0 else "lower"
    text = [gene["name"], html.Small(gene["description"])]
    return request_button(text, "colour", int(row), kind=f"link {direction}", title=tip)


HANDLERS: dict[str, Handler] = {
    "colour": lambda services, question, row: state.gene_colour_props(question.analysis, row)
}
