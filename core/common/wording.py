"""Counts, numbers, lists of names and p-values, as they read in a sentence."""

from collections.abc import Iterable

# Values that mean nothing without their column's name.
_ANSWERS = {"yes", "no", "y", "n", "true", "false", "pos", "neg", "positive", "negative"}
_ANSWERS |= {"high", "low", "none", "other", "present", "absent"}


def counted(count: int, noun: str) -> str:
    """`1 gene`, `2,000 genes`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number_text(value: float, thousands: str = ",") -> str:
    """`0.03018`, `15,000,000`: four digits, or every digit of a large number."""
    return f"{value:{thousands}.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def listed(names: Iterable[object], most: int = 5) -> str:
    """`A, B and C`, or the first few and how many more."""
    shown = [str(name) for name in names]
    if len(shown) > most:
        shown = [*shown[:most], f"{len(shown) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def class_title(column: str | None, value: str) -> str:
    """`EWS`, or `relapse = 1` for a class whose own name would not be understood."""
    plain = value[:1].isalpha() and value.lower() not in _ANSWERS
    return value if plain or not column else f"{column} = {value}"


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
