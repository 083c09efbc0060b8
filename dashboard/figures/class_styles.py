"""The colour and shape of each class."""

from collections.abc import Iterable
from itertools import count

from core.analysis.analysis import Analysis
from core.analysis.columns import ALL_GROUPS, group_column, remainder_name, rest_name
from core.samples.labels import encode_labels
from dashboard.figures.theme import PALETTE, SYMBOLS, Style, palette_style, styles


def class_styles(analysis: Analysis, name: str) -> dict[str, Style]:
    """From the whole study's column, so that a class keeps its colour in every subset and tab.

    A group's comes from its place in `groups`, so it is the same in any column, under any name.
    """
    column, groups = analysis.all_columns[name], analysis.record.groups
    every = name == ALL_GROUPS and len(groups) > 1
    shown = [group for group in groups if every or name == group_column(group.name)]
    if not shown:
        names, derived = encode_labels(column, len(column)).names, analysis.record.derived.get(name)
        return placed_styles(names, derived.colours) if derived else styles(names)
    rest, *own = styles(["", *(group.name for group in groups)]).values()
    whole = {group.name: own[groups.index(group)] for group in shown}
    remainders = {remainder_name(name): style for name, style in whole.items()}
    used = {name: style for name, style in remainders.items() if (column == name).any()}
    return {rest_name(shown): rest} | used | whole


def placed_styles(names: Iterable[str], places: dict[str, int]) -> dict[str, Style]:
    """A kept subtype keeps its colour. A class typed in later takes a free one."""
    free = (place for place in count() if place not in places.values())
    return {name: palette_style(places[name] if name in places else next(free)) for name in names}


def palette_places(styles: dict[str, Style]) -> dict[str, int]:
    """The reverse of `placed_styles`."""
    places = {palette_style(place): place for place in range(len(PALETTE) * len(SYMBOLS))}
    return {name: places[style] for name, style in styles.items()}
