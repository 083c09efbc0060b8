"""A sheet column as a model takes it: amounts or classes, without placeholders."""

import re
from functools import partial

import numpy as np
import pandas as pd

from core.samples.columns import column_kind, name_words
from core.samples.events import is_unknown, value_texts
from core.samples.outcome_names import DAYS_IN, read_name

# A few whole numbers are codes, such as of a centre, unless their name says that they measure.
QUANTITY_WORDS = {
    "age", "dose", "bmi", "weight", "height", "time", "hour", "hours", "day", "days", "week",
    "weeks", "month", "months", "year", "years", "rin", "score", "concentration", "duration",
}  # fmt: skip
# Of a column's known cells, the share that must be numbers, or must name a stage or grade.
MOSTLY = 0.8

_NUMBER = re.compile(
    r"(?:age\W*)?[<>≥≤=\s]*(-?\d*[.,]?\d+(?:e[-+]?\d+)?)\s*\+?\s*([a-z][a-z./ ]*)?"
)


def read_numbers(column: pd.Series, age: bool = False) -> pd.Series | None:
    """None unless most known cells are numbers. The others, such as `refused`, are blank."""
    if pd.api.types.is_bool_dtype(column) or pd.api.types.is_datetime64_any_dtype(column):
        return None
    if pd.api.types.is_numeric_dtype(column):
        numbers = pd.Series(column.to_numpy(float, na_value=np.nan), column.index, name=column.name)
        return numbers.where(np.isfinite(numbers))
    # Barcodes of 100,000 cells are not worth reading one by one.
    if not any(_NUMBER.fullmatch(str(cell).lower()) for cell in column.dropna().unique()[:100]):
        return None
    cells, read = known_cells(column), partial(_number, age=age or "age" in name_words(column.name))
    numbers = cells.map({text: read(text) for text in cells.dropna().unique()}).astype(float)
    return numbers if numbers.count() >= MOSTLY * cells.count() > 0 else None


def read_amounts(column: pd.Series) -> pd.Series | None:
    """The column's numbers, unless they are codes of classes."""
    if (numbers := read_numbers(column)) is None:
        return None
    named = not QUANTITY_WORDS.isdisjoint(name_words(column.name))
    return numbers if named or column_kind(numbers) == "numeric" else None


def read_classes(column: pd.Series) -> pd.Series:
    """`Male` and `male` are one class, under its first spelling."""
    cells = known_cells(column)
    texts = cells.dropna().unique()
    first = {text.casefold(): text for text in reversed(texts)}
    return cells.map({text: first[text.casefold()] for text in texts}).astype("category")


def known_cells(column: pd.Series) -> pd.Series:
    """As text. Placeholders such as `[Not Available]` are blank."""
    cells = value_texts(column)
    # `+` and `-` are classes, as of a receptor, if the column has both.
    signs = ("+", "-") if cells.eq("+").any() else ()
    unknown = [text for text in cells.dropna().unique() if text not in signs and is_unknown(text)]
    return cells.mask(cells.isin(unknown)).astype(object)


def _number(text: str, age: bool) -> float:
    """A bound such as `>89` is its number, as is an age such as `54 years`; `40-49` is none."""
    if not (found := _NUMBER.fullmatch(text.lower())) or (found[2] and not age):
        return np.nan
    unit = read_name(found[2] or "").unit or "year"
    return float(found[1].replace(",", ".")) * (DAYS_IN[unit] / DAYS_IN["year"])
