"""The parts of a record that are stored one by one: tables as Parquet, and the rest as JSON."""

from collections import UserDict
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import orjson

from core.analysis.record import DECISIONS, Record
from core.common.errors import InputError
from dashboard.storage.tables import table_from_bytes, table_to_bytes

if TYPE_CHECKING:
    from pydantic import TypeAdapter

# By document: its place in the study, and the reading's list of the columns that the user changed.
TABLES = {"sheet": ("obs", "own_columns"), "genes": ("var", "own_gene_columns")}
DOCUMENTS = (*TABLES, "reading", *DECISIONS)


def document(record: Record, key: str) -> Any:
    if key in TABLES:
        return getattr(record.study, TABLES[key][0])
    return record.study.uns.get("reading", {}) if key == "reading" else getattr(record, key)


def to_bytes(key: str, value: Any) -> bytes:
    return table_to_bytes(value) if key in TABLES else to_json(value)


def from_bytes(key: str, content: bytes) -> Any:
    if key in TABLES:
        return table_from_bytes(content)
    if key not in DECISIONS:
        return orjson.loads(content)
    if "large" in DECISIONS[key].traits:
        return _Unread.of(key, content)
    return _adapter(key).validate_json(content)


def to_json(value: Any) -> bytes:
    return orjson.dumps(value, _as_json, orjson.OPT_SERIALIZE_NUMPY)


def decision_from(key: str, plain: Any) -> Any:
    """A decision from its JSON form. Raises `ValueError` if that is not of the declared type."""
    return _adapter(key).validate_python(plain)


class _Unread(UserDict[str, Any]):
    """A mapping that is parsed when it is first looked into."""

    key: str
    content: bytes

    @classmethod
    def of(cls, key: str, content: bytes) -> "_Unread":
        unread = cls.__new__(cls)
        unread.key, unread.content = key, content
        return unread

    @cached_property
    def data(self) -> dict[str, Any]:  # type: ignore[override]
        try:
            return _adapter(self.key).validate_json(self.content)
        except ValueError as error:
            raise InputError(
                f"This study's stored {self.key.replace('_', ' ')} are damaged. Restore the data "
                "folder from a backup, or delete the study and upload it again."
            ) from error

    def __bool__(self) -> bool:
        return bool(self.data) if "data" in vars(self) else self.content != b"{}"


def _as_json(value: Any) -> Any:
    if not isinstance(value, _Unread):
        raise TypeError
    return value.data if "data" in vars(value) else orjson.Fragment(value.content)


@cache
def _adapter(key: str) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(DECISIONS[key].type)
