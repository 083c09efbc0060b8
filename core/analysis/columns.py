"""The columns that samples can be labelled or coloured by: the sheet's, and the user's groups."""

from collections.abc import Iterable
from itertools import chain, count

import numpy as np
import pandas as pd

from core.analysis.record import Group, Record
from core.samples.columns import column_kind, guess_label, guess_role
from core.samples.labels import MOST_CLASSES, MOST_LABELS

ALL_GROUPS = "All groups"
# The kind of a derived column that holds predicted classes.
PREDICTION = "prediction"
# With more values than this, a column serves as the labels only if they repeat.
FEW_VALUES = 100
# The class of the samples that are in no saved group.
UNGROUPED = "rest"
DRAWN_LABELS = "These labels were drawn from the data, so a high accuracy does not make them real."


def group_column(name: str) -> str:
    """The column that sets one group against the rest."""
    return f"Group: {name}"


def remainder_name(name: str) -> str:
    """The class for what is left of a group once smaller groups have taken their samples."""
    return f"rest of {name}"


def sample_columns(record: Record) -> pd.DataFrame:
    """The sheet, then a column per group, then one with every group."""
    names = record.study.obs_names
    added = {group_column(group.name): _classes([group], names) for group in record.groups}
    if len(record.groups) > 1:
        added[ALL_GROUPS] = _classes(record.groups, names)
    return record.study.obs.assign(**added)


def labels_behind(record: Record, column: str) -> tuple[str, ...]:
    """The sheet's columns that a derived column, or a column of saved groups, was fitted to."""
    if column in record.derived:
        return tuple(record.derived[column].labels)
    groups = (g for g in record.groups if column in (ALL_GROUPS, group_column(g.name)))
    return tuple(label for group in groups for label in group.labels)


def with_labels_behind(record: Record, columns: Iterable[str]) -> tuple[str, ...]:
    """What is fitted to these columns is fitted to those behind them too."""
    chains = ((column, *labels_behind(record, column)) for column in columns)
    return tuple(dict.fromkeys(chain.from_iterable(chains)))


def drawn_columns(record: Record) -> set[str]:
    """Columns that come from looking at the data."""
    drawn = {group_column(group.name) for group in record.groups if group.drawn}
    return {*record.derived, *drawn, *[ALL_GROUPS] * bool(drawn)}


def known_columns(record: Record) -> pd.DataFrame:
    """The sheet without its derived columns: what is known of the samples apart from the matrix."""
    return record.study.obs.drop(columns=list(record.derived), errors="ignore")


def default_label(record: Record) -> str | None:
    """The likeliest label column. A derived one serves only if no other does; predictions never."""
    guesses = [name for name, made in record.derived.items() if made.kind == PREDICTION]
    others = record.study.obs.drop(columns=guesses, errors="ignore")
    return guess_label(known_columns(record)) or guess_label(others)


def free_column(record: Record, stem: str) -> str:
    """`stem`, numbered if there is such a column already."""
    taken = sample_columns(record).columns
    names = (f"{stem} {number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if name not in taken)


def is_continuous(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) and column_kind(column) not in (
        "categorical",
        "constant",
    )


def label_choices(columns: pd.DataFrame) -> list[str]:
    return [name for name, column in columns.items() if _can_label(column)]


def too_many_classes(columns: pd.DataFrame) -> dict[str, int]:
    """The columns that hold classes, but too many to serve as the labels, and how many."""
    counts = {name: c.nunique() for name, c in columns.items() if not is_continuous(c)}
    return {
        name: count
        for name, count in counts.items()
        if count > MOST_LABELS and column_kind(columns[name]) == "categorical"
    }


def many_classes_note(label: str, count: int) -> str | None:
    if count <= MOST_CLASSES:
        return None
    return (
        f"“{label}” has {count:,} classes. Genes are ranked and markers found for them, but "
        f"accuracy is measured for at most {MOST_CLASSES}."
    )


def _can_label(column: pd.Series) -> bool:
    if is_continuous(column):
        return False
    count = column.nunique()
    if count <= FEW_VALUES:
        return count < len(column)
    return count <= MOST_LABELS and column_kind(column) == "categorical"


def rest_name(groups: list[Group]) -> str:
    return UNGROUPED if all(group.name != UNGROUPED for group in groups) else "other samples"


def _classes(groups: list[Group], names: pd.Index) -> pd.Categorical:
    """Where groups overlap, a sample goes to the smallest. Only a whole group keeps its name."""
    values = np.full(len(names), rest_name(groups), dtype=object)
    taken, in_use = np.zeros(len(names), dtype=bool), {group.name for group in groups}
    for group in sorted(groups, key=lambda group: len(group.samples)):
        members, name = names.isin(group.samples), group.name
        while (members & taken).any() and name in in_use:
            name = remainder_name(name)
        values[members & ~taken] = name
        in_use.add(name)
        taken |= members
    return pd.Categorical(values)


def role_of(record: Record, name: str) -> str:
    return record.roles.get(name) or guess_role(name, record.study.obs[name])
