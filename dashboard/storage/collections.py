"""The uploaded collections of gene sets, which all studies of a workspace share."""

import sqlite3
import time
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

import orjson

from core.analysis.gene_sets import OWN
from core.common.errors import InputError
from core.pathways.collections import SHIPPED, Collection, free_title
from dashboard.storage.home import UNDO_MILLISECONDS, connect, now, transaction

# They are documents under names that no study's id can have. A removed one waits for Undo.
_KEPT, _REMOVED = "collections", "removed collections"


class SharedCollections(Mapping[str, Collection]):
    """By title, as they are stored now, so that every window and the worker see one list."""

    def __init__(self, home: Path) -> None:
        self._home = home

    def __getitem__(self, title: str) -> Collection:
        return _read(self._home, title, self._revisions()[title])

    def __iter__(self) -> Iterator[str]:
        return iter(self._revisions())

    def __len__(self) -> int:
        return len(self._revisions())

    def add(self, title: str, sets: Mapping[str, list[str]]) -> str | None:
        """Returns the title given, which replaces no other; None if these sets are here already."""
        content = orjson.dumps(dict(sets))
        with transaction(self._home) as database:
            query = "SELECT 1 FROM documents WHERE study = ? AND content = ?"
            if database.execute(query, [_KEPT, content]).fetchone():
                return None
            title = _free_title(database, " ".join(title.split()))
            row = _KEPT, title, content, now()
            database.execute("INSERT INTO documents VALUES (?, ?, ?, ?)", row)
        return title

    def remove(self, title: str) -> str:
        """Returns what `restore` needs. A collection that is gone already stays gone."""
        token = f"{time.time_ns()} {title}"
        with transaction(self._home) as database:
            _move(database, (_KEPT, title), (_REMOVED, token))
        return token

    def restore(self, token: str) -> None:
        with transaction(self._home) as database:
            title = _free_title(database, token.partition(" ")[2])
            _move(database, (_REMOVED, token), (_KEPT, title))

    def sweep(self) -> None:
        """Erase those that were removed more than a day ago."""
        old = "FROM documents WHERE study = ? AND revision < ?"
        values = _REMOVED, now() - UNDO_MILLISECONDS
        with transaction(self._home, "DEFERRED") as database:
            if database.execute(f"SELECT 1 {old}", values).fetchone():
                database.execute(f"DELETE {old}", values)

    def _revisions(self) -> dict[str, int]:
        with connect(self._home) as database:
            query = "SELECT key, revision FROM documents WHERE study = ? ORDER BY key"
            return dict(database.execute(query, [_KEPT]).fetchall())


@lru_cache(maxsize=32)
def _read(home: Path, title: str, _revision: int) -> Collection:
    with connect(home) as database:
        query = "SELECT content FROM documents WHERE study = ? AND key = ?"
        row = database.execute(query, [_KEPT, title]).fetchone()
    try:
        return Collection.of(orjson.loads(row[0]))
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(
            f"The stored gene sets “{title}” are damaged. Remove them, and upload the file again."
        ) from error


def _free_title(database: sqlite3.Connection, title: str) -> str:
    rows = database.execute("SELECT key FROM documents WHERE study = ?", [_KEPT])
    return free_title(title, {OWN, *SHIPPED, *(key for (key,) in rows)})


def _move(database: sqlite3.Connection, old: tuple[str, str], new: tuple[str, str]) -> None:
    change = "UPDATE documents SET study = ?, key = ?, revision = ? WHERE study = ? AND key = ?"
    database.execute(change, [*new, now(), *old])
