"""The cards about several studies: mean curves, paired tests, and the best and worst methods."""

from operator import attrgetter
from typing import Any

import orjson
from dash import Dash, Input, Output, html

from core.analysis.analysis import Analysis
from core.analysis.columns import default_label
from core.analysis.job import Job
from core.analysis.studies import Comparison, comparison_steps, distinct_names
from core.comparison.summary import PAPER_MEASURES, Summary
from core.evaluation.classifiers import BASELINES
from core.evaluation.measures import MEASURES, measure_columns, measure_of
from dashboard.address import View
from dashboard.figures.comparison import Panel, by_dimension, lines_to_beat
from dashboard.figures.theme import Figure
from dashboard.results.comparison import GENES, genes_title
from dashboard.results.comparison_tables import extremes_table, studies_table, tests_table
from dashboard.services import Services
from dashboard.tabs.compare.controls import Choices, follow_choices, serve_result
from dashboard.tabs.compare.pickers import measure_titles
from dashboard.ui import state
from dashboard.ui.downloads import table_buttons
from dashboard.ui.following import job_status
from dashboard.ui.widgets import card, dropdown, field, graph, notes, options, segmented, term

P_VALUES = {
    "p_t_holm": "t-test, corrected",
    "p_t": "t-test, uncorrected",
    "p_wilcoxon_holm": "Wilcoxon, corrected",
    "p_wilcoxon": "Wilcoxon, uncorrected",
}
_MEASURES = measure_titles(measure_columns(dict.fromkeys([*MEASURES, *PAPER_MEASURES])))
_OWN = ("compare-studies", "compare-mean-measure", "compare-tests-genes", "compare-p")
_TABLES = ("curves", "by_study", "tests", "extremes")
PAIRED = (
    "Each study gives one average per method. A single study is tested over its repeats, by the "
    "corrected resampled t-test. Corrected p-values allow for making 63 tests (Holm's method)."
)


def answer(analysis: Analysis, view: View) -> list[Any]:
    others = [id for id in view.get("compare-studies", []) if isinstance(id, str)]
    picker = dropdown("compare-studies", others, others, multi=True, placeholder="Add studies")
    top = [
        field(f"Compare “{analysis.record.name}” with", picker),
        html.Div(id="compare-several-summary", className="stack"),
        job_status("compare-several"),
    ]
    return [
        html.Section(top, className="card wide"),
        card(
            "Study by study",
            html.Div(id="compare-by-study", className="compare-table"),
            lead="Each method's average on all genes. ▲ marks a study's best and ▼ its worst.",
            tools=[
                dropdown(*_chosen(view, "compare-mean-measure", _MEASURES)),
                table_buttons("compare-by_study"),
            ],
            wide=True,
        ),
    ]


def cards(view: View) -> list[Any]:
    return [
        card(
            "Do more axes help?",
            graph("compare-mean-curves", 330),
            lead="Every study counts once, and bars show how much the studies differ.",
            tools=table_buttons("compare-curves"),
            wide=True,
        ),
        card(
            "Are nonlinear methods better than linear ones?",
            html.P(id="compare-tests-sentence"),
            html.Div(id="compare-tests", className="compare-table"),
            lead=[
                "Each cell is the difference between two methods, with the p-value of a ",
                term("paired test", PAIRED),
                ". ▲ marks a clear win for the nonlinear method, and ▼ for the linear one.",
            ],
            tools=[
                segmented(*_chosen(view, "compare-tests-genes", GENES)),
                dropdown(*_chosen(view, "compare-p", P_VALUES)),
                table_buttons("compare-tests"),
            ],
            wide=True,
        ),
        card(
            "Best and worst",
            html.Div(id="compare-extremes", className="compare-table"),
            lead="Averaged over the studies and the numbers of axes.",
            tools=table_buttons("compare-extremes"),
            wide=True,
        ),
    ]


def register(app: Dash, services: Services) -> None:
    def job(choices: Choices) -> Job:
        offered = _other_studies(services, choices.scope)
        others = [id for id in choices.own[0] or () if id in offered]
        analyses = [services.analysis(choices.scope)]
        analyses += [_as_last_seen(services, id, choices.scope["metric"]) for id in others]
        names = distinct_names([analysis.record.name for analysis in analyses])
        plan, repeats = choices.plan, choices.repeats
        return Job(comparison_steps, *analyses, names=names, plan=plan, repeats=repeats)

    def show(result: Comparison, choices: Choices) -> list[Any]:
        _, measure, genes, p_column = choices.own
        summary = result.summary
        tests = summary.tests[summary.tests["pruned"] == (genes == "pruned")]
        return [
            [
                html.P(summary.conclusion, className="compare-sentence"),
                html.P(choices.plan.averaging, className="lead"),
                notes(result.notes),
            ],
            summary.sentence,
            mean_figure(summary, measure, choices.plan.prune),
            studies_table(summary.by_study[~summary.by_study["pruned"]], measure),
            tests_table(tests, p_column),
            extremes_table(summary.extremes, summary.by_study["study"].nunique()),
        ]

    outputs = {
        "compare-several-summary": "children",
        "compare-tests-sentence": "children",
        "compare-mean-curves": "figure",
        **dict.fromkeys(("compare-by-study", "compare-tests", "compare-extremes"), "children"),
    }
    follow_choices(
        app,
        services,
        "compare-several",
        view="several",
        own=_OWN,
        outputs=outputs,
        start=job,
        show=show,
    )
    state.remember(app, *_OWN[:2])
    state.remember(app, *_OWN[2:])
    for name in _TABLES:
        serve_result(app, f"compare-{name}", _OWN, job, attrgetter(f"summary.{name}"))

    @app.callback(Output("compare-p", "options"), Input("compare-studies", "value"))
    def offer_tests(others: list[str] | None) -> list[Any]:
        return [
            option | {"disabled": "wilcoxon" in option["value"] and not others}
            for option in options(P_VALUES)
        ]

    @app.callback(Output("compare-studies", "options"), state.shared("compare"))
    def offer_studies(scope: dict[str, Any]) -> list[Any]:
        return options(_other_studies(services, scope))


def mean_figure(summary: Summary, measure: str, prune: float) -> Figure:
    curves = summary.curves[summary.curves["measure"] == measure]
    panels = [
        Panel(genes_title(genes, prune).capitalize(), curves[curves["pruned"] == (genes != "all")])
        for genes in GENES
    ]
    lines = lines_to_beat(measure, summary.by_study[list(BASELINES)].mean().to_dict())
    return by_dimension(panels, measure_of(measure), lines)


def _chosen(view: View, id: str, choices: dict[str, str]) -> tuple[str, dict[str, str], str]:
    return id, choices, view.get(id, next(iter(choices)), choices)


def _other_studies(services: Services, scope: dict[str, Any]) -> dict[str, str]:
    return {id: name for id, name in services.study_names().items() if id != scope["study"]}


def _as_last_seen(services: Services, study_id: str, metric: str) -> Analysis:
    """The whole study, under the label column that it was last shown with."""
    view = View(orjson.loads(services.entry(study_id).view))
    record = services.store.load(study_id)
    label = view.get("label", None)
    label = default_label(record) if label is None else label
    scope = {"study": study_id, "label": label, "metric": metric, "revision": record.revision}
    return services.analysis(scope)
