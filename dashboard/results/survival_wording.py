"""What is said of survival. A conclusion follows the adjusted hazard ratio if there is one."""

from typing import Any

import numpy as np

from core.common.wording import class_title, counted, listed, p_text
from core.outcomes.curves import Curve
from core.outcomes.hazards import CONSTANT, IS_COMPARED, SAME_AS_COMPARED, Hazards
from core.outcomes.models import CoxModel
from core.outcomes.survival import ClassSurvival, Survival
from core.stats.inference import ALPHA
from dashboard.figures.forest import ratio_text

HAZARD_RATIO = (
    "A hazard ratio of 2 means twice the risk of the event at any moment, 0.5 half, and 1 no "
    "difference. An adjusted ratio compares subjects who are alike in the covariates. It holds for "
    "a group or gene chosen without looking at outcomes; trying many will turn up a small p-value "
    "by chance."
)
METHOD = (
    "Hazard ratios are from Cox regression with Efron’s method for ties, plain and adjusted on the "
    "same subjects; proportional hazards were checked by a score test on Kaplan-Meier time."
)
NUMBER_METHOD = (
    "Scores and genes enter it per standard deviation, and their curves part at the median; no "
    "other cut was tried."
)
SIDES = "the group", "the rest"


def group_conclusion(found: Survival, names: tuple[str, str] = SIDES) -> str:
    ours, theirs = names
    unclear = f"survival does not clearly differ between {ours} and {theirs}"
    clear = f"survival is {{how}} in {ours} than in {theirs}"
    if found.hazards:
        return _conclusion(found.hazards, clear, unclear)
    how = "shorter" if found.group.events > found.expected_events else "longer"
    return _unmodelled(found.p_value, clear.replace("{how}", how, 1), unclear)


def conclusion(found: ClassSurvival, what: str = "groups") -> str:
    """For a number, or for classes, which are called `what`."""
    unclear = f"survival does not clearly differ between these {len(found.curves)} {what}"
    clear = f"survival differs between these {len(found.curves)} {what}"
    if not (hazards := found.hazards):
        return _unmodelled(found.p_value, clear, unclear)
    rows = hazards.final.compared
    term, level, reference = rows[["term", "level", "reference"]].iloc[0]
    if not reference:
        clear = f"survival is {{how}} where “{term}” is higher"
        return _conclusion(hazards, clear, f"survival does not clearly follow “{term}”")
    if len(rows) == 1:
        ours, theirs = (f"“{class_title(term, name)}”" for name in (level, reference))
        unclear = f"survival does not clearly differ between {ours} and {theirs}"
        return _conclusion(hazards, f"survival is {{how}} in {ours} than in {theirs}", unclear)
    said = _conclusion(hazards, clear, unclear)
    if hazards.final.p_value < ALPHA and rows["p_value"].notna().any():
        row = rows.loc[rows["p_value"].idxmin()]
        how = "worse" if row["hazard_ratio"] > 1 else "better"
        said += f" Most clearly, “{row['level']}” fares {how} than “{reference}” ({_ratio(row)})."
    return said


def curves_sentence(found: Survival | ClassSurvival, names: tuple[str, str] = SIDES) -> str:
    """What the curves show, which no covariate changes."""
    test = f"The curves are not adjusted (log-rank p = {found.p_value:.2g})."
    if isinstance(found, ClassSurvival):
        curves = found.curves.values()
        subjects, events = sum(c.n for c in curves), sum(c.events for c in curves)
        return f"{test} Of {counted(subjects, 'subject')}, {events:,} had the event."
    (ours, theirs), group = names, found.group
    return (
        f"{test} In {ours}, {group.events:,} of {group.n:,} had the event, such as death or "
        f"relapse; equal risk would give {found.expected_events:.1f}. The median of "
        f"“{found.time_title}” is {_median(group)} in {ours} and {_median(found.other)} in "
        f"{theirs}."
    )


def proportional_note(hazards: Hazards | None) -> list[str]:
    """That the check was passed. `Hazards.notes` says if it was not."""
    p_value = hazards.final.proportional["p_value"].iat[0] if hazards else np.nan
    passed = "There is no clear sign that the hazard ratio changes over time (check of "
    return [f"{passed}proportional hazards, {p_text(p_value)})."] if p_value >= ALPHA else []


def _conclusion(hazards: Hazards, clear: str, unclear: str) -> str:
    final, plain = hazards.final, hazards.plain
    finding = clear.replace("{how}", _how(final), 1) if final.p_value < ALPHA else unclear
    if hazards.adjusted is None:
        return f"S{finding[1:]} ({_figures(plain)}).{_caveat(hazards)}"
    allowed = listed(_title(hazards, name) for name in hazards.covariates)
    said = f"Allowing for {allowed}, {finding} ({_figures(final)})."
    if plain.p_value < ALPHA <= final.p_value:
        seems = f"it seems {_how(plain)}" if len(plain.ratios) == 1 else "it seems to"
        said += f" Unadjusted, {seems} ({_figures(plain, False)}), but that may be owed to "
        said += "these." if hazards.covariates[1:] else f"{allowed}."
    else:
        said += f" Unadjusted: {_figures(plain, False)}."
    return said + _caveat(hazards)


def _caveat(hazards: Hazards) -> str:
    """What limits the conclusion belongs in it, and not only in a note."""
    harmless = IS_COMPARED, CONSTANT
    left = {_title(hazards, n): why for n, why in hazards.left_out.items() if why not in harmless}
    same = listed(name for name, why in left.items() if why == SAME_AS_COMPARED)
    other = listed(name for name, why in left.items() if why != SAME_AS_COMPARED)
    said = f" This cannot be told apart from {same}." if same else ""
    said += f" It could not be adjusted for {other}." if other else ""
    if hazards.final.compared["low"].isna().any():
        said += " A group has too few events for a hazard ratio, so this is only a rough guide."
    drifts = bool(hazards.final.proportional["p_value"].iat[0] < ALPHA)
    return said + " The difference in risk changes over time, so look at the curves too." * drifts


def _unmodelled(p_value: float, clear: str, unclear: str) -> str:
    finding = clear if p_value < ALPHA else unclear
    return f"There are too few events for a hazard ratio. By the unadjusted curves, {finding}."


def _title(hazards: Hazards, name: str) -> str:
    kind = hazards.kinds.get(name)
    return name if kind == name.lower() else f"{kind} (“{name}”)" if kind else f"“{name}”"


def _how(model: CoxModel) -> str:
    return "shorter" if model.ratios["hazard_ratio"].iat[0] > 1 else "longer"


def _figures(model: CoxModel, in_full: bool = True) -> str:
    row, test = model.compared.iloc[0], p_text(model.p_value)
    if len(model.compared) > 1 or np.isnan(row["low"]):
        return test
    return (
        f"{_ratio(row)}, {test}"
        if in_full
        else f"hazard ratio {ratio_text(row['hazard_ratio'])}, {test}"
    )


def _ratio(row: Any) -> str:
    ratio, low, high = (ratio_text(row[name]) for name in ("hazard_ratio", "low", "high"))
    per = "" if row["reference"] else f" {row['level']}"
    return f"hazard ratio {ratio}{per}, 95% interval {low} to {high}"


def _median(curve: Curve) -> str:
    return "not reached" if curve.median is None else f"{round(curve.median, 1):,g}"
