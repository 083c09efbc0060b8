"""Searching, filtering and sorting the table of genes."""

import operator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

_COMPARISONS = {
    "lessThanOrEqual": operator.le,
    "greaterThanOrEqual": operator.ge,
    "equals": operator.eq,
}
FILTERS = [*_COMPARISONS, "inRange"]


@dataclass(frozen=True)
class Query:
    """`sort` and `filters` are AG Grid's sort and filter models."""

    search: str = ""
    pasted: str = ""
    sort: list[dict[str, Any]] = field(default_factory=list)
    filters: dict[str, dict[str, Any]] = field(default_factory=dict)


def narrowed(table: pd.DataFrame, filters: dict[str, dict[str, Any]]) -> np.ndarray:
    """A mask of the rows that pass every filter on a column that the table has."""
    kept = np.ones(len(table), dtype=bool)
    for column in filters.keys() & set(table):
        rule, values = filters[column], table[column].to_numpy()
        if column == "stability":
            values = np.round(100 * values, 6)
        if rule["type"] == "inRange":
            kept &= (values >= rule["filter"]) & (values <= rule["filterTo"])
        else:
            kept &= _COMPARISONS[rule["type"]](values, rule["filter"])
    return kept


def in_order(table: pd.DataFrame, kept: np.ndarray, sort: list[dict[str, Any]]) -> np.ndarray:
    """The kept rows by the sorted columns, and then by rank."""
    rows = np.argsort(table["rank"].to_numpy())
    rows = rows[kept[rows]]
    for rule in reversed([rule for rule in sort if rule["colId"] in table]):
        column = table[rule["colId"]].iloc[rows]
        if not pd.api.types.is_numeric_dtype(column):
            column = column.astype("string[pyarrow]").str.lower().replace("", None)
        rows = column.sort_values(ascending=rule["sort"] == "asc", kind="stable").index.to_numpy()
    return rows
