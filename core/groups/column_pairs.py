"""A group that no column gives alone, but two give together: the males' spinal cords."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from core.groups.column_tests import Column, Reading, read_column

# Each of such a pair goes with the group alone too, so the search can start from the strongest.
MOST_COLUMNS = 8
LOOSEST_P = 0.1


@dataclass(frozen=True)
class Pair:
    """The reading's p-value is for the column that adds less to the other, and is uncorrected."""

    names: tuple[str, str]
    reading: Reading


def find_pairs(
    alone: list[tuple[Column, Reading]], members: np.ndarray, units: np.ndarray, least: float
) -> list[Pair]:
    """Pairs that agree with the group by `least` or more, given each column's own reading.

    `units` number the subjects, with -1 for a sample that is not to be tested.
    """
    likely = [each for each in alone if each[1].p_value <= LOOSEST_P]
    likely = sorted(likely, key=lambda each: each[1].p_value)[:MOST_COLUMNS]
    pairs = []
    for (first, reading), (second, _) in combinations(likely, 2):
        # Selecting all but the males' spinal cords draws the same line as selecting them.
        for inverse in (False, True):
            start = reading.known & (reading.chosen != inverse)
            if both := _together(first, start, second, members != inverse, units, least):
                both = replace(both, chosen=both.known & (both.chosen != inverse), negated=inverse)
                pairs.append(Pair((first.name, second.name), both))
    return pairs


def _together(
    first: Column,
    start: np.ndarray,
    second: Column,
    members: np.ndarray,
    units: np.ndarray,
    least: float,
) -> Reading | None:
    """Each column is read, and tested, among the samples that the other one picks."""

    def read(column: Column, within: np.ndarray) -> Reading | None:
        # A subject counts once on each side, by a sample of this part of the study.
        rows = np.flatnonzero(within & (units >= 0))
        once = np.unique(2 * units[rows] + members[rows], return_index=True)[1]
        return read_column(column, members, rows[once], within)

    theirs = read(second, start)
    ours = theirs and read(first, theirs.chosen)
    if ours and not np.array_equal(ours.chosen, start):
        theirs = read(second, ours.chosen)
    if ours is None or theirs is None:
        return None
    both = Reading(
        ours.chosen & theirs.chosen,
        ours.known & theirs.known,
        f"{ours.clause} and {theirs.clause}",
        max(ours.p_value, theirs.p_value),
    )
    return both if both.agreement(members) >= least else None
