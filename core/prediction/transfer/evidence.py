"""The three questions that are put to each group in another study, and their answers in words."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from core.common.wording import counted, listed, p_text
from core.outcomes.survival import Survival
from core.prediction.transfer.contents import Prognosis
from core.prediction.transfer.presence import FEWEST_EACH_SIDE, Coherence, find_gap
from core.prediction.transfer.results import Evidence
from core.stats.association import auc_p_value
from core.stats.inference import ALPHA, auc

# Markers must keep this share of their correlation, and this share of them their direction.
KEPT_CORRELATION, LEAST_AGREEING = 1 / 3, 0.85
# The first study's figure is flattered by the choice of markers, so this much always suffices.
AMPLE_CORRELATION = 0.2
# Cut in two, a flat or a skewed gradient has sides 3 to 4.5 deviations apart.
WIDE_GAP = 5.0
# How well a gap must match the assigned classes (phi), and a score the study's labels (AUC).
LEAST_MATCH, LEAST_AUC = 0.3, 0.7
# With fewer events, a difference that is not seen says nothing.
FEW_EVENTS = 20
# With a smaller share of its samples like the first study's, a class has drawn something else.
LEAST_FAMILIAR = 1 / 4

# Whether the samples in a mask are a distinct group by the new study's own verdict.
Judge = Callable[[np.ndarray], bool]


class Known(NamedTuple):
    """The new study's own labels: 1 for the class, 0 for another, and -1 for none."""

    column: str
    sides: np.ndarray


class Presence(NamedTuple):
    """Whether a class is there, and what of that can overrule its markers and its survival."""

    evidence: Evidence
    confirmed_by_labels: bool = False
    opposed_by_labels: bool = False
    all_strangers: bool = False


def markers_evidence(found: Coherence, before: float, count: int, alpha: float) -> Evidence:
    """Real genes are never independent, so the size of the correlation decides as well."""
    if count < 2:
        return Evidence(None, "A single marker has no others to move with.")
    holds = (
        found.p_value <= alpha
        and found.correlation >= min(KEPT_CORRELATION * before, AMPLE_CORRELATION)
        and found.agreeing >= LEAST_AGREEING
    )
    text = (
        f"Its {count:,} best markers {'move' if holds else 'do not move'} together as they did: "
        f"their mean correlation is {found.correlation:z.2f} here and was {before:z.2f}, and "
        f"{found.agreeing:.0%} of them keep their direction."
    )
    return Evidence(bool(holds), text)


def presence_evidence(
    score: np.ndarray,
    members: np.ndarray,
    strangers: np.ndarray,
    known: Known | None,
    distinct: Judge,
    alpha: float,
) -> Presence:
    """A classifier always assigns something, so a gap or the study's labels must bear it out."""
    size, n = int(members.sum()), len(members)
    nearest = f"{size:,} of the {n:,} samples {'is' if size == 1 else 'are'} nearest to this class"
    if size < FEWEST_EACH_SIDE:
        text = f"Only {nearest}." if size else "No sample is nearest to it."
        return Presence(Evidence(False, text))
    if n - size < FEWEST_EACH_SIDE:
        return Presence(Evidence(None, f"{nearest}, which leaves too few to compare them with."))
    gap = find_gap(score)
    matches = not gap.upper.all() and np.corrcoef(gap.upper, members)[0, 1] >= LEAST_MATCH
    thin = gap.thin_p <= ALPHA or gap.separation >= WIDE_GAP
    unlike = int(strangers[members].sum())
    foreign = size - unlike < LEAST_FAMILIAR * size
    # Another platform blurs the score, so the study's own genes may show the gap in its place.
    apart = not foreign and bool(matches and gap.p_value <= alpha and (thin or distinct(gap.upper)))
    text = f"{nearest}, but no clear gap parts them from the others."
    if apart:
        text = (
            f"{nearest}. The classifier’s score parts the samples into two sets, "
            f"{gap.separation:.1f} standard deviations apart ({p_text(gap.p_value)})."
        )
    elif foreign:
        text = f"{nearest}, but {unlike:,} of them are unlike the first study’s."
    if known is None or min(np.sum(known.sides == side) for side in (0, 1)) < FEWEST_EACH_SIDE:
        return Presence(Evidence(apart, text, gap.p_value), all_strangers=foreign)
    labelled = known.sides >= 0
    inside = known.sides[labelled] == 1
    area = float(auc(score[labelled], inside[:, None])[0])
    p_value = auc_p_value(area, int(inside.sum()), len(inside))
    confirmed, opposed = (bool(a >= LEAST_AUC and p_value <= 2 * alpha) for a in (area, 1 - area))
    does = "picks out" if confirmed else "is low in" if opposed else "does not clearly pick out"
    text += (
        f" The score {does} the samples that “{known.column}” puts in this class "
        f"(AUC {area:.2f}, {p_text(p_value)})."
    )
    # A gap that the study's own labels deny is some other difference.
    holds = confirmed or (apart and area >= LEAST_AUC)
    return Presence(Evidence(holds, text, p_value), confirmed, opposed, foreign)


def survival_evidence(before: Prognosis | None, found: Survival | str) -> Evidence:
    """`found` is the comparison in the new study, or the reason that there is none."""
    if isinstance(found, str):
        return Evidence(None, found)
    now = Prognosis.of(found)
    differs = now.p_value <= ALPHA
    here = (
        f"its survival is {_direction(now)}" if differs else "its survival does not clearly differ"
    )
    here = f"{here} ({_figures(now)})"
    adjusted = _adjusted(found)
    if before is None or before.p_value > ALPHA:
        first = "had no follow-up to compare with" if before is None else "showed no difference"
        return Evidence(None, f"Here {here}; the first study {first}.{adjusted}", now.p_value)
    was = f"in the first study it was {_direction(before)} ({_figures(before)})"
    events = found.group.events + found.other.events
    if not differs and events < FEW_EVENTS:
        few = f"With {counted(events, 'event')}, this study is too small to tell"
        return Evidence(None, f"{few}: here {here}; {was}.", now.p_value)
    holds = differs and now.worse == before.worse
    verdict = "The difference holds" if holds else "The difference is not confirmed"
    return Evidence(holds, f"{verdict}: here {here}; {was}.{adjusted}", now.p_value)


def _direction(prognosis: Prognosis) -> str:
    return "worse" if prognosis.worse else "better"


def _figures(prognosis: Prognosis) -> str:
    ratio = f"hazard ratio {prognosis.hazard_ratio:.2f}, " if prognosis.hazard_ratio else ""
    return ratio + p_text(prognosis.p_value)


def _adjusted(found: Survival) -> str:
    if not found.hazards or not (model := found.hazards.adjusted):
        return ""
    row = model.ratios.iloc[0]
    if np.isnan(row["low"]):
        return ""
    names = listed(f"“{name}”" for name in found.hazards.covariates)
    return (
        f" Allowing for {names}, the hazard ratio is {row['hazard_ratio']:.2f} "
        f"({p_text(model.p_value)})."
    )
