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
TEXT_FILTERS = ["contains", "equals"]


@dataclass(frozen=True)
class Query:
    """`sort` and `filters` are AG Grid's sort and filter models."""

    search: str = ""
    pasted: str = ""
    sort: list[dict[str, Any]] = field(default_factory=list)
    filters: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def columns(self) -> set[str]:
        return {*self.filters, *(rule["colId"] for rule in self.sort)}


def decimals(name: str, values: np.ndarray) -> np.ndarray:
    """How many decimals each number is shown with. From a million up, two digits remain."""
    size = np.nan_to_num(np.abs(values))
    if name in ("stability", "log2_fold_change"):
        return np.full(len(size), 2)
    digits = np.floor(np.log10(np.maximum(size, 1))).astype(int)
    return np.where(digits < 6, np.maximum(3 - digits, 0), 1 - digits)


def as_shown(name: str, values: np.ndarray) -> np.ndarray:
    """The numbers that the cells show, and so those that the filters compare."""
    if values.dtype.kind != "f":
        return values
    places, values = decimals(name, values), values.astype(float)
    up, down = 10.0 ** np.maximum(places, 0), 10.0 ** np.maximum(-places, 0)
    # Adding zero turns −0 into 0.
    steps = np.round(values * up / down) + 0.0
    return steps if name == "stability" else steps * down / up


def narrowed(table: pd.DataFrame, filters: dict[str, dict[str, Any]]) -> np.ndarray:
    """A mask of the rows that pass every filter on a column that the table has."""
    kept = np.ones(len(table), dtype=bool)
    for column in filters.keys() & set(table):
        rule = filters[column]
        if rule.get("filterType") == "text":
            texts, typed = table[column].str.lower(), rule["filter"].strip().lower()
            found = texts == typed if rule["type"] == "equals" else texts.str.find(typed) >= 0
            kept &= found.to_numpy(bool)
            continue
        values = as_shown(column, table[column].to_numpy())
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
