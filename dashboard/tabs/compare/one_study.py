"""The cards about the open study: the advice, the scorecard, and the lesser measures."""

from typing import Any

from dash import Dash, html

from core.analysis.assessment import Assessment, assessment_steps
from core.analysis.job import Job
from core.evaluation.measures import measure_of
from dashboard.address import View
from dashboard.results.comparison import (
    ACCURACIES,
    GENES,
    accuracy_figure,
    all_rows,
    axes,
    one_setting,
    scorecard_columns,
    validity_figure,
)
from dashboard.results.comparison_advice import advice, standings_table
from dashboard.results.comparison_tables import scorecard_table
from dashboard.services import Services
from dashboard.tabs.compare.controls import MOST_DIMS, Choices, follow_choices, serve_result
from dashboard.tabs.compare.pickers import measure_dropdown, shown_measure
from dashboard.ui import state
from dashboard.ui.downloads import table_buttons
from dashboard.ui.following import job_status
from dashboard.ui.widgets import card, dropdown, graph, message, segmented

_OWN = ("compare-at", "compare-genes", "compare-accuracy-kind", "compare-measure")


def answer() -> list[Any]:
    return [
        html.Section(
            [html.Div(id="compare-advice"), job_status("compare-study")], className="card wide"
        ),
        card(
            "Scorecard",
            html.Div(id="compare-standings", className="compare-table"),
            lead="Each method is shown at the setting that suits it best. With Euclidean distance "
            "MDS draws the same picture as PCA, so it has no row of its own.",
            wide=True,
        ),
    ]


def cards(view: View) -> list[Any]:
    at = view.get("compare-at", 3, range(1, MOST_DIMS + 1))
    kind = view.get("compare-accuracy-kind", "balanced_accuracy", ACCURACIES)
    focus = [
        dropdown("compare-at", {at: axes(at)}, at),
        segmented("compare-genes", GENES, view.get("compare-genes", "all", GENES)),
        table_buttons("compare-scores"),
    ]
    return [
        card(
            html.Span(["Every measure at one setting: ", html.Span(id="compare-setting")]),
            html.Div(id="compare-scorecard", className="compare-table"),
            lead="This setting may not suit every method, so the order can differ from the "
            "scorecard's. ▲ marks the best and ▼ the worst. A gap smaller than the ± (standard "
            "deviation between repeats) means little.",
            tools=focus,
            wide=True,
        ),
        card(
            "Do more axes help?",
            graph("compare-accuracy", 330),
            lead="The share of test samples put in the right class, at the κ chosen above. Bars "
            "show how much it varies between repeats.",
            tools=segmented("compare-accuracy-kind", ACCURACIES, kind),
            wide=True,
        ),
        card(
            "How clear is the picture?",
            html.P(id="compare-measure-lead", className="lead compare-two-lines"),
            graph("compare-validity", 330),
            tools=measure_dropdown("compare-measure", view, "icd"),
        ),
    ]


def register(app: Dash, services: Services) -> None:
    def job(choices: Choices) -> Job:
        analysis = services.analysis(choices.scope)
        return Job(assessment_steps, analysis, plan=choices.plan, repeats=choices.repeats)

    def show(result: Assessment, choices: Choices) -> list[Any]:
        at, genes, kind, measure = choices.own
        genes = genes if result.lines else "all"
        plan, rows, found = choices.plan, result.rows.get(genes), result.recommendation
        columns = scorecard_columns(result.rows["all"])
        measure = shown_measure(measure, result.rows["all"], "icd")
        return [
            advice(result, services.analysis(choices.scope).label_is_drawn),
            standings_table(found) if found else message("Computing…", "empty"),
            one_setting(plan, at, genes),
            message("Computing…", "empty")
            if rows is None
            else scorecard_table(rows, plan.nearest_dims(at), columns),
            accuracy_figure(result, kind, plan.prune),
            validity_figure(result, measure, plan.prune),
            measure_of(measure).definition,
        ]

    outputs = {
        "compare-advice": "children",
        "compare-standings": "children",
        "compare-setting": "children",
        "compare-scorecard": "children",
        "compare-accuracy": "figure",
        "compare-validity": "figure",
        "compare-measure-lead": "children",
    }
    follow_choices(
        app, services, "compare-study", view="one", own=_OWN, outputs=outputs, start=job, show=show
    )
    state.remember(app, *_OWN)
    serve_result(app, "compare-scores", _OWN, job, all_rows)
