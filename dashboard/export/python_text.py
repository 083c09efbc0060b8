"""Calls and lists as lines of Python. Values are written by `repr`."""

from collections.abc import Iterable
from typing import Any

_WIDTH = 100


class Code(str):
    """An argument that is written as it stands."""

    def __repr__(self) -> str:
        return str(self)


def variables(*names: str) -> dict[str, Any]:
    return {name: Code(name) for name in names}


def call_line(start: str, *given: Any, **named: Any) -> str:
    parts = [*map(repr, given), *(f"{name}={value!r}" for name, value in named.items())]
    return wrapped(f"{start}(", parts, ")")


def list_line(name: str, values: Iterable[Any]) -> str:
    return wrapped(f"{name} = [", map(repr, values), "]")


def wrapped(opening: str, words: Iterable[str], closing: str) -> str:
    parts = list(words)
    if len(line := f"{opening}{', '.join(parts)}{closing}") <= _WIDTH:
        return line
    rows = [""]
    for part in parts:
        if rows[-1] and len(rows[-1]) + len(part) > _WIDTH - 6:
            rows.append("")
        rows[-1] += f" {part},"
    return "\n".join([opening, *(f"   {row}" for row in rows), closing])
