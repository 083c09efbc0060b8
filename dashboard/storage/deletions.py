"""Studies between Delete and their erasure.

Each is marked by an empty file beside its folder, which needs no room on a full disk and outlasts
a kill: FOLDER.deleted while it can be brought back, then FOLDER.erasing until nothing is left.
FOLDER.superseded marks an earlier reading whose matrix was still in use.
"""

import os
import sqlite3
import time
from contextlib import suppress
from pathlib import Path

import orjson
import psutil

from core.common.errors import InputError
from dashboard.storage.home import DATABASE, connect, explaining_faults, flush_listing, transaction

# An example that was reset waits under "ID~FOLDER" once a fresh copy needs its id.
_ASIDE = "~"
_PIECE_BYTES = 2**14
_ITS_DOCUMENTS = "FROM documents WHERE study IN (SELECT id FROM studies WHERE folder = ?)"


class Deletions:
    """Studies are named by their folders here, since an example's id is used again."""

    def __init__(self, home: Path) -> None:
        self._home, self._studies = home, home / "studies"

    def __contains__(self, folder: str) -> bool:
        return any(self._mark(folder, stage).exists() for stage in ("deleted", "erasing"))

    def begin(self, folder: str, stage: str = "deleted") -> None:
        with explaining_faults(self._home):
            (mark := self._mark(folder, stage)).touch(mode=0o600)
            # A file server would stamp it by its own clock.
            os.utime(mark, (time.time(),) * 2)
            flush_listing(self._studies)

    def undo(self, folder: str) -> str:
        """Bring a study back, in the place of any fresh copy. Returns its id."""
        with transaction(self._home) as database:
            row = database.execute("SELECT id FROM studies WHERE folder = ?", [folder]).fetchone()
            if row is None or not self._mark(folder, "deleted").exists():
                raise InputError("It is too late to undo this: the study has been erased.")
            self._mark(folder, "deleted").unlink()
            flush_listing(self._studies)
            study_id = row[0].removesuffix(_ASIDE + folder)
            if study_id != row[0]:
                if fresh := _folder_of(database, study_id):
                    self.begin(fresh)
                self.make_way(database, study_id)
                _change_id(database, row[0], study_id)
        return study_id

    def make_way(self, database: sqlite3.Connection, study_id: str) -> None:
        """Free this id, if a deleted study still has it."""
        if (folder := _folder_of(database, study_id)) and folder in self:
            _change_id(database, study_id, study_id + _ASIDE + folder)

    def end_undo(self, after_seconds: float) -> None:
        for mark in self._studies.glob("*.deleted"):
            # Undo may take the mark first; and the clock may have been set back.
            with suppress(FileNotFoundError):
                if abs(time.time() - mark.stat().st_mtime) >= after_seconds:
                    mark.replace(mark.with_suffix(".erasing"))

    def due(self) -> list[Path]:
        """The marks that are past Undo. Whoever finishes the work removes the mark."""
        return [*self._studies.glob("*.erasing"), *self._studies.glob("*.superseded")]

    def study_id(self, folder: str) -> str | None:
        with connect(self._home) as database:
            row = database.execute("SELECT id FROM studies WHERE folder = ?", [folder]).fetchone()
        return row and row[0].removesuffix(_ASIDE + folder)

    def inherited(self, folder: str) -> list[str]:
        with connect(self._home) as database:
            return inherited_folders(database, folder)

    def erase_rows(self, folder: str) -> None:
        if _past_file_size_limit(self._home / DATABASE):
            raise InputError(f"{DATABASE} is larger than this account may write.")
        try:
            with transaction(self._home) as database:
                database.execute(f"DELETE {_ITS_DOCUMENTS}", [folder])
        except InputError:
            self._erase_documents_in_pieces(folder)
        with transaction(self._home) as database:
            database.execute("DELETE FROM studies WHERE folder = ?", [folder])

    def _erase_documents_in_pieces(self, folder: str) -> None:
        """SQLite first copies all that it overwrites, and a full disk has little room for that."""
        with connect(self._home) as database:
            query = f"SELECT key, length(content) {_ITS_DOCUMENTS}"
            sizes = database.execute(query, [folder]).fetchall()
        pieces = ((key, at, size) for key, size in sizes for at in range(0, size, _PIECE_BYTES))
        for key, start, size in pieces:
            with transaction(self._home) as database:
                query = f"SELECT rowid {_ITS_DOCUMENTS} AND key = ?"
                for (row,) in database.execute(query, [folder, key]).fetchall():
                    with database.blobopen("documents", "content", row) as content:
                        content.seek(start)
                        content.write(bytes(min(_PIECE_BYTES, size - start)))
        with transaction(self._home) as database:
            database.execute("PRAGMA secure_delete = FAST")
            database.execute(f"DELETE {_ITS_DOCUMENTS}", [folder])

    def _mark(self, folder: str, stage: str) -> Path:
        return self._studies / f"{folder}.{stage}"


def inherited_folders(database: sqlite3.Connection, folder: str) -> list[str]:
    """Those of the earlier readings of the study in `folder`."""
    query = f"SELECT content {_ITS_DOCUMENTS} AND key = 'earlier_folders'"
    row = database.execute(query, [folder]).fetchone()
    # An erasure that was cut short may have overwritten it.
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(row[0]) if row else []
    return []


def _folder_of(database: sqlite3.Connection, study_id: str) -> str | None:
    row = database.execute("SELECT folder FROM studies WHERE id = ?", [study_id]).fetchone()
    return row and row[0]


def _change_id(database: sqlite3.Connection, old: str, new: str) -> None:
    """Open pages follow only a revision that is higher than any they have seen under this id."""
    latest = "(SELECT max(revision) + 1 FROM studies)"
    database.execute(f"UPDATE studies SET id = ?, revision = {latest} WHERE id = ?", [new, old])
    database.execute("UPDATE documents SET study = ? WHERE study = ?", [new, old])


def _past_file_size_limit(path: Path) -> bool:
    """A write past `ulimit -f` cannot be rolled back either, which would shut every study."""
    if not hasattr(psutil, "RLIMIT_FSIZE"):
        return False
    most, _ = psutil.Process().rlimit(psutil.RLIMIT_FSIZE)
    return most != psutil.RLIM_INFINITY and most < path.stat().st_size
