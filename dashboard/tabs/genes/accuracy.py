"""The card that shows accuracy by number of genes, and the smallest panel that is enough."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import pandas as pd
from dash import Dash, Input, Output, State, dcc, html

from core.analysis import ranked
from core.analysis.analysis import Analysis
from core.analysis.choice import Choice
from core.analysis.gene_lists import gene_list, value_batches
from core.analysis.job import Job, Progress
from core.ranking import (
    COUNTS,
    LISTED,
    METRICS,
    PROTOCOLS,
    RANDOM,
    RECHOSEN,
    CurvePlan,
    RankSettings,
    curve_steps,
    list_method,
    smallest_panels,
)
from dashboard.address import View
from dashboard.figures.gene_counts import gene_count_figure, method_title, metric_text
from dashboard.figures.theme import blank
from dashboard.results.gene_counts import ENOUGH, curve_verdict, how_measured
from dashboard.services import Services
from dashboard.tabs.genes.answers import asked, pasted_genes
from dashboard.ui import state, widgets
from dashboard.ui.downloads import serve_table, table_buttons
from dashboard.ui.following import follow, job_status

DEFAULT_METRIC, DEFAULT_PROTOCOL = "balanced_accuracy", "revealed"
PROTOCOL_TITLES = {"revealed": "The same labels", "paper": "All training labels"}
# With more labels to train on than this, each fit is slow, and the curve takes longer strides.
MANY_LABELS = 250
FEW_COUNTS = (5, 10, 15, 20, 30, 50, 75, 100, 150, 200, 300)

PROTOCOL = (
    f"The same labels: {PROTOCOLS['revealed']} This is your situation if you have few labels.\n"
    f"All training labels: {PROTOCOLS['paper']} This is the semiMM paper’s protocol, and it "
    "scores higher. With all labels per class the two are the same."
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
        # The pasted list, once typing has paused.
        dcc.Store("genes-list", data=view.get("genes-pasted", "")),
        tools=table_buttons("genes-curve"),
    )


def register(app: Dash, services: Services) -> None:
    def start(question: Any, protocol: str, pasted: str | None, *_: Any) -> Job | None:
        return curve_job(*asked(services, question), protocol, pasted) if question else None

    def show(curve: pd.DataFrame | None, question: Any, *settings: Any) -> list[Any]:
        *_, metric = settings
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
            Input("genes-list", "data"),
            Input("genes-metric", "value"),
        ],
        outputs=[
            Output("genes-accuracy", "figure"),
            *(Output(id, "children") for id in texts),
        ],
        start=start,
        show=show,
    )

    def saved_curve(question: dict[str, Any], protocol: str, pasted: str) -> pd.DataFrame:
        return curve_job(*asked(services, question), protocol, pasted).result()

    def saved_panels(metric: str, *settings: Any) -> pd.DataFrame:
        return smallest_panels(saved_curve(*settings), metric)

    states = [
        State("genes-asked", "data"),
        State("genes-protocol", "value"),
        State("genes-list", "data"),
    ]
    serve_table(app, "genes-curve", states, saved_curve)
    serve_table(app, "genes-panels", [State("genes-metric", "value"), *states], saved_panels)
    state.remember(app, "genes-protocol", "genes-metric")


def curve_job(
    analysis: Analysis, choice: Choice, protocol: str = DEFAULT_PROTOCOL, pasted: str | None = None
) -> Job:
    """Its result is the table of `core.accuracy_by_gene_count`, with any pasted list first."""
    return Job(
        _curve_steps,
        analysis,
        methods=[*ranked.usable_methods(analysis, choice), RANDOM],
        genes=pasted_genes(analysis, pasted)[0].tolist() if pasted else [],
        per_class=choice.per_class or None,
        protocol=protocol if choice.per_class else DEFAULT_PROTOCOL,
        **asdict(choice.settings),
    )


def _curve_steps(
    analysis: Analysis,
    methods: list[str],
    genes: list[int],
    per_class: int | None,
    protocol: str,
    **settings: Any,
) -> Iterator[Progress]:
    few = per_class and protocol == "revealed"
    counts = COUNTS if few or analysis.classes.labelled.sum() <= MANY_LABELS else FEW_COUNTS
    listed = gene_list(analysis, genes) if genes else None
    methods = [list_method(listed), *methods] if listed else methods
    plan = CurvePlan(
        tuple(methods),
        counts,
        per_class,
        protocol=protocol,
        settings=RankSettings(**settings),
        listed=listed,
    )
    values, batches = analysis.prepared.measured, value_batches(analysis)
    steps = curve_steps(values, analysis.classes, plan, analysis.subjects, batches)
    shown = None
    for step, curve in enumerate(steps, start=1):
        splits, left_over = divmod(step, len(methods))
        shown = shown if left_over else curve
        share = step / (len(methods) * plan.repeats)
        yield Progress(share, f"{splits} of {plan.repeats} splits tested", shown)


def _panel_table(panels: pd.DataFrame, metric: str) -> html.Div:
    rows = [
        (method_title(method), genes, metric_text(value, metric), metric_text(best, metric))
        for method, genes, value, _, best in panels.itertuples(index=False)
        if method not in (LISTED, RECHOSEN)
    ]
    return widgets.table(["Ranking", widgets.term("Enough genes", ENOUGH), "Score", "Best"], rows)
