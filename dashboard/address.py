"""The page's settings as they stand in the address bar and in the store."""

from collections.abc import Collection
from typing import Any
from urllib.parse import parse_qsl

import orjson

# Settings that name a gene by position, and so fit one reading of the files only.
POSITIONAL = ("gene", "genes-gene", "differences-gene")


class View:
    """Settings by component id. Whatever does not fit gives way to the default."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings = settings

    @classmethod
    def from_query(cls, query: str) -> "View":
        pairs = parse_qsl(query, keep_blank_values=True)
        # An id is text, even the one in 250 that reads as a number.
        return cls({key: text if key == "study" else _parse(text) for key, text in pairs})

    def completed_by(self, saved: dict[str, Any]) -> "View":
        """An address with settings is a whole view; one that names only a study resumes it."""
        given = {key: self.settings[key] for key in self.settings.keys() - {"token", "as-saved"}}
        if given.keys() <= {"study", "tab"}:
            return View(saved | given)
        too_long = self.get("as-saved", [])
        return View({key: value for key, value in saved.items() if key in too_long} | given)

    def get(self, key: str, default: Any, choices: Collection[Any] | None = None) -> Any:
        value = self.settings.get(key, default)
        if choices is not None:
            # Someone who types label=2020 means the column of that name.
            meant = (value, str(value)) if isinstance(value, int | float) else (value,)
            return next((each for each in choices if each in meant), default)
        kinds = (int, float) if isinstance(default, float) else type(default)
        return value if default is None or isinstance(value, kinds) else default


def _parse(text: str) -> Any:
    """Values are JSON, but for plain words, which go without quotes."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return text
