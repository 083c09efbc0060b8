"""The samples that one column, at its best, would put in a group: some levels, or a range."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.common.wording import listed, number_text
from core.samples.columns import column_kind
from core.samples.labels import encode_labels
from core.stats.association import auc_p_value, fisher_p_value, levels_p_value, phi
from core.stats.inference import auc

MOST_LEVELS_IN_SETS = 12


@dataclass(frozen=True)
class Column:
    """`codes` number its values, in order if it is `ordered`, with -1 for a blank.

    A column may be both `ordered` and `categorical`: a few dates, each shared by many samples.
    """

    name: str
    role: str
    codes: np.ndarray
    text: Callable[[int], str]
    categorical: bool
    ordered: bool = False
    dated: bool = False
    measured: bool = False

    @property
    def known(self) -> np.ndarray:
        return self.codes >= 0

    @property
    def title(self) -> str:
        return f"the {self.name}" if self.measured else f"“{self.name}”"


@dataclass(frozen=True)
class Reading:
    """`chosen` are the samples of which `clause` is true (false, if `negated`)."""

    chosen: np.ndarray
    known: np.ndarray
    clause: str
    p_value: float
    negated: bool = False

    def agreement(self, members: np.ndarray) -> float:
        chosen, members = self.chosen[self.known], members[self.known]
        return float(phi((chosen & members).sum(), chosen.sum(), members.sum(), len(chosen)))


def encode_column(name: str, values: pd.Series, role: str) -> Column | None:
    """None for a column of one value, or of identifiers."""
    kind, dated = column_kind(values), pd.api.types.is_datetime64_any_dtype(values)
    if kind == "constant" or (kind == "identifier" and not dated):
        return None
    if kind == "categorical" and not dated:
        levels = encode_labels(values, len(values))
        return Column(name, role, levels.codes, lambda code: f"“{levels.names[code]}”", True)
    codes, steps = pd.factorize(values, sort=True)
    spell: Callable[..., str] = number_text
    if dated:
        spell = ("{:%Y-%m-%d}" if steps.normalize().is_unique else "{:%Y-%m-%d %H:%M}").format
    return Column(
        name, role, codes, lambda code: spell(steps[code]), kind == "categorical", True, dated
    )


def read_column(
    column: Column, members: np.ndarray, counted: np.ndarray, within: np.ndarray | None = None
) -> Reading | None:
    """Fitted to the samples `within`, or to all. Only the `counted` positions are tested."""
    fitted = column.known if within is None else column.known & within
    tested = counted[fitted[counted]]
    if members[tested].all() or not members[tested].any():
        return None
    size = int(column.codes.max()) + 1
    inside = np.bincount(column.codes[fitted & members], minlength=size)
    sizes = np.bincount(column.codes[fitted], minlength=size)
    ways = [_threshold] * column.ordered + [_levels] * column.categorical
    # A batch of days or injections may lie anywhere in the order; a biological number has ends.
    if column.ordered and not column.measured and (column.dated or column.role == "technical"):
        ways.append(_run)
    found = [way(column, inside, sizes, column.codes[tested], members[tested]) for way in ways]
    picked, phrase, p_value = min(found, key=lambda way: way[2])
    chosen = picked[column.codes] & column.known
    return Reading(chosen, column.known, f"{column.title} is {phrase}", p_value * len(ways))


# Which of a column's values are picked, those values in words, and the p-value.
_Way = tuple[np.ndarray, str, float]


def _levels(
    column: Column, inside: np.ndarray, sizes: np.ndarray, codes: np.ndarray, members: np.ndarray
) -> _Way:
    order = np.lexsort((-inside, -inside / np.maximum(sizes, 1)))
    best = order[: _best_prefix(inside[order], sizes[order])]
    names = listed(map(column.text, best), most=3).rsplit(" and ", 1)
    picked, p_value = np.isin(np.arange(len(sizes)), best), levels_p_value(codes, members)
    if 4 <= (levels := np.count_nonzero(sizes)) <= MOST_LEVELS_IN_SETS:
        # A third bound, over every way to divide the levels in two, finds a few batches together.
        p_value = min(1.5 * p_value, 3 * 2 ** (levels - 1) * fisher_p_value(picked[codes], members))
    return picked, " or ".join(names), float(p_value)


def _threshold(
    column: Column, inside: np.ndarray, sizes: np.ndarray, codes: np.ndarray, members: np.ndarray
) -> _Way:
    area, steps = float(auc(codes.astype(float), members)[0]), len(sizes)
    if area > 0.5:
        start, end = steps - _best_prefix(inside[::-1], sizes[::-1]), steps
    else:
        start, end = 0, _best_prefix(inside, sizes)
    p_value = auc_p_value(area, int(members.sum()), len(members))
    return _between(start, end, steps), _range_text(column, start, end, steps), p_value


def _run(
    column: Column, inside: np.ndarray, sizes: np.ndarray, codes: np.ndarray, members: np.ndarray
) -> _Way:
    """A run of neighbouring values, or all outside it. Its p-value allows for every run."""
    steps = len(sizes)
    run, others = _best_run(inside, sizes), _best_run(sizes - inside, sizes)
    (_, start, end), outside = max(run, others), others > run
    if outside and (start == 0) != (end == steps):
        start, end, outside = (end, steps, False) if start == 0 else (0, start, False)
    phrase = _range_text(column, start, end, steps)
    picked = _between(start, end, steps) != outside
    runs = (values := len(np.unique(codes))) * (values + 1) / 2
    return picked, "not " * outside + phrase, runs * fisher_p_value(picked[codes], members)


def _best_run(inside: np.ndarray, sizes: np.ndarray) -> tuple[float, int, int]:
    """Its agreement, start and end: the heaviest run, at each of a few prices for a non-member."""
    both, chosen = np.append(0, np.cumsum(inside)), np.append(0, np.cumsum(sizes))
    runs = []
    for price in (both[-1] / chosen[-1], 0.25, 0.5, 0.75):
        gain = both - price * chosen
        end = int(np.argmax((gain - np.minimum.accumulate(gain))[1:])) + 1
        start = end - 1 - int(np.argmin(gain[:end][::-1]))
        counts = both[end] - both[start], chosen[end] - chosen[start], both[-1], chosen[-1]
        runs.append((float(phi(*counts)), start, end))
    return max(runs)


def _best_prefix(inside: np.ndarray, sizes: np.ndarray) -> int:
    """How many of the first values together agree best with membership."""
    both, chosen = np.cumsum(inside), np.cumsum(sizes)
    return int(np.argmax(phi(both, chosen, both[-1], chosen[-1]))) + 1


def _between(start: int, end: int, steps: int) -> np.ndarray:
    return (np.arange(steps) >= start) & (np.arange(steps) < end)


def _range_text(column: Column, start: int, end: int, steps: int) -> str:
    if end - start == 1:
        return column.text(start)
    if start == 0:
        return f"{column.text(end - 1)} or {'earlier' if column.dated else 'below'}"
    if end == steps:
        return f"{column.text(start)} or {'later' if column.dated else 'above'}"
    return f"between {column.text(start)} and {column.text(end - 1)}"
