"""Columns of the sample sheet as terms of a model: numbers as they are, classes as indicators."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.common.errors import InputError
from core.samples.columns import column_kind, name_words
from core.samples.dates import as_dates, elapsed_days
from core.samples.labels import encode_labels

# A few whole numbers are codes, such as of a centre, unless their name says that they measure.
QUANTITY_WORDS = {
    "age", "dose", "bmi", "weight", "height", "time", "hour", "hours", "day", "days", "week",
    "weeks", "month", "months", "year", "years", "rin", "score", "concentration", "duration",
}  # fmt: skip


@dataclass(frozen=True)
class Term:
    """Per sample a number or, if there are `levels`, a position in them. NaN is a blank."""

    name: str
    values: np.ndarray
    levels: tuple[str, ...] = ()

    @property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.values)

    @property
    def codes(self) -> np.ndarray:
        return self.values.astype(int)

    @property
    def ranks(self) -> np.ndarray:
        """A code for each distinct value."""
        return np.unique(self.values, return_inverse=True)[1]

    def take(self, samples: np.ndarray) -> "Term":
        """The term for `samples`, all known, without the levels that none of them has."""
        if not self.levels:
            return Term(self.name, self.values[samples])
        present, codes = np.unique(self.values[samples].astype(int), return_inverse=True)
        return Term(self.name, codes.astype(float), tuple(self.levels[i] for i in present))

    def columns(self) -> np.ndarray:
        """The number, or an indicator of each level but the first."""
        if not self.levels:
            return self.values[:, None]
        return (self.values[:, None] == np.arange(1, len(self.levels))).astype(float)


def is_quantity(column: pd.Series) -> bool:
    """Whether a column's numbers are amounts, and not codes of classes."""
    if not pd.api.types.is_numeric_dtype(column) or pd.api.types.is_bool_dtype(column):
        return False
    return column_kind(column) == "numeric" or bool(QUANTITY_WORDS & set(name_words(column.name)))


def class_term(column: pd.Series) -> Term:
    classes = encode_labels(column, len(column))
    return Term(str(column.name), np.where(classes.labelled, classes.codes, np.nan), classes.names)


def number_term(column: pd.Series) -> Term:
    if not pd.api.types.is_numeric_dtype(column):
        raise InputError(f"“{column.name}” holds words, so there is no trend along it.")
    values = column.to_numpy(float, na_value=np.nan)
    return Term(str(column.name), np.where(np.isfinite(values), values, np.nan))


def code_column(column: pd.Series) -> Term:
    """A column as the kind of term that it seems to be. Dates that seldom repeat are days."""
    if is_quantity(column):
        return number_term(column)
    if column_kind(column) != "identifier":
        return class_term(column)
    if (dates := as_dates(column)) is not None:
        return number_term(elapsed_days(dates).rename(column.name))
    raise InputError(
        f"Nearly every sample has a “{column.name}” of its own, and not all are numbers. "
        "Choose a column of classes or of numbers."
    )
