"""A group that no column gives alone, but two give together: the males' spinal cords."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from core.groups.readings import Column, Reading, read_column

# Each of such a pair goes with the group alone too, so the search can start from the strongest.
MOST_COLUMNS = 8


@dataclass(frozen=True)
class Pair:
    """The reading's p-value is for the column that adds less to the other, and is uncorrected."""

    names: tuple[str, str]
    reading: Reading


def find_pairs(
    columns: list[Column], members: np.ndarray, counted: np.ndarray, least: float
) -> list[Pair]:
    """Pairs that agree with the group by `least` or more. `columns` come strongest first."""
    pairs = []
    # Selecting all but the males' spinal cords draws the same line as selecting them.
    for side in (members, ~members):
        alone = [(column, read_column(column, side, counted)) for column in columns[:MOST_COLUMNS]]
        for (first, start), (second, _) in permutations(alone, 2):
            found = start and _together(first, start, second, side, counted, least)
            if found:
                reading = _joined(*found, inverse=side is not members)
                pairs.append(Pair((first.name, second.name), reading))
    return pairs


def _together(
    first: Column,
    start: Reading,
    second: Column,
    members: np.ndarray,
    counted: np.ndarray,
    least: float,
) -> tuple[Reading, Reading] | None:
    """Each column is read, and tested, among the samples that the other one picks."""
    theirs = read_column(second, members, counted, within=start.chosen)
    ours = theirs and read_column(first, members, counted, within=theirs.chosen)
    theirs = ours and read_column(second, members, counted, within=ours.chosen)
    if ours is None or theirs is None or _joined(ours, theirs).agreement(members) < least:
        return None
    return ours, theirs


def _joined(first: Reading, second: Reading, inverse: bool = False) -> Reading:
    known, both = first.known & second.known, first.chosen & second.chosen
    clause = f"{first.clause} and {second.clause}"
    return Reading(
        known & (both != inverse),
        known,
        f"it is not the case that both {clause}" if inverse else clause,
        max(first.p_value, second.p_value),
    )
