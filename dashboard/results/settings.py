"""From the address bar to core's settings, for the tabs, the exports and the commands alike."""

from dataclasses import fields
from typing import Any

from core.analysis.analysis import Analysis
from core.analysis.assessment import default_repeats
from core.analysis.settings import LABELS_PER_CLASS, RANGES, CurveOptions, RankingOptions
from core.comparison.tasks import Plan
from core.embeddings import METHODS
from core.ranking import METRICS, PROTOCOLS, RANKINGS
from dashboard.address import View
from dashboard.results.picture import initial_kappa

RANKING_CONTROLS = tuple(f"genes-{field.name}" for field in fields(RankingOptions))
SURVIVAL_CONTROLS = {"time": "survival-time", "event": "survival-event"}
MOST_DIMS = 20
EXTRAS = {name: m.short_title for name, m in METHODS.items() if m.available and not m.standard}
SHARES = {percent: f"{percent}%" for percent in (1, 2, 5, 10, 15, 20, 25, 30, 40, 50, 75)}
REPEATS = (3, 5, 10, 20, 50)


def ranking_options(view: View) -> RankingOptions:
    chosen = _read(view, "genes", RankingOptions, method=RANKINGS, per_class=LABELS_PER_CLASS)
    for name, (low, high) in RANGES.items():
        chosen[name] = type(getattr(RankingOptions, name))(min(max(chosen[name], low), high))
    return RankingOptions(**chosen)


def curve_options(view: View) -> CurveOptions:
    return CurveOptions(**_read(view, "genes", CurveOptions, protocol=PROTOCOLS, metric=METRICS))


def survival_columns(view: View) -> dict[str, Any]:
    """Until the user chooses, the address may name the columns."""
    return {
        part: str(name) for part, id in SURVIVAL_CONTROLS.items() if (name := view.get(id, None))
    }


def comparison_plan(view: View, analysis: Analysis) -> tuple[Plan, int]:
    """What is compared, and over how many splits."""
    dims = range(1, MOST_DIMS + 1)
    plan = plan_of(
        initial_kappa(view),
        view.get("compare-extras", []),
        view.get("compare-from", Plan.dims[0], dims),
        view.get("compare-to", Plan.dims[-1], dims),
        view.get("compare-prune", round(100 * Plan.prune), SHARES),
    )
    return plan, view.get("compare-repeats", default_repeats(analysis), REPEATS)


def plan_of(kappa: int, extras: list[str] | None, low: int, high: int, percent: int) -> Plan:
    methods = (*Plan.methods, *(name for name in EXTRAS if name in (extras or ())))
    return Plan(methods, tuple(range(min(low, high), max(low, high) + 1)), kappa, percent / 100)


def _read(view: View, tab: str, settings: Any, **choices: Any) -> dict[str, Any]:
    """Each field of the dataclass `settings`, from the control of its name."""
    return {
        field.name: view.get(f"{tab}-{field.name}", field.default, choices.get(field.name))
        for field in fields(settings)
    }
