"""Columns of the sample sheet as terms of a model: numbers as they are, classes as indicators."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.common.errors import InputError
from core.samples.columns import column_kind
from core.samples.covariates import read_amounts, read_classes, read_numbers
from core.samples.dates import as_dates, elapsed_days
from core.samples.labels import encode_labels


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
    return read_amounts(column) is not None


def class_term(column: pd.Series) -> Term:
    classes = encode_labels(column, len(column))
    return Term(str(column.name), np.where(classes.labelled, classes.codes, np.nan), classes.names)


def number_term(column: pd.Series) -> Term:
    numbers = read_numbers(column)
    if numbers is None and (dates := as_dates(column)) is not None:
        numbers = elapsed_days(dates)
    if numbers is None:
        raise InputError(f"“{column.name}” holds words, so there is no trend along it.")
    return Term(str(column.name), numbers.to_numpy(float, na_value=np.nan))


def code_column(column: pd.Series) -> Term:
    """A column as the kind of term that it seems to be. Dates that seldom repeat are days."""
    if is_quantity(column):
        return number_term(column)
    if column_kind(column) != "identifier":
        return class_term(read_classes(column))
    if as_dates(column) is not None:
        return number_term(column)
    raise InputError(
        f"Nearly every sample has a “{column.name}” of its own, and not all are numbers. "
        "Choose a column of classes or of numbers."
    )
