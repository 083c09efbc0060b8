"""The report's saved scores, each with the genes that follow it."""

from typing import Any

from dash import html

from core.analysis.analysis import Analysis
from core.analysis.gradients import saved_scores
from core.common.errors import InputError
from dashboard.export.report.draft import Draft, Section
from dashboard.results.score_genes import (
    AVERAGED,
    CORRELATION,
    best_genes,
    correlation_text,
    score_picture,
)
from dashboard.ui.widgets import graph, message, table, term

_METHOD = (
    "Each score says how it was made. Genes are ranked by Pearson’s correlation with it, on "
    "measured values and without p-values."
)


def articles(draft: Draft) -> Section:
    for name in (names := saved_scores(draft.analysis)):
        try:
            body = _body(draft.analysis, name)
        except InputError as error:
            body = message(str(error))
        yield html.Article([html.Header(html.H3(name)), body])
    draft.methods += [_METHOD] * bool(names)


def _body(analysis: Analysis, name: str) -> Any:
    about = html.P(analysis.record.derived[name].description)
    left = [about, graph("score-trend", 280, score_picture(analysis, name))]
    right = [
        table(
            [f"Genes that {word}", term("Correlation", CORRELATION)],
            zip(genes["name"], map(correlation_text, genes["correlation"]), strict=True),
        )
        for word, genes in best_genes(analysis, name, AVERAGED).items()
    ]
    return html.Div([html.Div(left, className="stack"), html.Div(right, className="stack")])
