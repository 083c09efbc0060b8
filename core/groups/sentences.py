"""The words of a verdict on shape. None of them claims that a group without a gap is alike."""

import numpy as np

from core.common.wording import counted, p_text
from core.groups.results import FEWEST, LEVEL, Evidence, Kind
from core.groups.separation import Separation

NOTHING = "No samples are selected. Lasso some, or choose a class."
EVERYTHING = "Every sample is selected, so none is left to compare with. Select fewer."
# A gap this close to passing is worth a mention.
HINT = 0.2

GRADIENT = Evidence(
    "Gradient",
    "The samples vary along this direction more than noise would, and the selection takes one "
    "end of it. Another cut along it would do as well.",
    "The selection holds most of the samples at one end of a direction built from strong "
    "principal axes: those longer than any that remain once each gene's values are shuffled. "
    "On a curve or a rolled sheet, the ends are found along it.",
)


def too_few(inside: int, outside: int, by_subject: bool) -> str:
    noun = "independent sample" if by_subject else "sample"
    found = f"the selection has {counted(inside, noun)}"
    if outside < inside:
        found = f"the selection leaves {counted(outside, noun)} to compare with"
    return f"Too few to tell: {found}, and the test needs {FEWEST} on each side."


def shape_headline(kind: Kind, found: Separation, members: np.ndarray) -> str:
    if kind == "distinct":
        return "A distinct group: a gap separates these samples from the rest."
    if found.distinct:
        return "Possibly a distinct group, but a search can find one this good by chance."
    if kind == "gradient":
        end = "One end" if members.mean() <= 0.7 else "All but one end"
        return f"{end} of a gradient: these samples differ from the rest, but with no clear gap."
    return "Not separated from the rest, though these samples may still differ in some genes."


def separation_evidence(found: Separation, members: np.ndarray) -> tuple[Evidence, ...]:
    evidence = [_apart(found), _gap(found)]
    if found.distinct and (strays := int((found.beyond != members).sum())):
        evidence.append(_strays(int((members & ~found.beyond).sum()), strays))
    return tuple(evidence)


def search_evidence(tries: int) -> Evidence:
    return Evidence(
        "Search",
        f"Judged alone this group is distinct, but a search of {counted(tries, 'group')} found it.",
        "The p-value of a suggested group is raised to allow for the number of groups tested.",
    )


def outlier_evidence(far: np.ndarray, ratio: float, of_members: bool) -> Evidence:
    which = "selected" if of_members else "unselected"
    if len(far) == 1:
        finding = f"The {which} sample is {'an' if far[0] else 'not an'} outlier: it is"
    else:
        verb = "is an outlier" if far.sum() == 1 else "are outliers"
        finding = f"Of the {len(far)} {which} samples, {far.sum() or 'none'} {verb}: they are"
    return Evidence(
        "Outliers",
        f"{finding} {ratio:.1f} times as far from the others as those are from one another.",
        "The mean distance to the three nearest samples on the other side. An outlier's is above "
        "that of 95% of the others, and more than 3.5 robust standard deviations above theirs.",
    )


def _apart(found: Separation) -> Evidence:
    if found.cloud <= LEVEL:
        finding = "The selection stands out more than a piece cut from one cloud of samples would"
    else:
        finding = "A piece cut from one cloud of samples could stand out as much"
    return Evidence(
        "Stands apart?",
        f"{finding} ({p_text(found.cloud)}).",
        "How well the leading principal axes reproduce the selection, against the best group that "
        "a search finds in one Gaussian cloud. It allows for picking the group by eye.",
    )


def _gap(found: Separation) -> Evidence:
    if found.gap <= LEVEL and not found.agrees:
        finding = "The samples thin out along this direction, but not where the selection ends."
    elif found.bend > LEVEL:
        finding = (
            "There seems to be a gap, but the samples follow a curve, and along the curve it is "
            f"not clear ({p_text(found.bend)})."
        )
    elif found.gap <= LEVEL:
        rest = "the rest" if found.parts == 1 else "each of the clusters around it"
        finding = f"Few samples lie between the selection and {rest} ({p_text(found.gap)})."
    elif found.gap <= HINT and found.agrees:
        finding = f"There is a hint of a gap ({p_text(found.gap)}). More samples could settle it."
    else:
        finding = "No gap shows between the selection and the rest."
    return Evidence(
        "Gap?",
        finding,
        "Samples are counted along the separating direction, at the middle of each side and "
        "between the sides. A gap is a stretch that is emptier than both sides.",
    )


def _strays(inside: int, total: int) -> Evidence:
    parts = []
    if inside:
        parts.append(f"{counted(inside, 'selected sample')} on the side of the rest")
    if total > inside:
        parts.append(f"{counted(total - inside, 'unselected sample')} on the side of the group")
    return Evidence(
        "Strays",
        f"The gap leaves {' and '.join(parts)}.",
        "Samples past the midpoint between the two medians, along the leading principal axes.",
    )
