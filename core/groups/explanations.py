"""Findings that can come before shape in a verdict: bad samples, a batch, a known class."""

import numpy as np

from core.common.wording import listed, p_text
from core.groups.results import ColumnMatch, Evidence, Lead, Verdict
from core.quality import SampleQuality

# The shares of a side that must fail quality control to be flagged, and to lead the verdict.
FLAGGED = 1 / 3
BLAMED = 0.5
MOST_COLUMNS_SHOWN = 2
MOST_REASONS = 5

_COLUMNS = (
    "Every column but identifiers and outcomes is tested against the selection, alone and in "
    "pairs, with exact tests for categories and a rank test for numbers and dates, corrected for "
    "the number of columns. The match is the correlation between the selection and the column's "
    "best-matching values: 1 is exact, 0 is none."
)
_MEASURES = (
    "Depth is a sample's total count, and loading the level of its typical gene, both before any "
    "normalisation. They, the share of missing values and, where there are no totals, the number "
    "of compared genes that are detected are tested like a column of numbers."
)
_SHAPES = {
    "distinct": "A gap separates them from the rest.",
    "gradient": "They lie at one end of a gradient, and shade into the rest.",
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
        "A sample fails if it has very little signal, is mostly missing, or resembles no other.",
    )
    flags = (finding, *reasons[:MOST_REASONS]) if share >= FLAGGED else ()
    blamed = share >= BLAMED and share > 2 * failed[~side].mean()
    return (
        evidence,
        flags,
        f"This is probably a quality problem, not biology. {finding}" if blamed else None,
    )


def column_headline(verdict: Verdict, from_sheet: bool) -> tuple[Lead, str, str]:
    """The lead, the headline and a caution to follow it.

    A column that reproduces the group leads. For a known class, only a technical one does.
    """
    reproducing = [match for match in verdict.columns if match.reproduces]
    first = reproducing[:1]
    alike = [
        m for m in reproducing if m in first or m.column in (*first[0].twins, first[0].partner)
    ]
    # Classes of cells differ in depth by their nature, so it leads only if it is all there is.
    causes = alike + [m for m in reproducing if from_sheet and not m.measured]
    technical = sorted((m for m in causes if m.role == "technical"), key=lambda m: m.measured)
    if technical:
        cause = technical[0]
        headline = f"{_technical_cause(cause, verdict.columns)} {_shape(verdict)}"
        return "measure" if cause.measured else "batch", headline, _also_follows(verdict, cause)
    lead, headline = verdict.lead, verdict.headline
    if first and not from_sheet:
        lead = "column"
        headline = (
            f"Your sample sheet already has this group: {first[0].sentence} {_shape(verdict)}"
        )
    return lead, headline, _caution(verdict) + _also_follows(verdict, verdict.rival)


def _technical_cause(cause: ColumnMatch, matches: tuple[ColumnMatch, ...]) -> str:
    kind = "a technical effect" if cause.measured else "a batch effect"
    if twin := _biological_twin(cause, matches):
        both = f"{_title(cause)} and {_title(twin)}"
        return f"This may be {kind} or biology: {both} cannot be told apart here. {_stated(cause)}"
    how = "probably"
    if any(m.column == cause.partner and m.role == "biological" for m in matches):
        how = "partly"
    return f"This is {how} {kind}: {cause.sentence}"


def _caution(verdict: Verdict) -> str:
    """A technical cause that does not reproduce the group, and yet may have made it."""
    if (rival := verdict.rival) and (twin := _biological_twin(rival, verdict.columns)):
        return (
            f" It could be technical. These samples go with {_title(twin)}, which cannot be told "
            f"apart from {_title(rival)} here: {rival.sentence}"
        )
    if verdict.inside_batch:
        return f" A batch may play a part: {verdict.inside_batch}."
    batch = next((m for m in verdict.suspects if not m.measured), None)
    return f" A batch may play a part: {batch.sentence}" if batch else ""


def _also_follows(verdict: Verdict, named: ColumnMatch | None) -> str:
    others = [m for m in verdict.suspects if m.measured and m != named]
    how = "much" if any(m.reproduces for m in others) else "part"
    causes = listed(map(_title, others))
    return f" A difference in {causes} could explain {how} of this." if others else ""


def _biological_twin(match: ColumnMatch, matches: tuple[ColumnMatch, ...]) -> ColumnMatch | None:
    return next((m for m in matches if m.column in match.twins and m.role == "biological"), None)


def column_evidence(
    matches: tuple[ColumnMatch, ...], own: str | None, has_sheet: bool
) -> tuple[Evidence, ...]:
    found: list[Evidence] = []
    others = [match for match in matches if match.column != own and not match.measured]
    # The second of a pair has nothing more to say.
    others = [m for i, m in enumerate(others) if m.partner not in (o.column for o in others[:i])]
    # A batch matters even where it covers only part of the group.
    shown = [m for m in others if m.reproduces or m.role == "technical"][:MOST_COLUMNS_SHOWN]
    for match in shown:
        title = " and ".join(filter(None, [match.column, match.partner]))
        found.append(Evidence(f"Sample sheet: {title}", _finding(match, matches), _COLUMNS))
    if also := [f"“{m.column}” (match {m.strength:.2f})" for m in others if m not in shown]:
        finding = f"These samples are {'also ' if shown else ''}linked to {listed(also, most=3)}."
        found.append(Evidence("Sample sheet", finding, _COLUMNS))
    if has_sheet and not found:
        nothing = f"No {'other ' if own else ''}column is linked to these samples."
        found.append(Evidence("Sample sheet", nothing, _COLUMNS))
    measured = [m for m in matches if m.measured]
    found += [Evidence(m.column.capitalize(), _finding(m, matches), _MEASURES) for m in measured]
    return tuple(found)


def class_findings(verdict: Verdict, area: float, p_value: float) -> tuple[Evidence, str]:
    """The evidence and the headline for a class from the sample sheet."""
    figures = f"(AUC {area:.2f}, {'p ≤ 0.001' if p_value <= 0.001 else p_text(p_value)})"
    how = "very well" if area >= 0.95 else "well" if area >= 0.8 else "to some extent"
    gap = "with a gap between the two" if verdict.distinct else "though no clear gap shows"
    headline = f"Expression tells this class from the rest {how}, {gap}."
    finding = (
        "Given one sample of this class and one other, both new to it, a classifier picks the "
        f"right one {area:.0%} of the time {figures}. Guessing gives 50%."
    )
    if not verdict.recognised:
        finding = f"A classifier does no better than guessing on samples new to it {figures}."
        headline = "Overall expression does not tell this class from the rest."
        headline += " Single genes may still differ."
        if verdict.distinct:
            headline = "A gap sets this class apart, but a classifier did not confirm it."
    definition = (
        "The AUC of ridge regression under five-fold cross-validation, against 999 shuffles of "
        "the labels. It is valid only because this class was not picked from the plot."
    )
    return Evidence("Prediction", finding, definition), headline


def _shape(verdict: Verdict) -> str:
    if verdict.possibly_distinct:
        return "A gap shows, but it could be a chance find."
    if verdict.unsettled:
        return "These samples cannot settle whether a gap separates them from the rest."
    return _SHAPES[verdict.kind]


def _failures(count: int, size: int, these: str) -> str:
    if size == 1:
        which = "This sample" if these == "these" else "The other sample"
        return f"{which} {'fails' if count else 'passes'} quality control."
    if count in (0, size):
        every = f"Both of {these}" if size == 2 else f"All of {these} {size:,}"
        return f"{every} samples {'fail' if count else 'pass'} quality control."
    return f"{count:,} of {these} {size:,} samples fail{'s' * (count == 1)} quality control."


def _finding(match: ColumnMatch, matches: tuple[ColumnMatch, ...]) -> str:
    figures = f"{match.strength:.2f}, {p_text(match.pair_p_value or match.p_value)}"
    finding = f"A {'close' if match.reproduces else 'partial'} match ({figures}): {match.sentence}"
    if twins := [_title(m) for m in matches if m.column in match.twins]:
        finding += f" Here it cannot be told apart from {listed(twins, most=3)}."
    return finding


def _stated(match: ColumnMatch) -> str:
    return match.sentence[0].upper() + match.sentence[1:]


def _title(match: ColumnMatch) -> str:
    return f"the {match.column}" if match.measured else f"“{match.column}”"
