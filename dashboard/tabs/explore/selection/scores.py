"""Saving a score, and the genes that follow the score that colours the plot."""

from typing import Any

import pandas as pd
from dash import Dash, Input, Output, State, html, no_update

from core.analysis.analysis import Analysis
from core.analysis.columns import free_column
from core.analysis.gradients import Score, saved_scores
from core.analysis.record import Record
from core.common.errors import InputError
from dashboard.results.score_genes import CORRELATION, best_genes, correlation_text, score_picture
from dashboard.services import Services
from dashboard.storage.changes import with_derived
from dashboard.tabs.explore.selection.parts import (
    AFTER_PLOT,
    SELECTION,
    Question,
    request_button,
    section,
)
from dashboard.ui import state
from dashboard.ui.downloads import serve_table, table_buttons
from dashboard.ui.edits import Handler
from dashboard.ui.state import Props
from dashboard.ui.undo import save
from dashboard.ui.widgets import graph, message, options, term

SHOWN = 6
_ARTEFACTS = "quality", "batch", "measure"
_SAVES = (
    "Adds each sample’s place along this trend to the sample sheet, colours the plot by it, and "
    "lists the genes that follow it"
)


def offer() -> html.Div:
    return html.Div(id="score-offer")


def layout() -> html.Section:
    close = request_button("Close", "show score", None, title="Colour by the labels again")
    figure = html.Div(graph("score-trend", 190), id="score-picture")
    download = html.Div([html.Span("All genes", className="muted"), table_buttons("score-genes")])
    parts = [html.Header([html.H3(id="score-title"), close]), html.Div(id="score-best"), figure]
    return html.Section([*parts, download], id="score", className="selection-section")


def listing() -> Any:
    return section("Your scores", html.Div(id="score-rows", className="stack"), id="score-list")


def register(app: Dash, services: Services) -> None:
    @app.callback(Output("score-offer", "children"), *SELECTION, prevent_initial_call=True)
    def make_offer(scope: dict[str, Any], selection: Any) -> Any:
        try:
            return _offer(Question.of(services, scope, selection))
        except InputError:
            return None

    @app.callback(
        Output("score-title", "children"),
        Output("score-best", "children"),
        Output("score-trend", "figure"),
        Output("score-rows", "children"),
        *AFTER_PLOT,
        Input("colour", "value"),
        prevent_initial_call=True,
    )
    def show(scope: dict[str, Any], _: Any, colour: str | None) -> Any:
        analysis = services.analysis(scope)
        names = saved_scores(analysis)
        rows = [request_button(name, "show score", name, kind="link") for name in names] or None
        if colour not in names:
            return None, None, no_update, rows
        try:
            return colour, _best(analysis, colour), score_picture(analysis, colour), rows
        except InputError as error:
            return colour, message(str(error)), no_update, rows

    def table(scope: dict[str, Any], colour: str) -> pd.DataFrame:
        genes = services.analysis(scope).score_genes(colour).assign(score=colour)
        genes.attrs["subject"] = colour
        return genes

    serve_table(app, "score-genes", [state.scope_state(), State("colour", "value")], table)


def _offer(question: Question) -> Any:
    """Not for a batch or for broken samples, whose direction is real but of no interest."""
    analysis, side = question.analysis, question.side
    if not question.answerable or (verdict := analysis.verdict(side)).lead in _ARTEFACTS:
        return None
    if name := _saved_as(question):
        return html.P(f"Saved in the sample sheet as “{name}”.", className="muted")
    gradient = verdict.kind == "gradient"
    text = f"Save this {'gradient' if gradient else 'direction'} as a score"
    return request_button(
        text, "save score", kind="" if gradient else "link", id="score-save", title=_SAVES
    )


def _saved_as(question: Question) -> str:
    """The column that holds the selection's score, if any. Raises `InputError` if it has none."""
    analysis = question.analysis
    values = analysis.gradient_score(question.side).values
    same = (n for n in saved_scores(analysis) if analysis.all_columns[n].dropna().equals(values))
    return next(same, "")


def _best(analysis: Analysis, name: str) -> list[Any]:
    lists = [
        html.Div([html.B(term(f"Genes that {word}", CORRELATION)), *_gene_rows(genes, word)])
        for word, genes in best_genes(analysis, name, SHOWN).items()
    ]
    about = html.P(analysis.record.derived[name].description, className="muted")
    return [about, html.Div(lists, id="score-lists")]


def _gene_rows(genes: pd.DataFrame, word: str) -> list[html.Div]:
    def line(row: Any, gene: Any) -> html.Div:
        tip = f"Colour the plot by {gene['name']}. {gene['description']}".strip()
        name = request_button(gene["name"], "colour", int(row), kind="link", title=tip)
        tone = "higher" if word == "rise" else "lower"
        return html.Div([name, html.Span(correlation_text(gene["correlation"]), className=tone)])

    return [line(*each) for each in genes.iterrows()]


def keep_score(services: Services, analysis: Analysis, score: Score, name: str) -> Props:
    """Add it to the sheet, numbered if the name is taken, and colour the plot by it."""
    column = name

    def change(record: Record) -> dict[str, Any]:
        nonlocal column
        column = free_column(record, name)
        return with_derived(record, column, score.values, score.derivation)

    undo = save(services, vars(analysis.scope), "saving a score", change)
    # The other choices follow with the study's new revision.
    colour = {"options": options([column]), "value": column}
    return undo | {"colour": colour, "gene": {"value": None}}


def _save(services: Services, question: Question) -> Props:
    analysis, side = question.analysis, question.side
    if name := _saved_as(question):
        return _show(services, question, name)
    name = f"{question.names[0] if side.origin else 'Gradient'} score"
    return keep_score(services, analysis, analysis.gradient_score(side), name)


def _show(services: Services, question: Question, name: str | None) -> Props:
    return {"colour": {"value": name or question.analysis.label or ""}, "gene": {"value": None}}


HANDLERS: dict[str, Handler] = {"save score": _save, "show score": _show}
