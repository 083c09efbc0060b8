"""Findings that can come before shape in a verdict: bad samples, a batch, a known class."""

import numpy as np

from core.groups.results import LEVEL, ColumnMatch, Evidence, Lead, Verdict
from core.quality import SampleQuality
from core.wording import listed, p_text

# The shares of a side that must fail quality control to be flagged, and to lead the verdict.
FLAGGED = 1 / 3
BLAMED = 0.5
MOST_COLUMNS_SHOWN = 2
MOST_REASONS = 5

_SHAPES = {
    "distinct": "A gap separates them from the rest.",
    "gradient": "They lie at one end of a gradient, with no clear gap.",
    "not_separated": "No clear gap separates them from the rest.",
    "too_few": "There are too few to test for a gap.",
}


def quality_findings(
    quality: SampleQuality, members: np.ndarray
) -> tuple[Evidence, tuple[str, ...], str | None]:
    """The evidence, the flags, and a headline if bad samples account for the group."""
    failed = quality.failed
    # Selecting everything but the bad samples draws the same line as selecting them.
    inverse = members.mean() > 0.5 and failed[~members].mean() > max(BLAMED, failed[members].mean())
    side, these = (~members, "the other") if inverse else (members, "these")
    share, count = failed[side].mean(), int(failed[side].sum())
    finding = _failures(count, int(side.sum()), these)
    reasons = list(dict.fromkeys(quality.reasons[i] for i in np.flatnonzero(failed & side)))
    example = f" {'For one of them: ' if count > 1 else ''}{reasons[0]}" if reasons else ""
    evidence = Evidence(
        "Sample quality",
        finding + example,
        "A sample fails if it is shallow, mostly missing, or resembles nothing else in the study.",
    )
    flags = (finding, *reasons[:MOST_REASONS]) if share >= FLAGGED else ()
    blamed = share >= BLAMED and share > 2 * failed[~side].mean()
    return evidence, flags, f"Probably a quality problem. {finding}" if blamed else None


def column_headline(
    matches: tuple[ColumnMatch, ...], shape: Verdict, from_sheet: bool
) -> tuple[Lead, str] | None:
    """A column that reproduces the group leads. For a known class, only a technical one does."""
    reproducing = [match for match in matches if match.reproduces]
    if not reproducing:
        return None
    roles = {match.column: match.role for match in matches}
    rivals = [m for m in reproducing if m is reproducing[0] or m.column in reproducing[0].twins]
    technical = [m for m in (reproducing if from_sheet else rivals) if m.role == "technical"]
    if not technical:
        already = f"Already in the sample sheet: {rivals[0].sentence} {_shape(shape)}"
        return None if from_sheet else ("column", already)
    batch = technical[0]
    biological = [name for name in batch.twins if roles[name] == "biological"]
    if not biological:
        return "batch", f"Probably a batch: {batch.sentence} {_shape(shape)}"
    return "batch", (
        f"Batch or biology: {_quoted([batch.column, biological[0]])} cannot be told apart here. "
        f"{batch.sentence} {_shape(shape)}"
    )


def column_evidence(matches: tuple[ColumnMatch, ...], own: str | None) -> tuple[Evidence, ...]:
    definition = (
        "Every column but identifiers is tested against the selection, with exact tests for "
        "categories and a rank test for numbers, corrected for the number of columns. Agreement is "
        "the correlation between the selection and the column's best-matching values."
    )
    others = [match for match in matches if match.column != own]
    # A batch matters even where it covers only part of the group.
    shown = [m for m in others if m.reproduces or m.role == "technical"][:MOST_COLUMNS_SHOWN]
    found = [Evidence(f"Sample sheet: {m.column}", _column_finding(m), definition) for m in shown]
    if also := [f"“{m.column}” (agreement {m.strength:.2f})" for m in others if m not in shown]:
        finding = f"It {'also ' if shown else ''}goes with {listed(also, most=3)}."
        found.append(Evidence("Sample sheet", finding, definition))
    nothing = f"No {'other ' if own else ''}column goes with this selection beyond chance."
    return tuple(found) or (Evidence("Sample sheet", nothing, definition),)


def class_findings(area: float, p_value: float, shape: Verdict) -> tuple[Evidence, str]:
    """The evidence and the headline for a class from the sample sheet."""
    figures = f"(AUC {area:.2f}, {'p ≤ 0.001' if p_value <= 0.001 else p_text(p_value)})"
    if p_value > LEVEL:
        headline = f"Overall expression does not pick out this class {figures}."
        headline += " Single genes may still differ."
    else:
        how = "very well" if area >= 0.95 else "well" if area >= 0.8 else "in part"
        headline = f"Expression picks out this class {how} {figures}."
    if p_value <= LEVEL or shape.distinct:
        headline += " " + _shape(shape).replace("them", "it").replace("They lie", "It lies")
    evidence = Evidence(
        "Recognisable?",
        f"A classifier that had not seen their labels ranked a member above another sample in "
        f"{area:.0%} of pairs. Guessing gives 50%.",
        "The AUC of ridge regression under five-fold cross-validation, against 999 shuffles of "
        "the labels. It is valid only because this class was not picked from the picture.",
    )
    return evidence, headline


def _shape(verdict: Verdict) -> str:
    if verdict.p_alone <= LEVEL < verdict.p_value:
        return "A gap shows, but a search can find one this good by chance."
    return _SHAPES[verdict.kind]


def _failures(count: int, size: int, these: str) -> str:
    if size == 1:
        which = "This sample" if these == "these" else "The other sample"
        return f"{which} {'fails' if count else 'passes'} quality control."
    if count in (0, size):
        every = f"Both of {these}" if size == 2 else f"All of {these} {size:,}"
        return f"{every} samples {'fail' if count else 'pass'} quality control."
    return f"{count:,} of {these} {size:,} samples fail{'s' * (count == 1)} quality control."


def _column_finding(match: ColumnMatch) -> str:
    extent = (
        "It largely reproduces" if match.reproduces else "It goes with, but does not reproduce,"
    )
    finding = (
        f"{match.sentence} {extent} the selection "
        f"(agreement {match.strength:.2f}, {p_text(match.p_value)})."
    )
    if match.twins:
        finding += f" Here it cannot be told apart from {_quoted(list(match.twins))}."
    return finding


def _quoted(names: list[str]) -> str:
    return listed((f"“{name}”" for name in names), most=3)
