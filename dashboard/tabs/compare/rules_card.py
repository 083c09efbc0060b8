"""The card that shows C4.5's rules for one embedding."""

from typing import Any

from dash import Dash, html

from core.analysis.assessment import rules_steps
from core.analysis.job import Job
from core.common.wording import counted
from core.embeddings import METHODS
from core.evaluation.c45_rules import ReadableRules
from dashboard.address import View
from dashboard.results.comparison import genes_title
from dashboard.results.comparison_tables import rules_table
from dashboard.services import Services
from dashboard.tabs.compare.controls import Choices, follow_choices, serve_result
from dashboard.ui import state
from dashboard.ui.downloads import table_buttons
from dashboard.ui.following import job_status
from dashboard.ui.widgets import card, dropdown, term

_OWN = ("compare-rules-method", "compare-at", "compare-genes")
C45 = (
    "C4.5 grows a decision tree, prunes it, turns each path into a rule, drops the conditions that "
    "do not help, and keeps only the rules that pay for their length."
)


def layout(view: View) -> Any:
    method = view.get("compare-rules-method", "pca", METHODS)
    return card(
        term("C4.5's rules", C45),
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
            f"Learnt from the first split of {METHODS[method].short_title} in "
            f"{counted(plan.nearest_dims(at), 'dimension')}, {genes_title(genes, plan.prune)}, as "
            "chosen on the scorecard. The first rule that fits a sample names its class, and is "
            f"right for {rules.accuracy:.0%} of that split's test samples."
        )
        return [[html.P(lead, className="lead"), rules_table(rules)]]

    outputs = {"compare-rules": "children"}
    follow_choices(
        app, services, "compare-rules", view="one", own=_OWN, outputs=outputs, start=job, show=show
    )
    state.remember(app, "compare-rules-method")
    serve_result(app, "compare-rules", _OWN, job, lambda rules: rules.table)
