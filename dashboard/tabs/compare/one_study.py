"""The cards about the open study: the advice, the scorecard, and the curves by dimension."""

from typing import Any

from dash import Dash, html

from core.analysis.assessment import Assessment, assessment_steps
from core.analysis.job import Job
from core.common.wording import counted
from core.evaluation.measures import measure_of
from dashboard.address import View
from dashboard.results.comparison import (
    ACCURACIES,
    GENES,
    accuracy_figure,
    advice,
    all_rows,
    scorecard_columns,
    validity_figure,
)
from dashboard.results.comparison_tables import scorecard_table
from dashboard.services import Services
from dashboard.tabs.compare.controls import MOST_DIMS, Choices, follow_choices, serve_result
from dashboard.tabs.compare.pickers import measure_dropdown
from dashboard.ui import state
from dashboard.ui.downloads import table_buttons
from dashboard.ui.following import job_status
from dashboard.ui.widgets import card, dropdown, graph, message, segmented

_OWN = ("compare-at", "compare-genes", "compare-accuracy-kind", "compare-measure")


def cards(view: View) -> list[Any]:
    at = view.get("compare-at", 3, range(1, MOST_DIMS + 1))
    kind = view.get("compare-accuracy-kind", "balanced_accuracy", ACCURACIES)
    focus = [
        dropdown("compare-at", {at: counted(at, "dimension")}, at),
        segmented("compare-genes", GENES, view.get("compare-genes", "all", GENES)),
        table_buttons("compare-scores"),
    ]
    return [
        html.Section(
            [html.Div(id="compare-advice"), job_status("compare-study")], className="card wide"
        ),
        card(
            "Scorecard",
            html.Div(id="compare-scorecard", className="compare-table"),
            lead="Mean ± standard deviation over repeats. ▲ marks the best method and ▼ the worst; "
            "a gap smaller than the spread means little.",
            tools=focus,
            wide=True,
        ),
        card(
            "Accuracy by dimension",
            graph("compare-accuracy", 330),
            lead="How well each embedding's first axes predict the labels of samples that the "
            "classifier never saw. Bars show the spread over splits.",
            tools=segmented("compare-accuracy-kind", ACCURACIES, kind),
            wide=True,
        ),
        card(
            "Validity by dimension",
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
        plan, rows = choices.plan, result.rows.get(genes if result.lines else "all")
        columns = scorecard_columns(result.rows["all"])
        measure = measure if measure in result.rows["all"] else columns[-1]
        return [
            advice(result, services.analysis(choices.scope).label_is_drawn),
            message("Computing…", "empty")
            if rows is None
            else scorecard_table(rows, plan.nearest_dims(at), columns),
            accuracy_figure(result, kind, plan.prune),
            validity_figure(result, measure, plan.prune),
            measure_of(measure).definition,
        ]

    outputs = {
        "compare-advice": "children",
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
