"""Is the group something the sample sheet already records, or the way it was measured?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.groups.column_pairs import find_pairs
from core.groups.column_tests import Column, Reading, encode_column, read_column
from core.groups.results import LEVEL, ColumnMatch
from core.samples.columns import guess_role
from core.samples.dates import date_readings
from core.stats.association import fisher_p_value, stratified_p_value

# Well under 5%, because a wrongly named batch costs a user a real finding.
FAMILY_LEVEL = 0.02
WEAKEST = 0.15
REPRODUCES = 0.7
TWINS = 0.9
# A column that is blank for more of either side than this cannot reproduce the group.
MOST_BLANK = 0.4
# The share of a group that one level must hold for the group to lie inside it.
CONFINED = 0.9
# How much better than any one column two must agree with the group to be named as a pair.
PAIR_GAIN = 0.1
# A technical column that agrees this well with a biological one may stand behind it.
CONFOUNDED = 0.5
MOST_CONFOUNDED = 3


@dataclass(frozen=True)
class _Found:
    column: Column
    reading: Reading
    match: ColumnMatch


def match_columns(
    sheet: pd.DataFrame,
    members: np.ndarray,
    counted: np.ndarray,
    roles: Mapping[str, str],
    measures: Sequence[Column] = (),
    units: np.ndarray | None = None,
) -> tuple[ColumnMatch, ...]:
    """Columns that go with the group, strongest first. Only `counted` positions are tested.

    Pairs are tested in parts of the study, which `units` (-1 to leave out) let them count anew.
    """
    versions = [_versions(str(name), values, roles) for name, values in sheet.items()]
    versions += [[measure] for measure in measures if measure.name not in sheet]
    read = [best for each in versions if (best := _best_version(each, members, counted))]
    tried = {c.name: _found(c, reading, members, len(read)) for c, reading in read}
    found = {name: each for name, each in tried.items() if _beyond_chance(each.match)}
    found |= _pair(tried, found, members, np.arange(len(members)) if units is None else units)
    twins = _twins(found)
    technical = [each.column for each in tried.values() if each.column.role == "technical"]
    biological = [each for each in _ranked(found) if each.column.role == "biological"]
    for biology in biological[:MOST_CONFOUNDED]:
        for batch in _confounded(biology, technical, members, counted):
            name = batch.column.name
            known = found.get(name)
            if not (known and (known.match.reproduces or (name, biology.column.name) in twins)):
                found[name] = batch
            if not _conditionally_associated(biology, found[name], members, counted):
                twins |= {(name, biology.column.name), (biology.column.name, name)}
    matches = [each.match for each in _ranked(found)]
    return tuple(
        replace(m, twins=tuple(o.column for o in matches if (m.column, o.column) in twins))
        for m in matches
    )


def _versions(name: str, values: pd.Series, roles: Mapping[str, str]) -> list[Column]:
    """Text that spells dates is read as dates: both ways, if day and month could be swapped."""
    encoded = (
        encode_column(name, each, roles.get(name) or guess_role(name, each))
        for each in list(date_readings(values).values()) or [values]
    )
    return [column for column in encoded if column]


def _best_version(
    versions: list[Column], members: np.ndarray, counted: np.ndarray
) -> tuple[Column, Reading] | None:
    read = [(c, reading) for c in versions if (reading := read_column(c, members, counted))]
    if not read:
        return None
    column, reading = min(read, key=lambda each: each[1].p_value)
    return column, replace(reading, p_value=reading.p_value * len(read))


def _beyond_chance(match: ColumnMatch) -> bool:
    return match.p_value <= FAMILY_LEVEL and match.strength >= WEAKEST


def _ranked(found: dict[str, _Found]) -> list[_Found]:
    return sorted(found.values(), key=lambda each: (-each.match.strength, each.match.p_value))


def _found(column: Column, reading: Reading, members: np.ndarray, tests: int) -> _Found:
    strength = reading.agreement(members)
    filled = min(reading.known[members].mean(), reading.known[~members].mean())
    match = ColumnMatch(
        column.name,
        column.role,
        strength,
        p_value=float(min(1, reading.p_value * tests)),
        reproduces=bool(strength >= REPRODUCES and filled >= 1 - MOST_BLANK),
        sentence=_sentence(reading, members),
        confined=_confinement(column, members),
        measured=column.measured,
    )
    return _Found(column, reading, match)


def _sentence(reading: Reading, members: np.ndarray) -> str:
    """The side of which the clause is true comes first, or the counts would seem to refute it."""
    inside, outside = members & reading.known, ~members & reading.known
    holds = reading.chosen != reading.negated
    these = f"{holds[inside].sum():,} of these {inside.sum():,}"
    if not reading.known[members].all():
        these += " that have a value"
    others = f"{holds[outside].sum():,} of the other {outside.sum():,}"
    if reading.negated:
        return (
            f"the other samples are those in which {reading.clause}. "
            f"That holds for {others}, and for {these}."
        )
    return f"{reading.clause} for {these}, and for {others}."


def _confinement(column: Column, members: np.ndarray) -> str:
    """The level that holds nearly all the members, and a clearly smaller share of the others."""
    if not column.categorical:
        return ""
    level = int(np.bincount(column.codes[members & column.known]).argmax())
    within = column.codes == level
    reading = Reading(within, column.known, f"{column.title} is {column.text(level)}", 1)
    if within[members].mean() < CONFINED or reading.agreement(members) < WEAKEST:
        return ""
    return (
        f"{reading.clause} for {within[members].sum():,} of these {members.sum():,}, "
        f"against {within[~members].sum():,} of the other {(~members).sum():,}"
    )


def _pair(
    tried: dict[str, _Found], found: dict[str, _Found], members: np.ndarray, units: np.ndarray
) -> dict[str, _Found]:
    """The best two columns that reproduce the group, each adding to the other beyond chance."""
    alone = max(
        (each.match.strength for each in found.values() if each.match.reproduces), default=0
    )
    if (least := max(REPRODUCES, alone + PAIR_GAIN)) > 1:
        return {}
    readings = [(each.column, each.reading) for each in tried.values()]
    candidates = []
    for pair in find_pairs(readings, members, units, least):
        both = {}
        for name, partner in (pair.names, pair.names[::-1]):
            each = _found(tried[name].column, pair.reading, members, len(tried))
            alone_p, pair_p = tried[name].match.p_value, each.match.p_value
            match = replace(each.match, partner=partner, p_value=alone_p, pair_p_value=pair_p)
            both[name] = replace(each, match=match)
        if each.match.reproduces and _beyond_chance(each.match):
            candidates.append((-each.match.strength, each.match.p_value, both))
    return min(candidates, key=lambda candidate: candidate[:2])[2] if candidates else {}


def _twins(found: dict[str, _Found]) -> set[tuple[str, str]]:
    """Columns that pick nearly the same samples."""

    def alike(ours: Reading, theirs: Reading) -> bool:
        return replace(ours, known=ours.known & theirs.known).agreement(theirs.chosen) >= TWINS

    return {
        (name, other)
        for name, ours in found.items()
        for other, theirs in found.items()
        if other not in (name, ours.match.partner) and alike(ours.reading, theirs.reading)
    }


def _confounded(
    biology: _Found, technical: list[Column], members: np.ndarray, counted: np.ndarray
) -> list[_Found]:
    """Technical columns that pick much the same samples as `biology`, and so go with the group.

    Their values are fitted to `biology`, not to the group, so one exact test of each will do.
    """
    picked, known, found = biology.reading.chosen, biology.reading.known, []
    for column in technical:
        reading = read_column(column, picked, counted, within=known)
        if reading is None or reading.p_value * len(technical) > FAMILY_LEVEL:
            continue
        tested = counted[column.known[counted]]
        p_value = fisher_p_value(reading.chosen[tested], members[tested])
        batch = _found(column, replace(reading, p_value=p_value), members, len(technical))
        alike = replace(reading, known=known & column.known).agreement(picked) >= CONFOUNDED
        goes_with = batch.match.p_value <= LEVEL and batch.match.strength >= WEAKEST
        if alike and goes_with and column.name != biology.match.partner:
            found.append(replace(batch, match=replace(batch.match, confounded=True)))
    return found


def _conditionally_associated(
    biology: _Found, batch: _Found, members: np.ndarray, counted: np.ndarray
) -> bool:
    """Whether either still goes with the group among samples that are alike in the other."""
    tested = counted[(biology.reading.known & batch.reading.known)[counted]]

    def adds(ours: _Found, theirs: _Found) -> bool:
        strata = theirs.column.codes if theirs.column.categorical else theirs.reading.chosen
        chosen = ours.reading.chosen[tested]
        return stratified_p_value(chosen, members[tested], strata[tested]) <= FAMILY_LEVEL / 2

    return adds(biology, batch) or adds(batch, biology)
