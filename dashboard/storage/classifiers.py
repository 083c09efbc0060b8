"""The frozen classifiers, which all studies of a workspace can use.

A classifier holds names and fingerprints of the samples that it was frozen from. So it is stored
among that study's documents, and is hidden, brought back and erased with them.
"""

from __future__ import annotations

import hashlib
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from core.common.errors import InputError
from core.pathways.collections import free_title
from dashboard.storage.deletions import Deletions
from dashboard.storage.home import UNDO_MILLISECONDS, connect, now, transaction

if TYPE_CHECKING:
    from core.prediction.transfer.classifier import FrozenClassifier

# In the place of a study's id, for those that came as a file.
_UPLOADED = "classifiers"
# Each has two documents, named by these and its id: its file, and the rest of `Kept`.
_FILE, _ABOUT = "classifier ", "about classifier "
_LONGEST_TITLE = 120


@dataclass(frozen=True)
class Kept:
    """A line in the list of classifiers.

    `source` is the id of the study that it goes with, `colours` has each class's place in the
    palette if it had one there, and `removed` is the time in milliseconds at which it was removed.
    """

    id: str
    title: str
    source: str | None = None
    colours: dict[str, int] = field(default_factory=dict)
    removed: int | None = None


class SharedClassifiers(Mapping[str, Kept]):
    """By id, the newest first, as they are stored now."""

    def __init__(self, home: Path) -> None:
        self._home = home

    def __getitem__(self, id: str) -> Kept:
        return self.listed()[id]

    def __iter__(self) -> Iterator[str]:
        return iter(self.listed())

    def __len__(self) -> int:
        return len(self.listed())

    def listed(self) -> dict[str, Kept]:
        with connect(self._home) as database:
            return {kept.id: kept for kept in self._all(database) if kept.removed is None}

    def named(self, id: str) -> Kept:
        if (kept := self.get(id)) is None:
            raise InputError("This classifier has been removed. Choose another.")
        return kept

    def file(self, kept: Kept) -> bytes:
        return _content(self._home, kept.id)

    def model(self, kept: Kept) -> FrozenClassifier:
        return _parsed(self.file(kept), kept.title)

    def add(
        self,
        title: str,
        model: FrozenClassifier,
        source: str | None = None,
        colours: dict[str, int] | None = None,
    ) -> tuple[Kept, Kept | None]:
        """Returns the classifier as it is now kept, and as it was if it was listed already.

        Uploading one that was frozen here frees it from its study.
        """
        content = model.to_json().encode()
        # The letter keeps an address from reading it as a number.
        id = "c" + hashlib.sha256(content).hexdigest()[:12]
        with transaction(self._home) as database:
            query = "SELECT 1 FROM studies WHERE id = ?"
            if source and not database.execute(query, [source]).fetchone():
                raise InputError("This study has been deleted, so nothing was frozen.")
            known = [kept for kept in self._all(database) if kept.id == id]
            was = next((kept for kept in known if kept.removed is None), None)
            if was is None:
                kept = Kept(id, self._free_title(database, title), source, colours or {})
            else:
                kept = was if source else replace(was, source=None)
            for earlier in known:
                _erase(database, earlier)
            for key, part in {_FILE: content, _ABOUT: _about(kept)}.items():
                row = kept.source or _UPLOADED, key + id, part, now()
                database.execute("REPLACE INTO documents VALUES (?, ?, ?, ?)", row)
        return kept, was

    def rename(self, id: str, title: str) -> None:
        """A title that another has gets a number."""
        self._change(id, title, None)

    def remove(self, id: str) -> None:
        """It waits a day for `restore`."""
        self._change(id, None, now())

    def restore(self, id: str) -> None:
        self._change(id, None, None)

    def sweep(self) -> None:
        """Erase those that were removed more than a day ago."""
        with transaction(self._home, "DEFERRED") as database:
            for kept in self._all(database):
                if kept.removed is not None and kept.removed < now() - UNDO_MILLISECONDS:
                    _erase(database, kept)

    def _change(self, id: str, title: str | None, removed: int | None) -> None:
        """One that has been erased stays so: a refusal would block all earlier Undo steps."""
        with transaction(self._home) as database:
            for kept in [kept for kept in self._all(database) if kept.id == id]:
                free = self._free_title(database, kept.title if title is None else title, id)
                about = _about(replace(kept, title=free, removed=removed))
                change = "UPDATE documents SET content = ? WHERE study = ? AND key = ?"
                database.execute(change, [about, kept.source or _UPLOADED, _ABOUT + id])

    def _free_title(self, database: sqlite3.Connection, title: str, own: str = "") -> str:
        if not (title := " ".join(title.split())[:_LONGEST_TITLE]):
            raise InputError("A classifier needs a name, so it keeps the one it had.")
        others = (kept for kept in self._all(database) if kept.id != own and kept.removed is None)
        return free_title(title, {kept.title for kept in others})

    def _all(self, database: sqlite3.Connection) -> list[Kept]:
        """With the removed ones, but without those of deleted studies."""
        rows = database.execute(
            "SELECT study, folder, key, content FROM documents LEFT JOIN studies ON id = study "
            "WHERE key GLOB ? ORDER BY documents.revision DESC",
            [f"{_ABOUT}*"],
        ).fetchall()
        deleted = Deletions(self._home)
        return [
            _kept(key.removeprefix(_ABOUT), study if folder else None, content)
            for study, folder, key, content in rows
            if study == _UPLOADED or (folder and folder not in deleted)
        ]


def hand_down(database: sqlite3.Connection, study: str, heir: str) -> None:
    """To the study that takes this one's place when its files are read again."""
    change = (
        "UPDATE OR IGNORE documents SET study = ? WHERE study = ? AND (key GLOB ? OR key GLOB ?)"
    )
    database.execute(change, [heir, study, f"{_FILE}*", f"{_ABOUT}*"])


def _about(kept: Kept) -> bytes:
    return orjson.dumps({name: getattr(kept, name) for name in ("title", "colours", "removed")})


def _kept(id: str, source: str | None, about: bytes) -> Kept:
    """Damage here loses a name and some colours, and must not hide the other classifiers."""
    with suppress(TypeError, ValueError):
        fields: dict[str, Any] = orjson.loads(about)
        return Kept(id, source=source, **fields)
    return Kept(id, "Unnamed classifier", source)


def _erase(database: sqlite3.Connection, kept: Kept) -> None:
    values = kept.source or _UPLOADED, _FILE + kept.id, _ABOUT + kept.id
    database.execute("DELETE FROM documents WHERE study = ? AND key IN (?, ?)", values)


def _content(home: Path, id: str) -> bytes:
    with connect(home) as database:
        query = "SELECT content FROM documents WHERE key = ? ORDER BY revision DESC"
        row = database.execute(query, [_FILE + id]).fetchone()
    return row[0] if row else b""


@lru_cache(maxsize=4)
def _parsed(content: bytes, title: str) -> FrozenClassifier:
    from core.prediction.transfer.classifier import FrozenClassifier

    return FrozenClassifier.from_json(content, f"The stored “{title}”")
