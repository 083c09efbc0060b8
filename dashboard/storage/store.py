"""The user's studies: one SQLite file for all that changes, and write-once files for matrices."""

import re
import secrets
import sqlite3
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
from anndata import AnnData
from filelock import FileLock, Timeout

from core.analysis.record import Record
from core.common.errors import InputError
from core.common.hashing import fingerprint
from core.common.memory import Memory
from dashboard.storage.classifiers import Kept, SharedClassifiers, hand_down
from dashboard.storage.collections import SharedCollections
from dashboard.storage.deletions import Deletions, inherited_folders
from dashboard.storage.documents import DOCUMENTS, document, from_bytes, to_bytes
from dashboard.storage.home import (
    connect,
    explaining_faults,
    now,
    open_home,
    remove_folder,
    transaction,
)
from dashboard.storage.matrices import read_matrix, remove_matrix, write_folder
from dashboard.storage.tables import table_to_bytes

# Takes the record as it is stored now, and returns the fields to replace.
Change = Callable[[Record], dict[str, Any]]


@dataclass(frozen=True)
class Entry:
    """A line in the list of studies."""

    id: str
    name: str
    folder: str
    matrix_hash: str
    n_samples: int
    n_genes: int
    opened: float
    revision: int
    view: str


class Store:
    """Safe to share between threads and processes: each call is one transaction."""

    def __init__(self, home: Path) -> None:
        self.home, self.deletions = home, Deletions(home)
        self._records = Memory(max_bytes=2**29, max_entries=16)
        # By folder: the documents as last read, with their revisions.
        self._documents = Memory(max_bytes=2**29, max_entries=16)
        self.collections = SharedCollections(home)
        self.classifiers = SharedClassifiers(home)
        open_home(home)

    def entries(self) -> list[Entry]:
        """All studies, the last opened first."""
        with connect(self.home) as database:
            rows = database.execute("SELECT * FROM studies ORDER BY opened DESC")
            stored = [Entry(*row) for row in rows]
        return [entry for entry in stored if entry.folder not in self.deletions]

    def entry(self, study_id: str) -> Entry:
        with connect(self.home) as database:
            return self._entry(database, study_id)

    def successor(self, study_id: str) -> str | None:
        """The study that took this one's place when its files were read again."""
        with connect(self.home) as database:
            rows = database.execute("SELECT study, content FROM documents WHERE key = 'reading'")
            for study, content in rows:
                with suppress(orjson.JSONDecodeError):
                    if study_id in orjson.loads(content).get("replaces", ()):
                        return study
        return None

    def add(
        self, record: Record, view: dict[str, Any] | None = None, source: Path | None = None
    ) -> str:
        """Keep a new study, with a copy of the folder of files it was read from. Returns its id."""
        name = secrets.token_hex(6)
        folder, study_id = self.home / "studies" / name, record.id
        row = (study_id, record.name, name, record.matrix_hash, *record.study.shape)
        # Counted from the clock: an example deleted and added again must not repeat a revision.
        revision = now()
        documents = {key: document(record, key) for key in DOCUMENTS}
        with explaining_faults(self.home), self._folders_lock():
            try:
                write_folder(folder, record.study.X, source)
                with transaction(self.home) as database:
                    self.deletions.make_way(database, study_id)
                    database.execute(
                        "INSERT INTO studies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                        (*row, time.time(), revision, orjson.dumps(view or {}).decode()),
                    )
                    _write_documents(database, study_id, revision, documents)
            except Exception:
                remove_folder(folder)
                raise
        return study_id

    def load(self, study_id: str) -> Record:
        with transaction(self.home, "DEFERRED") as database:
            return self._load(database, study_id)

    def edit(self, study_id: str, change: Change) -> int:
        """Apply `change` to the latest record, so that no other edit is lost.

        It may return `name` and any of `DOCUMENTS`. Returns the new revision.
        """
        with transaction(self.home) as database:
            record = self._load(database, study_id)
            changed = change(record)
            name = changed.pop("name", record.name)
            _write_documents(database, study_id, record.revision + 1, changed)
            database.execute(
                "UPDATE studies SET name = ?, revision = revision + 1 WHERE id = ?",
                (name, study_id),
            )
        return record.revision + 1

    def save_view(self, study_id: str, view: dict[str, Any]) -> None:
        """Remember the page's settings, and that this study was the last in use."""
        with transaction(self.home) as database:
            self._entry(database, study_id)
            database.execute(
                "UPDATE studies SET view = ?, opened = ? WHERE id = ?",
                (orjson.dumps(view).decode(), time.time(), study_id),
            )

    def source(self, study_id: str) -> Path | None:
        """The folder of files the study was read from, if it was uploaded."""
        folder = self._folder(study_id) / "source"
        return folder if folder.is_dir() else None

    def sheet_file(self, record: Record) -> Path:
        """The sheet as it is now, as a file for a script to read. Later edits leave it alone."""
        name = f"sheet-{fingerprint(record.study.obs)[:12]}.parquet"
        return self._snapshot(record, name, table_to_bytes(record.study.obs))

    def genes_file(self, record: Record) -> Path:
        """As `sheet_file`, for the gene table."""
        name = f"genes-{fingerprint(record.study.var)[:12]}.parquet"
        return self._snapshot(record, name, table_to_bytes(record.study.var))

    def gene_sets_file(self, record: Record, sets: Mapping[str, list[str]]) -> Path:
        """As `sheet_file`, for gene sets, in GMT form."""
        text = "".join("\t".join([name, "na", *g]) + "\n" for name, g in sets.items())
        return self._snapshot(record, f"gene-sets-{fingerprint(text)[:12]}.gmt", text.encode())

    def classifier_file(self, record: Record, kept: Kept) -> Path:
        """As `sheet_file`. It lies with the study that it was frozen from, to be erased with it."""
        holder = self.load(kept.source) if kept.source else record
        return self._snapshot(holder, f"classifier-{kept.id}.json", self.classifiers.file(kept))

    def delete(self, study_id: str, revision: int | None = None, heir: str | None = None) -> bool:
        """At once, with no Undo. A study edited since `revision` stays, and the answer is False.

        Given an `heir`, the files that copied scripts read stay in place until that is erased.
        """
        with transaction(self.home) as database:
            entry = self._entry(database, study_id)
            if revision not in (None, entry.revision):
                return False
            folders = [entry.folder, *inherited_folders(database, entry.folder)]
            if heir is not None:
                had = inherited_folders(database, self._entry(database, heir).folder)
                _write_documents(database, heir, 0, {"earlier_folders": [*had, *folders]})
                hand_down(database, study_id, heir)
            database.execute("DELETE FROM documents WHERE study = ?", (study_id,))
            database.execute("DELETE FROM studies WHERE id = ?", (study_id,))
        remove, stage = (remove_matrix, "superseded") if heir else (remove_folder, "erasing")
        for folder in folders:
            if not remove(self.home / "studies" / folder):
                self.deletions.begin(folder, stage)
        return True

    def forget(self) -> None:
        """Drop the records in memory, and with them their hold on the matrices' files."""
        self._records.clear()
        self._documents.clear()

    def sweep(self) -> None:
        """Remove the folders left by an `add` or `delete` that was cut short."""
        with suppress(InputError):
            self.collections.sweep()
            self.classifiers.sweep()
        with suppress(Timeout, OSError), self._folders_lock(timeout=0):
            with connect(self.home) as database:
                listed = {folder for (folder,) in database.execute("SELECT folder FROM studies")}
                earlier = {old for folder in listed for old in inherited_folders(database, folder)}
            for folder in (self.home / "studies").iterdir():
                if folder.name in earlier:
                    remove_matrix(folder)
                elif folder.name not in listed and re.fullmatch("[0-9a-f]{12}", folder.name):
                    remove_folder(folder)

    def _folder(self, study_id: str) -> Path:
        return self.home / "studies" / self.entry(study_id).folder

    def _snapshot(self, record: Record, name: str, content: bytes) -> Path:
        with explaining_faults(self.home):
            (path := self._folder(record.id) / name).write_bytes(content)
        return path.absolute()

    def _folders_lock(self, timeout: float = -1) -> FileLock:
        """Held from making a folder until it is listed, so that no sweep takes it for an orphan."""
        return FileLock(self.home / "studies" / "lock", timeout, mode=0o600)

    def _load(self, database: sqlite3.Connection, study_id: str) -> Record:
        entry = self._entry(database, study_id)

        def read() -> Record:
            try:
                return self._assemble(database, entry)
            except (OSError, EOFError, KeyError, TypeError, ValueError) as error:
                raise InputError(
                    f"The stored files of “{entry.name}” are damaged or missing ({error}). "
                    f"Restore {self.home} from a backup, or delete the study and upload it again."
                ) from error

        return self._records.get((entry.folder, entry.revision), read)

    def _assemble(self, database: sqlite3.Connection, entry: Entry) -> Record:
        """Only the documents that have changed since the last time are read."""
        known: dict[str, tuple[int, Any]] = self._documents.get(entry.folder, dict)
        rows = database.execute("SELECT key, revision FROM documents WHERE study = ?", [entry.id])
        revisions, parts = {key: revision for key, revision in rows if key in DOCUMENTS}, {}
        for key, revision in revisions.items():
            if (held := known.get(key)) is None or held[0] != revision:
                query = "SELECT content FROM documents WHERE study = ? AND key = ?"
                (content,) = database.execute(query, [entry.id, key]).fetchone()
                held = known[key] = revision, from_bytes(key, content)
            parts[key] = held[1]
        shape = entry.n_samples, entry.n_genes
        study = AnnData(read_matrix(self.home / "studies" / entry.folder, shape))
        study.obs, study.var = parts.pop("sheet"), parts.pop("genes")
        study.uns["reading"] = parts.pop("reading")
        known_by = entry.name, entry.matrix_hash, entry.id, entry.revision, revisions
        return Record(study, *known_by, self.collections, self.classifiers, **parts)

    def _entry(self, database: sqlite3.Connection, study_id: str) -> Entry:
        row = database.execute("SELECT * FROM studies WHERE id = ?", (study_id,)).fetchone()
        if row is None or (entry := Entry(*row)).folder in self.deletions:
            raise InputError(
                "This study has been deleted, or is in another data folder. "
                "If its files were read again in another window, reload the page."
            )
        return entry


def _write_documents(
    database: sqlite3.Connection, study_id: str, revision: int, values: dict[str, Any]
) -> None:
    for key, value in values.items():
        row = study_id, key, to_bytes(key, value), revision
        database.execute("REPLACE INTO documents VALUES (?, ?, ?, ?)", row)
