"""The card that shows accuracy by number of genes, and the smallest panel that is enough."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import pandas as pd
from dash import Dash, Input, Output, State, dcc, html
from scipy import sparse

from core.ranking import (
    COUNTS,
    METRICS,
    PROTOCOLS,
    RANDOM,
    CurvePlan,
    RankSettings,
    beats_guessing,
    curve_steps,
    smallest_panels,
)
from core.wording import counted
from dashboard import page, widgets
from dashboard.analysis import Analysis
from dashboard.export.downloads import serve_table, table_buttons
from dashboard.figures.gene_counts import gene_count_figure, method_title, metric_text
from dashboard.figures.theme import blank
from dashboard.genes import ranked
from dashboard.genes.answers import asked
from dashboard.genes.choice import Choice
from dashboard.jobs.following import follow, job_status
from dashboard.jobs.job import Job, Progress
from dashboard.services import Services
from dashboard.view import View

DEFAULT_METRIC, DEFAULT_PROTOCOL = "plain_accuracy", "revealed"
PROTOCOL_TITLES = {"revealed": "The same labels", "paper": "All training labels"}
# With more labels to train on than this, each fit is slow, and the curve takes longer strides.
MANY_LABELS = 250
FEW_COUNTS = (5, 10, 15, 20, 30, 50, 75, 100, 150, 200, 300)

PROTOCOL = (
    f"The same labels: {PROTOCOLS['revealed']} This is your situation if you have few labels.\n"
    f"All training labels: {PROTOCOLS['paper']} This is the semiMM paper’s protocol, and it "
    "scores higher. With all labels per class the two are the same."
)
ENOUGH = (
    "The fewest genes whose mean is within one standard error, or one point, of that ranking’s "
    "best mean. It is picked from this curve, so its score is slightly optimistic."
)
GUESSING = (
    "The AUC, averaged along the curve, is less than two standard errors above 0.5. The error "
    "allows for the overlap between splits."
)


def layout(view: View) -> html.Section:
    titles = {name: title for name, (title, _) in METRICS.items()}
    metric = view.get("genes-metric", DEFAULT_METRIC, METRICS)
    protocol = view.get("genes-protocol", DEFAULT_PROTOCOL, PROTOCOLS)
    controls = [
        widgets.field("Measure", widgets.dropdown("genes-metric", titles, metric)),
        widgets.field(
            "The classifier learns from",
            widgets.segmented("genes-protocol", PROTOCOL_TITLES, protocol),
            PROTOCOL,
        ),
        html.P(
            "Choose 2, 4 or 6 labels per class on the left to see these differ.", id="genes-hint"
        ),
    ]
    panels = html.Div([html.Div(id="genes-panels"), table_buttons("genes-panels")])
    results = [widgets.graph("genes-accuracy", 340), panels]
    return widgets.card(
        "How few genes are enough?",
        html.P(id="genes-enough"),
        job_status("genes-curve"),
        html.Div([html.Div(controls, className="row"), *results], id="genes-curve-body"),
        html.Div(id="genes-curve-notes"),
        dcc.Store("genes-settled"),
        tools=table_buttons("genes-curve"),
    )


def register(app: Dash, services: Services) -> None:
    def start(question: dict[str, Any] | None, protocol: str, *_: Any) -> Job | None:
        return curve_job(*asked(services, question), protocol) if question else None

    def show(curve: pd.DataFrame | None, question: Any, protocol: str, metric: str) -> list[Any]:
        if curve is None:
            return [blank(), None, None, None]
        choice = Choice.from_view(View(question["view"]))
        panels = smallest_panels(curve, metric)
        return [
            gene_count_figure(curve, metric, choice.method),
            _panel_table(panels, metric),
            curve_verdict(curve, panels, metric, choice.method),
            widgets.notes([how_measured(curve, choice), *curve.attrs["notes"]]),
        ]

    texts = ("genes-panels", "genes-enough", "genes-curve-notes")
    follow(
        app,
        services,
        "genes-curve",
        inputs=[
            Input("genes-settled", "data"),
            Input("genes-protocol", "value"),
            Input("genes-metric", "value"),
        ],
        outputs=[
            Output("genes-accuracy", "figure"),
            *(Output(id, "children") for id in texts),
        ],
        start=start,
        show=show,
    )

    def saved_curve(question: dict[str, Any], protocol: str) -> pd.DataFrame:
        return curve_job(*asked(services, question), protocol).result()

    def saved_panels(metric: str, *settings: Any) -> pd.DataFrame:
        return smallest_panels(saved_curve(*settings), metric)

    states = [State("genes-asked", "data"), State("genes-protocol", "value")]
    serve_table(app, "genes-curve", states, saved_curve)
    serve_table(app, "genes-panels", [State("genes-metric", "value"), *states], saved_panels)
    page.remember(app, "genes-protocol", "genes-metric")


def curve_job(analysis: Analysis, choice: Choice, protocol: str = DEFAULT_PROTOCOL) -> Job:
    """Its result is the table of `core.accuracy_by_gene_count`."""
    return Job(
        _curve_steps,
        analysis,
        methods=[*ranked.usable_methods(analysis, choice), RANDOM],
        per_class=choice.per_class or None,
        protocol=protocol if choice.per_class else DEFAULT_PROTOCOL,
        **asdict(choice.settings),
    )


def _curve_steps(
    analysis: Analysis, methods: list[str], per_class: int | None, protocol: str, **settings: Any
) -> Iterator[Progress]:
    few = per_class and protocol == "revealed"
    counts = COUNTS if few or analysis.classes.labelled.sum() <= MANY_LABELS else FEW_COUNTS
    plan = CurvePlan(
        tuple(methods), counts, per_class, protocol=protocol, settings=RankSettings(**settings)
    )
    values = analysis.prepared.values
    # Values that are still sparse were too large to correct.
    batches = None if sparse.issparse(values) else analysis.prepared.batches
    steps = curve_steps(values, analysis.classes, plan, analysis.subjects, batches)
    shown = None
    for step, curve in enumerate(steps, start=1):
        splits, left_over = divmod(step, len(methods))
        shown = shown if left_over else curve
        share = step / (len(methods) * plan.repeats)
        yield Progress(share, f"{splits} of {plan.repeats} splits tested", shown)


def curve_verdict(curve: pd.DataFrame, panels: pd.DataFrame, metric: str, method: str) -> list[Any]:
    if method not in set(panels["method"]) or curve["repeat"].nunique() < CurvePlan.repeats:
        return []
    opening = f"With {method_title(method)}, "
    if not beats_guessing(curve, method):
        doubt = html.Strong(widgets.term("no panel is reliably better than guessing", GUESSING))
        return [opening, doubt, ". Do not trust the top genes until more labels back them."]
    own = panels.set_index("method").loc[method]
    genes, most = int(own["genes"]), int(own["best_genes"])
    best = "" if genes == most else f", against {metric_text(own['best'], metric)} with {most}"
    random = curve[(curve["method"] == RANDOM) & (curve["genes"] == genes)][metric].mean()
    return [
        opening,
        html.Strong(widgets.term(f"{counted(genes, 'gene')} are enough", ENOUGH)),
        ". ",
        widgets.term(*METRICS[metric]),
        f" on held-out samples is then {metric_text(own['value'], metric)}{best}. A random "
        f"panel of {genes} reaches {metric_text(random, metric)}. ",
        widgets.button(f"Use the top {genes}", kind="quiet", data_action="useTop", data_top=genes),
    ]


def _panel_table(panels: pd.DataFrame, metric: str) -> html.Div:
    rows = [
        (method_title(method), genes, metric_text(value, metric), metric_text(best, metric))
        for method, genes, value, _, best in panels.itertuples(index=False)
    ]
    return widgets.table(["Ranking", widgets.term("Enough genes", ENOUGH), "Score", "Best"], rows)


def how_measured(curve: pd.DataFrame, choice: Choice) -> str:
    labels = f"{choice.per_class} labels per class" if choice.per_class else "all labels"
    learner = "the same labels" if curve.attrs["protocol"] == "revealed" else "all of that 60%"
    return (
        f"Means over {counted(curve['repeat'].nunique(), 'split')}. Each ranks with {labels} "
        f"from 60% of the labelled samples, trains a linear SVM on {learner}, and tests it on the "
        "other 40%. The band is one standard deviation over the splits."
    )
