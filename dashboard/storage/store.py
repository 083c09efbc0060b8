"""The user's studies: one SQLite file for all that changes, and write-once files for matrices."""

import os
import secrets
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from anndata import AnnData
from scipy import sparse

from core.errors import InputError
from core.preparation import Recipe
from dashboard.storage.memory import Memory
from dashboard.storage.record import Group, Panel, Record, matrix_parts
from dashboard.storage.tables import table_from_bytes, table_to_bytes

FORMAT_VERSION = 1
DECISIONS = ("recipe", "subject", "roles", "excluded", "groups", "panels", "gene_sets")

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS studies (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, folder TEXT NOT NULL, matrix_hash TEXT NOT NULL,
    n_samples INTEGER NOT NULL, n_genes INTEGER NOT NULL,
    opened REAL NOT NULL, revision INTEGER NOT NULL, view TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS documents (
    study TEXT NOT NULL, key TEXT NOT NULL, content BLOB NOT NULL, PRIMARY KEY (study, key));
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""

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
        self.home = home
        self._records = Memory(max_bytes=2**29, max_entries=16)
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._connect() as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise InputError(
                    f"{home} was written by a newer Eigenscope (format {version}; this one reads "
                    f"up to {FORMAT_VERSION}). Upgrade, or choose another folder with --home."
                )
            if version == 0:
                database.executescript(_SCHEMA)
        (home / "studies").mkdir(mode=0o700, exist_ok=True)

    def entries(self) -> list[Entry]:
        """All studies, the last opened first."""
        with self._connect() as database:
            rows = database.execute("SELECT * FROM studies ORDER BY opened DESC")
            return [Entry(*row) for row in rows]

    def add(
        self, record: Record, view: dict[str, Any] | None = None, source: Path | None = None
    ) -> str:
        """Keep a new study, with a copy of the folder of files it was read from. Returns its id."""
        name = secrets.token_hex(6)
        folder, study_id = self.home / "studies" / name, record.id
        row = (study_id, record.name, name, record.matrix_hash, *record.study.shape)
        # Counted from the clock: an example deleted and added again must not repeat a revision.
        revision = time.time_ns() // 10**6
        try:
            with _saving():
                _write_matrix(folder, record.study.X)
                if source is not None:
                    shutil.copytree(source, folder / "source", copy_function=os.link)
            with self._transaction() as database:
                database.execute(
                    "INSERT INTO studies VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (*row, time.time(), revision, orjson.dumps(view or {}).decode()),
                )
                documents = {key: getattr(record, key) for key in DECISIONS}
                documents |= {"sheet": record.study.obs, "genes": record.study.var}
                documents["reading"] = record.study.uns.get("reading", {})
                _write_documents(database, study_id, documents)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return study_id

    def load(self, study_id: str) -> Record:
        with self._transaction("DEFERRED") as database:
            return self._load(database, study_id)

    def edit(self, study_id: str, change: Change) -> int:
        """Apply `change` to the latest record, so that no other edit is lost.

        It may return `name`, `sheet`, `genes`, `reading` and any of `DECISIONS`.
        Returns the new revision.
        """
        with self._transaction() as database:
            record = self._load(database, study_id)
            changed = change(record)
            name = changed.pop("name", record.name)
            _write_documents(database, study_id, changed)
            database.execute(
                "UPDATE studies SET name = ?, revision = revision + 1 WHERE id = ?",
                (name, study_id),
            )
        return record.revision + 1

    def save_view(self, study_id: str, view: dict[str, Any]) -> None:
        """Remember the page's settings, and that this study was the last in use."""
        with self._transaction() as database:
            database.execute(
                "UPDATE studies SET view = ?, opened = ? WHERE id = ?",
                (orjson.dumps(view).decode(), time.time(), study_id),
            )

    def source(self, study_id: str) -> Path | None:
        """The folder of files the study was read from, if it was uploaded."""
        with self._connect() as database:
            folder = self.home / "studies" / _entry(database, study_id).folder / "source"
        return folder if folder.is_dir() else None

    def delete(self, study_id: str) -> None:
        with self._transaction() as database:
            entry = _entry(database, study_id)
            database.execute("DELETE FROM documents WHERE study = ?", (study_id,))
            database.execute("DELETE FROM studies WHERE id = ?", (study_id,))
        shutil.rmtree(self.home / "studies" / entry.folder, ignore_errors=True)

    def _load(self, database: sqlite3.Connection, study_id: str) -> Record:
        entry = _entry(database, study_id)

        def read() -> Record:
            rows = database.execute(
                "SELECT key, content FROM documents WHERE study = ?", [entry.id]
            )
            return _assemble(entry, self.home / "studies" / entry.folder, dict(rows))

        return self._records.get((entry.folder, entry.revision), read)

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        path = self.home / "workspace.sqlite"
        with (
            _saving(),
            closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as database,
        ):
            yield database

    @contextmanager
    def _transaction(self, lock: str = "IMMEDIATE") -> Iterator[sqlite3.Connection]:
        with self._connect() as database, database:
            database.execute(f"BEGIN {lock}")
            yield database


@contextmanager
def _saving() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        raise InputError(
            f"The data folder could not be used ({error}), so nothing was changed. "
            "If the disk is full, free some space and try again."
        ) from error


def _entry(database: sqlite3.Connection, study_id: str) -> Entry:
    row = database.execute("SELECT * FROM studies WHERE id = ?", (study_id,)).fetchone()
    if row is None:
        raise InputError("This study has been deleted. Choose another at the top of the page.")
    return Entry(*row)


def _write_documents(database: sqlite3.Connection, study_id: str, values: dict[str, Any]) -> None:
    for key, value in values.items():
        content = table_to_bytes(value) if key in ("sheet", "genes") else _to_json(value)
        database.execute("REPLACE INTO documents VALUES (?, ?, ?)", (study_id, key, content))


def _to_json(value: Any) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)


def _write_matrix(folder: Path, matrix: Any) -> None:
    folder.mkdir(mode=0o700)
    for name, part in matrix_parts(matrix).items():
        with (folder / f"{name}.npy").open("wb") as file:
            np.save(file, part, allow_pickle=False)
            file.flush()
            os.fsync(file.fileno())


def _read_matrix(folder: Path, shape: tuple[int, int]) -> Any:
    def part(name: str) -> np.ndarray:
        return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r", allow_pickle=False))

    if (folder / "values.npy").exists():
        return part("values")
    return sparse.csr_matrix((part("data"), part("indices"), part("indptr")), shape=shape)


def _assemble(entry: Entry, folder: Path, documents: dict[str, bytes]) -> Record:
    sheet, genes = table_from_bytes(documents["sheet"]), table_from_bytes(documents["genes"])
    study = AnnData(_read_matrix(folder, (entry.n_samples, entry.n_genes)), sheet, genes)
    study.uns["reading"] = orjson.loads(documents["reading"])
    fields = {key: orjson.loads(documents[key]) for key in DECISIONS}
    fields["recipe"] = Recipe(**fields["recipe"])
    fields["groups"] = [Group(**group) for group in fields["groups"]]
    fields["panels"] = {key: Panel(**panel) for key, panel in fields["panels"].items()}
    identity = {"id": entry.id, "revision": entry.revision}
    return Record(study, entry.name, entry.matrix_hash, **fields | identity)
