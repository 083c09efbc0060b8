"""Columns of text as typed sample-sheet and gene-table columns."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from core.common.read_options import AmbiguousInput
from core.common.wording import listed
from core.reading import vocabulary as words
from core.reading.numbers import (
    MISSING,
    MISSING_NUMBER,
    NumberStyle,
    decimal_mark,
    is_number,
    is_text,
)
from core.reading.spellings import NO_LABEL, one_case
from core.reading.tables import cell_text
from core.samples.dates import date_readings

# Codes that a number cannot hold: 007, or more digits than a float has.
CODE = re.compile(r"0\d+|\d{16,}|\d+[eE]\d+")
NO_DATE = {"not reported", "not recorded", "not done", "not applicable", "[unknown]", "unk"}
# "nan" is a fly gene, so only spellings that cannot be a symbol count as missing.
NO_GENE = {"", "NA", "N/A", "#N/A", "NaN", "na", "---", "-", "null"}


def sheet_column(name: str, cells: Sequence[str], notes: list[str] | None) -> Any:
    """Numbers as numbers, dates as dates and anything else as categories, with gaps as NaN.

    Without `notes` to say so in, spellings that differ by case are not merged, and `unknown` stays.
    """
    values = dated(name, _numbers_or_labels(name, cells, notes), notes)
    if notes is None or not isinstance(values, pd.Categorical):
        return values
    unknown = [label for label in values.categories if NO_LABEL.fullmatch(label)]
    # Beside a single other label, as in known and unknown, it is a class.
    if not unknown or len(values.categories) - len(unknown) < 2:
        return values
    notes.append(f"In {name}, {listed(unknown)} is read as no label.")
    return values.remove_categories(unknown)


def dated(name: str, values: Any, notes: list[str] | None) -> Any:
    """`values` as dates if that is certain and loses nothing, else as they are."""
    column = pd.Series(values, name=name)
    if not (readings := date_readings(column)):
        return values
    dates, *others = readings.values()
    lost = column[dates.isna() & column.notna()].astype(str).unique()
    odd = [word for word in lost if word.lower() not in MISSING_NUMBER | NO_DATE]
    if not (others or odd):
        return dates.to_numpy()
    if notes is not None and others:
        at = int(np.argmax(dates.notna() & (dates != others[0])))
        ways = [f"{day.day} {day:%B %Y}" for day in (dates[at], others[0][at])]
        notes.append(
            f"The dates in {name} are kept as text, since {column[at]} could be {ways[0]} or "
            f"{ways[1]}. Write them year first, as in {dates[at]:%Y-%m-%d}, to settle it."
        )
    elif notes is not None:
        notes.append(f"{name} is read as text, since it holds {listed(odd, 3)} among its dates.")
    return values


def _numbers_or_labels(name: str, cells: Sequence[str], notes: list[str] | None) -> Any:
    spellings = Counter(cells)
    if (numbers := _numbers(list(spellings))) is not None:
        values = np.array([numbers[cell] for cell in cells])
        whole = (values % 1 == 0).all() and (np.abs(values) < 2**53).all()
        return values.astype(np.int64) if whole else values
    # A dash is a label opposite a plus, and "null" is a genotype; NULL comes from a database.
    absent = {"NULL", "--", "---", ".", "–", "—"} | (set() if "+" in spellings else {"-"})
    merged = {cell: cell for cell in spellings} if notes is None else one_case(spellings)
    labels = {
        cell: label
        for cell, label in merged.items()
        if cell.lower() not in MISSING and cell not in absent
    }
    changed = [f"{cell} as {label}" for cell, label in labels.items() if cell != label]
    if changed and notes is not None:
        notes.append(f"In {name}, other spellings of one label were merged: {listed(changed)}.")
    odd = [cell for cell in labels if is_text(cell)]
    if notes is not None and 0 < len(odd) <= len(labels) / 5:
        notes.append(f"{name} is read as text, since it holds {listed(odd, 3)} among its numbers.")
    return pd.Categorical([labels.get(cell) for cell in cells])


def column_texts(column: pd.Series) -> list[str]:
    """The reverse of `sheet_column`: each cell as text, blank where it is missing."""
    return [
        "" if blank else cell_text(value)
        for value, blank in zip(column.tolist(), column.isna(), strict=True)
    ]


def gene_columns(columns: dict[str, Any]) -> dict[str, Any]:
    """Gene annotation, with the columns of symbols and descriptions under those two names."""
    renamed: dict[str, str] = {}
    roles = [
        ("symbol", words.SYMBOL),
        ("symbol", words.LOOSE_SYMBOL),
        ("description", words.DESCRIPTION),
    ]
    for role, pattern in roles:
        fitting = [name for name in columns if pattern.fullmatch(words.key(name))]
        if fitting and role not in columns and role not in renamed.values():
            renamed[fitting[0]] = role
    named = {renamed.get(name, name): values for name, values in columns.items()}
    assigned = [cells for name, cells in columns.items() if words.key(name) == "geneassignment"]
    for field, role in enumerate(("symbol", "description"), 1):
        if assigned and role not in named:
            parts = [_assignment(cell, field) for cell in assigned[0]]
            named[role] = parts if isinstance(assigned[0], list) else gene_column(parts)
    return named


def _assignment(cell: Any, field: int) -> str:
    """A field of Affymetrix's `accession // symbol // description // ...`, for the first gene."""
    fields = str(cell).partition("///")[0].split("//")
    return fields[field].strip() if field < len(fields) else ""


def gene_column(cells: Sequence[str]) -> pd.Categorical:
    return pd.Categorical([None if cell in NO_GENE else cell for cell in cells])


def _numbers(spellings: list[str]) -> dict[str, float] | None:
    if any(is_text(cell) or CODE.fullmatch(cell) for cell in spellings):
        return None
    # One number beside "none" or "null" is a pair of labels.
    numbers = sum(map(is_number, spellings))
    if numbers <= 1 and {"none", "null", "unknown"} & {cell.lower() for cell in spellings}:
        return None
    try:
        style = NumberStyle(decimal_mark(spellings))
        parsed = {cell: style.parse(cell) for cell in spellings}
    except AmbiguousInput:
        return None
    known = {
        cell: value for cell, value in parsed.items() if value is not None and not np.isinf(value)
    }
    return known if len(known) == len(parsed) else None
