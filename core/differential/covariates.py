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
    """Whether a column holds amounts, and not classes or their codes."""
    if pd.api.types.is_bool_dtype(column):
        return False
    if not pd.api.types.is_numeric_dtype(column):
        return _among_words(column) is not None
    return column_kind(column) == "numeric" or _named_amount(column)


def class_term(column: pd.Series) -> Term:
    classes = encode_labels(column, len(column))
    return Term(str(column.name), np.where(classes.labelled, classes.codes, np.nan), classes.names)


def number_term(column: pd.Series) -> Term:
    numbers = column if pd.api.types.is_numeric_dtype(column) else _among_words(column)
    if numbers is None and (dates := as_dates(column)) is not None:
        numbers = elapsed_days(dates)
    if numbers is None:
        raise InputError(f"“{column.name}” holds words, so there is no trend along it.")
    values = numbers.to_numpy(float, na_value=np.nan)
    return Term(str(column.name), np.where(np.isfinite(values), values, np.nan))


def code_column(column: pd.Series) -> Term:
    """A column as the kind of term that it seems to be. Dates that seldom repeat are days."""
    if is_quantity(column):
        return number_term(column)
    if column_kind(column) != "identifier":
        return class_term(column)
    if as_dates(column) is not None:
        return number_term(column)
    raise InputError(
        f"Nearly every sample has a “{column.name}” of its own, and not all are numbers. "
        "Choose a column of classes or of numbers."
    )


def _named_amount(column: pd.Series) -> bool:
    return bool(QUANTITY_WORDS.intersection(name_words(column.name)))


def _among_words(column: pd.Series) -> pd.Series | None:
    """Measurements that a few entries such as "unknown" have turned into text. Those are blank."""
    if pd.api.types.is_datetime64_any_dtype(column):
        return None
    codes, distinct = pd.factorize(column)
    parsed = pd.to_numeric(pd.Series(distinct, dtype=object), errors="coerce").to_numpy(float)
    numbers = pd.Series(np.append(parsed, np.nan)[codes], name=column.name)
    measured = _named_amount(column) or bool((numbers % 1 > 0).any())
    mostly = numbers.count() >= 0.8 * column.count() and numbers.nunique() > 3
    return numbers if measured and mostly else None
