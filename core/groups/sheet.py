"""Is the group something the sample sheet already records?"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.columns import column_kind, guess_role
from core.groups.association import auc_p_value, levels_p_value
from core.groups.results import ColumnMatch
from core.labels import Classes, encode_labels
from core.statistics import auc
from core.wording import listed

# Well under 5%, because a wrongly named batch costs a user a real finding.
FAMILY_LEVEL = 0.02
WEAKEST = 0.15
REPRODUCES = 0.7
TWINS = 0.9
# A column that is blank for more of either side than this cannot reproduce the group.
MOST_BLANK = 0.4
# The share of a group that one level must hold for the group to lie inside it.
CONFINED = 0.9


@dataclass(frozen=True)
class _Reading:
    """The samples that a column, at its best, would put in the group."""

    chosen: np.ndarray
    known: np.ndarray
    phrase: str
    p_value: float
    levels: Classes | None = None


def match_columns(
    sheet: pd.DataFrame, members: np.ndarray, counted: np.ndarray, roles: Mapping[str, str]
) -> tuple[ColumnMatch, ...]:
    """Columns that go with the group, strongest first. Only `counted` positions are tested."""
    columns = {str(name): column for name, column in sheet.items()}
    readings = {
        name: reading
        for name, column in columns.items()
        if (reading := _read(column, members, counted)) is not None
    }
    matches = [
        _match(name, roles.get(name) or guess_role(name, columns[name]), readings, members)
        for name in readings
    ]
    found = [m for m in matches if m.p_value <= FAMILY_LEVEL and m.strength >= WEAKEST]
    found.sort(key=lambda match: (-match.strength, match.p_value))
    return tuple(replace(match, twins=_twins(match, found, readings)) for match in found)


def _read(column: pd.Series, members: np.ndarray, counted: np.ndarray) -> _Reading | None:
    kind = column_kind(column)
    known = column.notna().to_numpy()
    tested = counted[known[counted]]
    if kind == "constant" or members[tested].all() or not members[tested].any():
        return None
    if pd.api.types.is_datetime64_any_dtype(column) and kind == "identifier":
        kind = "numeric"
    if kind == "identifier":
        return None
    read = _read_numbers if kind == "numeric" else _read_levels
    return read(column, members, known, tested)


def _read_levels(
    column: pd.Series, members: np.ndarray, known: np.ndarray, tested: np.ndarray
) -> _Reading:
    levels = encode_labels(column, len(column))
    inside = np.bincount(levels.codes[known & members], minlength=len(levels.names))
    order = np.lexsort((-inside, -inside / levels.sizes))
    best = order[: _best_prefix(inside[order], levels.sizes[order])]
    names = listed((f"“{levels.names[level]}”" for level in best), most=3).rsplit(" and ", 1)
    p_value = levels_p_value(levels.codes[tested], members[tested])
    return _Reading(np.isin(levels.codes, best), known, " or ".join(names), p_value, levels)


def _read_numbers(
    column: pd.Series, members: np.ndarray, known: np.ndarray, tested: np.ndarray
) -> _Reading:
    ranks = column.rank(method="dense").to_numpy(float, na_value=np.nan)
    area = float(auc(ranks[tested], members[tested])[0])
    p_value = auc_p_value(area, int(members[tested].sum()), len(tested))
    keys = -ranks if area > 0.5 else ranks
    steps, step_of, sizes = np.unique(keys[known], return_inverse=True, return_counts=True)
    last = steps[_best_prefix(np.bincount(step_of, members[known]), sizes) - 1]
    value = column.iloc[int(np.argmax(keys == last))]
    shown = f"{value:%Y-%m-%d}" if isinstance(value, pd.Timestamp) else f"{value:,.6g}"
    return _Reading(
        keys <= last, known, f"{shown} or {'above' if area > 0.5 else 'below'}", p_value
    )


def _best_prefix(inside: np.ndarray, sizes: np.ndarray) -> int:
    """How many of the first levels together agree best with membership."""
    both, chosen = np.cumsum(inside), np.cumsum(sizes)
    return int(np.argmax(_phi(both, chosen, both[-1], chosen[-1]))) + 1


def _phi(both: np.ndarray, first: np.ndarray, second: float, n: float) -> np.ndarray:
    """The correlation of two yes-or-no columns, from their counts."""
    spread = np.sqrt(1.0 * first * (n - first) * second * (n - second))
    return (1.0 * n * both - first * second) / np.maximum(spread, 1)


def _agreement(first: np.ndarray, second: np.ndarray, known: np.ndarray) -> float:
    first, second = first[known], second[known]
    return float(_phi((first & second).sum(), first.sum(), second.sum(), len(first)))


def _match(name: str, role: str, readings: dict[str, _Reading], members: np.ndarray) -> ColumnMatch:
    reading = readings[name]
    strength = _agreement(reading.chosen, members, reading.known)
    filled = min(reading.known[members].mean(), reading.known[~members].mean())
    inside, outside = members & reading.known, ~members & reading.known
    sentence = (
        f"“{name}” is {reading.phrase} for {reading.chosen[inside].sum():,} of these "
        f"{inside.sum():,}{'' if reading.known[members].all() else ' that have a value'}, "
        f"and for {reading.chosen[outside].sum():,} of the other {outside.sum():,}."
    )
    p_value = float(min(1, reading.p_value * len(readings)))
    reproduces = bool(strength >= REPRODUCES and filled >= 1 - MOST_BLANK)
    confined = _confinement(name, reading.levels, members)
    return ColumnMatch(name, role, strength, p_value, reproduces, sentence, confined=confined)


def _confinement(name: str, levels: Classes | None, members: np.ndarray) -> str:
    """The level that holds nearly all the members, and a clearly smaller share of the others."""
    if levels is None:
        return ""
    level = np.bincount(levels.codes[members & levels.labelled]).argmax()
    within = levels.codes == level
    if within[members].mean() < CONFINED or _agreement(within, members, levels.labelled) < WEAKEST:
        return ""
    return (
        f"“{name}” is “{levels.names[level]}” for {within[members].sum():,} of these "
        f"{members.sum():,}, against {within[~members].sum():,} of the other {(~members).sum():,}"
    )


def _twins(
    match: ColumnMatch, found: list[ColumnMatch], readings: dict[str, _Reading]
) -> tuple[str, ...]:
    ours = readings[match.column]
    others = {other.column: readings[other.column] for other in found if other is not match}
    return tuple(
        name
        for name, theirs in others.items()
        if _agreement(ours.chosen, theirs.chosen, ours.known & theirs.known) >= TWINS
    )
