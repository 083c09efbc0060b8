"""Calls and lists as lines of Python. Values are written by `repr`."""

from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from typing import Any

_WIDTH = 100


class Code(str):
    """An argument that is written as it stands."""

    def __repr__(self) -> str:
        return str(self)


def call_line(start: str, /, *given: Any, **named: Any) -> str:
    parts = [*map(_literal, given), *(f"{name}={_literal(value)}" for name, value in named.items())]
    return _wrapped(f"{start}(", parts, ")")


def changed_fields(settings: Any) -> dict[str, Any]:
    """The fields of a dataclass that differ from their defaults."""
    values = ((field, getattr(settings, field.name)) for field in fields(settings))
    return {field.name: value for field, value in values if value != field.default}


def _literal(value: Any) -> str:
    if is_dataclass(value):
        return call_line(f"core.{type(value).__name__}", **changed_fields(value))
    if isinstance(value, dict):
        return _wrapped("{", (f"{key!r}: {_literal(each)}" for key, each in value.items()), "}")
    return _wrapped("[", map(_literal, value), "]") if isinstance(value, list) else repr(value)


def _wrapped(opening: str, words: Iterable[str], closing: str) -> str:
    parts = list(words)
    if len(line := f"{opening}{', '.join(parts)}{closing}") <= _WIDTH:
        return line
    rows = [""]
    for part in parts:
        if rows[-1] and len(rows[-1]) + len(part) > _WIDTH - 12:
            rows.append("")
        rows[-1] += f" {part},"
    return "\n".join([opening, *("   " + row.replace("\n", "\n    ") for row in rows), closing])
