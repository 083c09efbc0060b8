"""Counts and lists of names, as they read in a sentence."""

from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    """`1 gene`, `2,000 genes`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[object], most: int = 5) -> str:
    """`A, B and C`, or the first few and how many more."""
    shown = [str(name) for name in names]
    if len(shown) > most:
        shown = [*shown[:most], f"{len(shown) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
