"""What callers pass to the public functions, checked and brought to one form."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from core.common.errors import InputError


def several(values: Any) -> tuple:
    """A single value, or any collection of them, as a tuple."""
    values = values.tolist() if isinstance(values, np.ndarray) else values
    single = isinstance(values, str) or not isinstance(values, Iterable)
    return (values,) if single else tuple(values)


def whole_number(value: Any, what: str, least: int = 1) -> int:
    if not isinstance(value, Real) or not float(value).is_integer() or value < least:
        raise InputError(f"{what} must be a whole number of at least {least}, not {value}.")
    return int(value)  # type: ignore[call-overload]


def whole_numbers(values: Any, what: str) -> tuple[int, ...]:
    """One or more counting numbers, in the order given."""
    if not (given := several(values)):
        raise InputError(f"{what} needs at least one value.")
    return tuple(whole_number(value, what) for value in given)


def per_sample(values: Any) -> np.ndarray:
    """A column of labels or identifiers as objects. A table of one column counts as a column."""
    if isinstance(values, np.ndarray) and values.dtype.kind == "U":
        # An array of text cannot hold NaN: NumPy spells it out.
        values = np.where(np.isin(values, ("nan", "")), np.array(None), values)
    column = np.asarray(values, dtype=object)
    return column[:, 0] if column.shape[1:] == (1,) else column


def sample_mask(values: Any, n_samples: int, what: str = "A group") -> np.ndarray:
    """True or false per sample. Comparing a blank label gives NA, which counts as false."""
    mask = np.asarray(values)
    if mask.dtype == object:
        mask = np.array([False if value is pd.NA else value for value in mask.flat])
    if mask.shape != (n_samples,) or not np.isin(mask, (0, 1)).all():
        raise InputError(f"{what} needs one True or False for each of the {n_samples:,} samples.")
    return mask.astype(bool)
