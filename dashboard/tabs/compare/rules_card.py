"""The card that shows C4.5's rules for one embedding."""

from typing import Any

from dash import Dash, html

from core.analysis.assessment import rules_steps
from core.analysis.job import Job
from core.embeddings import METHODS
from core.evaluation.c45_rules import ReadableRules
from dashboard.address import View
from dashboard.results.comparison import one_setting
from dashboard.results.comparison_tables import rules_table
from dashboard.services import Services
from dashboard.tabs.compare.controls import Choices, follow_choices, serve_result
from dashboard.ui import state
from dashboard.ui.downloads import table_buttons
from dashboard.ui.following import job_status
from dashboard.ui.widgets import card, dropdown, term

_OWN = ("compare-rules-method", "compare-at", "compare-genes")
C45 = (
    "The rules come from C4.5, which builds a decision tree on the training samples and keeps only "
    "the conditions that help."
)


def layout(view: View) -> Any:
    method = view.get("compare-rules-method", "pca", METHODS)
    return card(
        term("Simple rules that tell the classes apart", C45),
        job_status("compare-rules"),
        html.Div(id="compare-rules", className="stack compare-table"),
        tools=[
            dropdown("compare-rules-method", {method: METHODS[method].short_title}, method),
            table_buttons("compare-rules"),
        ],
        wide=True,
    )


def register(app: Dash, services: Services) -> None:
    def job(choices: Choices) -> Job:
        (method, at, genes), plan = choices.own, choices.plan
        return Job(
            rules_steps,
            services.analysis(choices.scope),
            method=method,
            kappa=plan.kappa,
            dims=plan.nearest_dims(at),
            prune=plan.prune if genes == "pruned" else None,
        )

    def show(rules: ReadableRules, choices: Choices) -> list[Any]:
        (method, at, genes), plan = choices.own, choices.plan
        lead = (
            f"These rules put {rules.accuracy:.0%} of the test samples in the right class. Read "
            "from the top: the first rule that fits a sample names its class. They come from the "
            f"first repeat of {METHODS[method].short_title} ({one_setting(plan, at, genes)})."
        )
        return [[html.P(lead, className="lead"), rules_table(rules)]]

    outputs = {"compare-rules": "children"}
    follow_choices(
        app, services, "compare-rules", view="one", own=_OWN, outputs=outputs, start=job, show=show
    )
    state.remember(app, "compare-rules-method")
    serve_result(app, "compare-rules", _OWN, job, lambda rules: rules.table)
