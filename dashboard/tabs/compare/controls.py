"""The row of settings above the cards, and the plan that they make."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pandas as pd
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update

from core.analysis.analysis import Analysis
from core.analysis.job import Job
from core.comparison.tasks import Plan
from core.samples.columns import guess_subject
from dashboard.address import View
from dashboard.figures.theme import blank
from dashboard.results.settings import EXTRAS, MOST_DIMS, REPEATS, SHARES, comparison_plan, plan_of
from dashboard.services import Services
from dashboard.ui import state, subject
from dashboard.ui.downloads import serve_table
from dashboard.ui.edits import edit_button
from dashboard.ui.following import follow
from dashboard.ui.kappa import KAPPA, largest_kappa
from dashboard.ui.widgets import dropdown, field, message, options, segmented

VIEWS = {"one": "This study", "several": "Several studies"}
_OWN = ("compare-extras", "compare-from", "compare-to", "compare-prune", "compare-repeats")

# What `Choices.of` takes, in order. Every job of the tab follows these first.
INPUTS = [
    state.shared("compare"),
    state.shared("compare", "kappa"),
    *(Input(id, "value") for id in ("compare-view", *_OWN)),
]
STATES = [State(given.component_id, given.component_property) for given in INPUTS]

PRUNING = (
    "Some results are also given for the top genes alone: those that differ most between the "
    "classes. They are picked anew in each repeat, by t-statistic on its training samples."
)
SPLITS = (
    "Each repeat learns from a random third of the labelled samples and is tested on the rest. All "
    "methods get the same samples. More repeats give steadier scores and take longer."
)


class Choices(NamedTuple):
    """The values of `INPUTS`. `own` holds whatever a callback follows after them."""

    scope: dict[str, Any]
    view: str
    plan: Plan
    repeats: int
    own: list[Any]

    @classmethod
    def of(cls, *values: Any) -> "Choices":
        scope, kappa, view, extras, low, high, percent, repeats, *own = values
        return cls(scope, view, plan_of(kappa, extras, low, high, percent), repeats, own)


def follow_choices(
    app: Dash,
    services: Services,
    name: str,
    *,
    view: str,
    own: Sequence[str],
    outputs: dict[str, str],
    start: Callable[[Choices], Job | None],
    show: Callable[[Any, Choices], Sequence[Any]],
) -> None:
    """`follow` for a job that runs only while `view` shows. `own` are further controls' ids.

    Redrawing hidden curves would slow the eigenplot. The scorers keep what was done meanwhile.
    """

    def start_if_shown(tab: str, *values: Any) -> Job | None:
        choices = Choices.of(*values)
        return start(choices) if (tab, choices.view) == ("compare", view) else None

    def show_or_clear(result: Any, tab: str, *values: Any) -> Sequence[Any]:
        if tab != "compare":
            return [no_update] * len(outputs)
        if result is None:
            return [blank() if prop == "figure" else None for prop in outputs.values()]
        return show(result, Choices.of(*values))

    follow(
        app,
        services,
        name,
        inputs=[Input("tab", "data"), *INPUTS, *(Input(id, "value") for id in own)],
        outputs=[Output(*output) for output in outputs.items()],
        start=start_if_shown,
        show=show_or_clear,
    )


def serve_result(
    app: Dash,
    name: str,
    own: Sequence[str],
    job: Callable[[Choices], Job],
    table: Callable[[Any], pd.DataFrame] = lambda result: result,
) -> None:
    """Answer `table_buttons(name)` with a table of the job's result."""
    states = [*STATES, *(State(id, "value") for id in own)]
    serve_table(app, name, states, lambda *values: table(job(Choices.of(*values)).result()))


def layout(analysis: Analysis, view: View) -> html.Div:
    controls = [
        segmented("compare-view", VIEWS, view.get("compare-view", "one", VIEWS)),
        *subject.layout("compare", "Subjects", analysis.record),
    ]
    hint = html.Div(_subject_hint(analysis), id="compare-subject-hint")
    return html.Div([html.Div(controls, className="row"), hint], id="compare-controls")


def settings(analysis: Analysis, view: View) -> html.Div:
    def choice(name: str, choices: Any, value: int) -> dcc.Dropdown:
        return dropdown(f"compare-{name}", choices, value)

    plan, repeats = comparison_plan(view, analysis)
    kappa, dims = plan.kappa, range(1, MOST_DIMS + 1)
    kappas = _kappas(analysis, kappa)
    extras = [name for name in EXTRAS if name in plan.methods]
    controls = [
        field(
            "Neighbours (κ)", dropdown("compare-neighbours", kappas, min(kappa, kappas[-1])), KAPPA
        ),
        field("Fewest axes", choice("from", dims, plan.dims[0])),
        field("Most axes", choice("to", dims, plan.dims[-1])),
        field("Top genes", choice("prune", SHARES, round(100 * plan.prune)), PRUNING),
        field("Repeats", choice("repeats", REPEATS, repeats), SPLITS),
        field(
            "Also compare",
            dropdown("compare-extras", EXTRAS, extras, multi=True, placeholder="No other method"),
        ),
    ]
    return html.Div(controls, id="compare-settings", className="row")


def register(app: Dash, services: Services) -> None:
    state.remember(app, "compare-view")
    state.remember(app, *_OWN)
    app.clientside_callback(
        ClientsideFunction("compare", "syncKappa"),
        Output("compare-neighbours", "value"),
        Input("compare-neighbours", "value"),
        state.shared("compare", "kappa"),
    )

    @app.callback(
        Output("compare-subject-hint", "children"),
        Output("compare-neighbours", "options"),
        state.shared("compare"),
        State("kappa", "value"),
        prevent_initial_call=True,
    )
    def follow_study(scope: dict[str, Any], kappa: int) -> Any:
        analysis = services.analysis(scope)
        return _subject_hint(analysis), options(_kappas(analysis, kappa))


def _kappas(analysis: Analysis, asked: int) -> range:
    return range(2, largest_kappa(analysis, asked) + 1)


def _subject_hint(analysis: Analysis) -> Any:
    if analysis.record.subject or not (seen := guess_subject(analysis.record.study.obs)):
        return None
    sentence = (
        f"“{seen}” seems to say which samples come from the same subject. Until it is chosen under "
        "Subjects, the scores below may be too high."
    )
    use = edit_button(f"Use “{seen}”", "subject", {"value": seen})
    return message([sentence, use], "warning")
