"""The tab's tables and sentences, as pure functions of results."""

from typing import Any

import pandas as pd
from dash import html

from core.common.wording import p_text
from core.comparison.summary import PAPER_MEASURES
from core.embeddings import METHODS
from core.evaluation.c45_rules import ReadableRules
from core.evaluation.measures import Measure, measure_of
from core.evaluation.scorecard import marks, scorecard
from core.stats.inference import ALPHA
from dashboard.figures.comparison import METHOD_STYLES
from dashboard.ui.widgets import table, term

_SIGNS = {"best": "▲ ", "worst": "▼ ", "": ""}


def number(value: float, measure: Measure, sign: str = "") -> str:
    if pd.isna(value):
        return "–"
    return (f"{value:{sign}.1%}" if measure.share else f"{value:{sign}.3f}").replace("-", "−")


def heading(column: str) -> html.Span:
    measure = measure_of(column)
    way = "Higher" if measure.larger_is_better else "Lower"
    return term(measure.title, f"{measure.definition} {way} is better.")


def method_name(method: str) -> html.Span:
    dot = html.I(className="compare-dot", style={"background": METHOD_STYLES[method].colour})
    return html.Span([dot, term(METHODS[method].short_title, METHODS[method].description)])


def scorecard_table(rows: pd.DataFrame, dims: int, expected: list[str]) -> html.Div:
    """`expected` columns keep their place while they are still being computed."""
    card = scorecard(rows, dims).set_index(["method", "measure"])

    def cell(method: str, column: str) -> Any:
        if (method, column) not in card.index:
            return html.Td("…" if column not in rows else "–", className="muted")
        mean, sd, mark = card.loc[(method, column)]
        measure = measure_of(column)
        spread = "" if not sd > 1e-9 else f" ± {sd * 100:.0f}" if measure.share else f" ± {sd:.2f}"
        words: list[Any] = [_SIGNS[mark] + number(mean, measure), html.Small(spread)]
        return html.Td(words, className=mark, title=mark.capitalize() or None)

    methods = rows["method"].unique()
    body = ([method_name(m), *(cell(m, column) for column in expected)] for m in methods)
    return table(["Method", *map(heading, expected)], body)


def rules_table(rules: ReadableRules) -> html.Div:
    def right(hits: int, total: int) -> str:
        return f"{hits} of {total}" if total else "–"

    body = (
        [
            ("" if rule.condition == "otherwise" else "if ") + rule.condition,
            html.B(rule.outcome),
            right(rule.train_right, rule.train),
            right(rule.test_right, rule.test),
        ]
        for rule in rules.table.itertuples()
    )
    return table(["Rule", "Class", "Right on training samples", "Right on test samples"], body)


def tests_table(tests: pd.DataFrame, p_column: str) -> html.Div:
    """Nine pairs by seven measures: the nonlinear method's lead, and its p-value."""

    def cell(test: Any) -> html.Td:
        p = getattr(test, p_column)
        shown = "" if pd.isna(p) else f" {p_text(p)}"
        mark = "" if not p < ALPHA else "best" if test.favours == "nonlinear" else "worst"
        lead = number(test.difference, measure_of(test.measure), "+")
        return html.Td([_SIGNS[mark] + lead, html.Small(shown)], className=mark)

    body = (
        [
            f"{METHODS[nonlinear].short_title} minus {METHODS[linear].short_title}",
            *map(cell, pair.itertuples()),
        ]
        for (linear, nonlinear), pair in tests.groupby(["linear", "nonlinear"], sort=False)
    )
    return table(["Pair", *map(heading, PAPER_MEASURES)], body)


def extremes_table(extremes: pd.DataFrame, studies: int) -> html.Div:
    def cell(row: pd.Series, mark: str) -> Any:
        if not row[mark]:
            return "All equal"
        value = number(row[f"{mark}_value"], measure_of(row["measure"]))
        count = f", {mark} in {row[f'{mark}_in_studies']} of {studies}" if studies > 1 else ""
        return [row[mark], html.Small(f" {value}{count}")]

    body = (
        [
            heading(measure),
            *(cell(r, mark) for _, r in both.iterrows() for mark in ("best", "worst")),
        ]
        for measure, both in extremes.groupby("measure", sort=False)
    )
    return table(["Measure", "Best", "Worst", "Best on top genes", "Worst on top genes"], body)


def studies_table(by_study: pd.DataFrame, column: str) -> html.Div:
    """Each study's mean of one measure over dimensions and splits, by method."""
    means = by_study.pivot_table(column, "study", "method", sort=False)
    measure = measure_of(column)

    def cells(values: pd.Series) -> list[html.Td]:
        marked = zip(values, marks(values, pd.Series(column, index=values.index)), strict=True)
        return [html.Td(_SIGNS[m] + number(value, measure), className=m) for value, m in marked]

    body = ([study, *cells(values)] for study, values in means.iterrows())
    return table(["Study", *map(method_name, means.columns)], body)
