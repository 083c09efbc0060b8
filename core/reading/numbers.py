"""Numbers and missing values as people and programs write them."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from core.common.read_options import AmbiguousInput, Choice

# Compared in lower case. Spreadsheet errors stand where a value could not be computed.
MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "-nan", "<na>", "#n/a", "#na", "?", "missing", "\\n", "nat"}
    | {"#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!", "#nv", "[not available]"}
)
# These could be a class of sample, but not a measurement.
MISSING_NUMBER = MISSING | {
    "null", "none", "nil", "nd", "n.d.", "n/d", "-", "--", "---", "–", "—", ".", "filtered",
    "n. def.", "not available", "[not applicable]", "unknown",
}  # fmt: skip
PLAIN = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"
SWAP_MARKS = str.maketrans(",.", ".,")

_PLAIN = re.compile(rf"{PLAIN}|[+-]?inf(inity)?", re.IGNORECASE)
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([, '’][0-9]{3})+(\.[0-9]*)?")


@dataclass(frozen=True)
class NumberStyle:
    """`decimal` is "point" or "comma", or None while no cell has shown which."""

    decimal: str | None = "point"
    missing: tuple[str, ...] = ()

    def parse(self, text: str) -> float | None:
        """The cell's value, NaN if it is missing, or None if it is not a number."""
        text = text.strip()
        if text.lower() in MISSING_NUMBER or text in self.missing:
            return float("nan")
        if self.decimal is None and "," in text and is_number(text):
            raise _which_mark(text)
        return _parse(text.translate(SWAP_MARKS) if self.decimal == "comma" else text)


def is_number(text: str) -> bool:
    """Whether the text is a number under either decimal mark."""
    if _PLAIN.fullmatch(text):
        return True
    return _parse(text) is not None or _parse(text.translate(SWAP_MARKS)) is not None


def is_text(text: str) -> bool:
    return text.lower() not in MISSING_NUMBER and not is_number(text)


def decimal_mark(cells: Iterable[str], separator: str = "") -> str | None:
    """The mark that the cells prove, or None if they have none or fit both, as 1,234 does."""
    votes = {"point": 0, "comma": 0}
    either, whole = [], False
    distinct = set(cells)
    plain = set(filter(_PLAIN.fullmatch, distinct))
    for cell in [*(distinct - plain), *plain]:
        # A plain number never speaks for the comma, so the rest cannot overturn a lead.
        if cell in plain and votes["point"] > votes["comma"]:
            break
        point, comma = _parse(cell), _parse(cell.translate(SWAP_MARKS))
        if (point is None) != (comma is None):
            votes["point" if comma is None else "comma"] += 1
        elif point != comma:
            either.append(cell)
        else:
            whole |= bool(point)
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    # 987 beside 1.234 in a continental file is more likely a count than three decimals.
    if either and whole and (separator == ";" or len(either) >= 100):
        raise _which_mark(min(either))
    return None


def _parse(text: str) -> float | None:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if _PLAIN.fullmatch(text):
        return float(text)
    return float(re.sub(r"[, '’]", "", text)) if _GROUPED.fullmatch(text) else None


def _which_mark(text: str) -> AmbiguousInput:
    readings = {"point": _parse(text), "comma": _parse(text.translate(SWAP_MARKS))}
    choices = [
        Choice(f"{text} is {value:.10g}", {"decimal": mark})
        for mark, value in readings.items()
        if value is not None
    ]
    return AmbiguousInput(f"Which is the decimal mark in numbers such as {text}?", choices)
