"""The cards about the open study: the advice, the scorecard, and the curves by dimension."""

from typing import Any

import pandas as pd
from dash import Dash, html

from core.embeddings import METHODS
from core.evaluation.measures import MEASURES, measure_columns, measure_of
from core.evaluation.scorecard import mean_curves
from core.wording import counted
from dashboard import page
from dashboard.columns import DRAWN_LABELS
from dashboard.compare.controls import MOST_DIMS, Choices, follow_choices, serve_result
from dashboard.compare.pickers import measure_dropdown
from dashboard.compare.tables import scorecard_table
from dashboard.compare.work import Assessment, assessment_steps
from dashboard.export.downloads import table_buttons
from dashboard.figures.comparison import Panel, by_dimension, lines_to_beat
from dashboard.figures.theme import Figure, blank
from dashboard.jobs.following import job_status
from dashboard.jobs.job import Job
from dashboard.services import Services
from dashboard.view import View
from dashboard.widgets import button, card, dropdown, graph, message, notes, segmented

GENES = {"all": "All genes", "pruned": "Pruned"}
ACCURACIES = {"balanced_accuracy": "Balanced", "accuracy": "Plain"}
_CLASSIFIERS = {"": "SVM", "c45_": "C4.5"}
_OWN = ("compare-at", "compare-genes", "compare-accuracy-kind", "compare-measure")
_HEADLINES = {"clear": "Recommended", "tied": "No single winner", "chance": "Nothing to recommend"}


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
    page.remember(app, *_OWN)
    serve_result(app, "compare-scores", _OWN, job, all_rows)


def advice(result: Assessment, drawn_labels: bool = False) -> list[Any]:
    said = notes([*filter(None, [result.why_unlabelled]), *result.notes])
    if (found := result.recommendation) is None:
        return [
            html.H2("Which embedding should I trust?"),
            html.P("Working it out…", className="compare-sentence muted"),
            said,
        ]
    title = _HEADLINES[found.kind] + ("" if result.lines else ", judged without labels")
    use = button(
        f"Show {METHODS[found.method].short_title} in Explore",
        "compare-use",
        "primary",
        data_action="followAdvice",
        data_method=found.method,
        data_kappa=found.kappa,
    )
    return [
        html.H2(title, className=found.kind),
        html.P(found.sentence, className="compare-sentence"),
        None if found.kind == "chance" else use,
        message(DRAWN_LABELS, "warning") if drawn_labels else None,
        html.P(found.explanation, className="lead"),
        said,
    ]


def scorecard_columns(rows: pd.DataFrame) -> list[str]:
    """Tightness is given for each of two classes, and averaged over more."""
    if "accuracy" not in rows:
        return measure_columns(rows)
    found = measure_columns(dict.fromkeys([*MEASURES, *rows]))
    if sum(column.startswith("radius:") for column in found) > 2:
        return list(MEASURES)
    return [column for column in found if column not in ("radius", "spread")]


def accuracy_figure(result: Assessment, kind: str, prune: float) -> Figure:
    if not result.lines:
        return blank(result.why_unlabelled)
    panels = [
        _panel(f"{classifier}, {genes_title(genes, prune)}", result, genes, prefix + kind)
        for prefix, classifier in _CLASSIFIERS.items()
        for genes in GENES
    ]
    title = "Balanced accuracy" if "balanced" in kind else "Accuracy"
    return by_dimension(panels, measure_of(kind), lines_to_beat(kind, result.lines), title)


def validity_figure(result: Assessment, measure: str, prune: float) -> Figure:
    halves = GENES if result.lines else ["all"]
    panels = [_panel(genes_title(g, prune).capitalize(), result, g, measure) for g in halves]
    return by_dimension(panels, measure_of(measure), {})


def genes_title(genes: str, prune: float) -> str:
    return "all genes" if genes == "all" else f"pruned to {prune:.0%}"


def all_rows(result: Assessment) -> pd.DataFrame:
    return pd.concat(result.rows, names=["genes"]).reset_index("genes").reset_index(drop=True)


def _panel(title: str, result: Assessment, genes: str, measure: str) -> Panel:
    rows = result.rows.get(genes)
    known = rows is not None and measure in rows
    return Panel(title, mean_curves(rows, measure) if known else None)
