"""Searching, filtering and sorting the table of genes."""

import operator
import re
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


class GeneIndex:
    """Finds genes by name, identifier or description, whatever the letter case."""

    def __init__(self, genes: pd.DataFrame) -> None:
        both = (genes["name"] + ";" + genes["id"]).str.lower()
        self._texts = (both + " " + genes["description"].str.lower()).astype("string[pyarrow]")
        # A probe or protein group can stand for several genes, joined by ; or ///.
        parts = both.str.replace("///", ";").str.split(";").explode().str.strip()
        self._names = pd.concat([parts, genes["name"].str.lower(), genes["id"].str.lower()])

    def mentioning(self, typed: str) -> np.ndarray:
        """A mask of the genes whose text has every typed word."""
        found = [self._texts.str.contains(word, regex=False) for word in typed.lower().split()]
        return np.all([mask.to_numpy(bool) for mask in found], axis=0)

    def named(self, pasted: str) -> tuple[np.ndarray, list[str]]:
        """The rows of the genes in a pasted list, and the names that match none."""
        known = set(self._names)
        names: list[str] = []
        for item in re.split(r"[\r\n\t,]", pasted):
            item = item.strip(" \"'")
            names += [item] if item.lower() in known else re.split(r"[\s;]+", item)
        names = list(dict.fromkeys(filter(None, names)))
        rows = self._names.index[self._names.isin([name.lower() for name in names])]
        return np.unique(rows), [name for name in names if name.lower() not in known]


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
