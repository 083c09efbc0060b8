"""The words of a verdict on shape. None of them claims that a group without a gap is alike."""

import numpy as np

from core.common.wording import counted, listed, p_text
from core.groups.results import FEWEST, LEVEL, Evidence, Kind
from core.groups.separation import Separation

NOTHING = "No samples are selected. Lasso some, or choose a class."
EVERYTHING = "Every sample is selected, so none is left to compare with. Select fewer."
# A gap this close to passing is worth a mention.
HINT = 0.2

GRADIENT = Evidence(
    "Gradient",
    "The samples change gradually from one extreme to the other, and these lie toward one end.",
    "The selection holds most of the samples at one end of a direction built from strong "
    "principal axes: those longer than any that remain once each gene's values are shuffled. "
    "On a curve or a rolled sheet, the ends are found along it. Enough samples must also lie "
    "midway between the two sides, on the selection's own marker genes.",
)
UNSETTLED = Evidence(
    "Group or gradient",
    "The space between these samples and the rest is neither clearly empty nor clearly filled. "
    "More samples could settle it.",
    "Each sample is scored on the selection's marker genes, chosen without that sample. A gradient "
    "needs the stretch midway between the two sides to be well filled, and the markers must not "
    "split the sides cleanly.",
)
_GAP = (
    "Samples are lined up in the direction that best separates the two sides. A gap is a stretch "
    "that is emptier than the middle of both. The split must also be cleaner than the best one "
    "found in simulated data without groups, which allows for picking the samples by eye."
)
_ON_MARKERS = (
    "Each sample is scored on the group's marker genes, chosen without that sample. The group must "
    "lie farther from the rest, and from its nearest relatives, than the end of a gradient does in "
    "simulated data without groups."
)


def too_few(inside: int, outside: int, by_subject: bool) -> str:
    noun = "independent sample" if by_subject else "sample"
    found = f"the selection has {counted(inside, noun)}"
    if outside < inside:
        found = f"the selection leaves {counted(outside, noun)} to compare with"
    return f"Too few to tell: {found}, and the test needs {FEWEST} on each side."


def shape_headline(kind: Kind, found: Separation, members: np.ndarray, unsettled: bool) -> str:
    if kind == "distinct":
        return "These samples form a distinct group: a gap separates them from the rest."
    if found.distinct:
        return "These samples may form a distinct group, but it could be a chance find."
    if kind == "gradient":
        end = "one end" if members.mean() <= 0.7 else "all but one end"
        return f"These samples are {end} of a gradient: they differ, but shade into the rest."
    if unsettled:
        return (
            "These samples differ from the rest, but this study cannot settle whether they are a "
            "distinct group or one end of a gradient."
        )
    return "These samples do not stand apart from the rest. They may still differ in some genes."


def separation_evidence(found: Separation, members: np.ndarray) -> tuple[Evidence, ...]:
    gap = Evidence("Gap", _gap(found), _ON_MARKERS if found.on_markers else _GAP)
    strays = int((members & ~found.beyond).sum()), int((found.beyond & ~members).sum())
    return (gap, _strays(*strays)) if found.distinct and any(strays) else (gap,)


def search_evidence(tries: int, p_value: float) -> Evidence:
    return Evidence(
        "Chance",
        f"The search tried {counted(tries, 'group')}, and with so many tries a gap like this can "
        f"be luck ({p_text(p_value)} allowing for them). Look for it in other samples.",
        "The p-value of a suggested group is raised to allow for the number of groups tested.",
    )


def outlier_evidence(far: np.ndarray, ratio: float, of_members: bool) -> Evidence:
    which = "selected" if of_members else "unselected"
    if len(far) == 1:
        finding = f"The {which} sample is {'an' if far[0] else 'not an'} outlier. Its"
    else:
        verb = "is an outlier" if far.sum() == 1 else "are outliers"
        finding = f"Of the {len(far)} {which} samples, {far.sum() or 'none'} {verb}. Their"
    return Evidence(
        "Outliers",
        f"{finding} distance to the nearest other samples is {ratio:.1f} times the usual one.",
        "The mean distance to the three nearest samples on the other side. An outlier's is above "
        "that of 95% of the others, and more than 3.5 robust standard deviations above theirs.",
    )


def _gap(found: Separation) -> str:
    """One sentence for the three tests, so that one that passes is not read against the verdict."""
    if found.distinct:
        rest = "the rest" if found.parts == 1 else "each of the clusters around it"
        where = " on its own marker genes" if found.on_markers else ""
        return f"Few samples lie between this group and {rest}{where} ({p_text(found.p_value)})."
    if found.gap <= LEVEL and not found.agrees:
        return "There is a gap nearby, but the edge of this selection does not follow it."
    if found.bend > LEVEL:
        return "What looks like a gap may be only a bend in one unbroken chain of samples."
    if found.gap > HINT or not found.agrees:
        return "No clear gap shows between these samples and the rest."
    if found.cloud > HINT:
        return "Any gap is too slight to count: data without groups can be split as cleanly."
    return f"There is only a hint of a gap ({p_text(found.p_value)}). More samples could settle it."


def _strays(selected: int, unselected: int) -> Evidence:
    parts = [
        selected and f"{counted(selected, 'selected sample')} with the rest",
        unselected and f"{counted(unselected, 'unselected sample')} with the group",
    ]
    return Evidence(
        "Exceptions",
        f"Expression would place {listed(filter(None, parts))}.",
        "Samples on the other side of the gap, in the direction that separates the two sides.",
    )
