"""The page's settings as they stand in the address bar and in the store."""

from collections.abc import Collection
from typing import Any
from urllib.parse import parse_qsl

import orjson


class View:
    """Settings by component id. Whatever does not fit gives way to the default."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings = settings

    @classmethod
    def from_query(cls, query: str) -> "View":
        return cls({key: _parse(text) for key, text in parse_qsl(query, keep_blank_values=True)})

    def get(self, key: str, default: Any, choices: Collection[Any] | None = None) -> Any:
        value = self.settings.get(key, default)
        if choices is not None:
            return value if value in list(choices) else default
        kinds = (int, float) if isinstance(default, float) else type(default)
        return value if default is None or isinstance(value, kinds) else default


def _parse(text: str) -> Any:
    """Values are JSON, but for plain words, which go without quotes."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return text
