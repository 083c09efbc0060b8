"""The steps from each stored format to the next, for workspaces and exported analyses alike."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import orjson

from core.common.errors import InputError


class _Step(NamedTuple):
    statements: list[str]
    # By document: from its JSON in the format before to that in this one.
    documents: dict[str, Callable[[Any], Any]]


def _with_pasted(panels: dict[str, Any]) -> dict[str, Any]:
    return {
        key: panel | {"pasted": panel["title"].endswith("pasted genes")}
        for key, panel in panels.items()
    }


# The first makes format 1 from nothing. A step that has been released never changes.
_STEPS = (
    _Step(
        [
            """CREATE TABLE studies (
                id TEXT PRIMARY KEY, name TEXT NOT NULL, folder TEXT NOT NULL,
                matrix_hash TEXT NOT NULL, n_samples INTEGER NOT NULL, n_genes INTEGER NOT NULL,
                opened REAL NOT NULL, revision INTEGER NOT NULL, view TEXT NOT NULL)""",
            """CREATE TABLE documents (
                study TEXT NOT NULL, key TEXT NOT NULL, content BLOB NOT NULL,
                PRIMARY KEY (study, key))""",
        ],
        {},
    ),
    _Step(
        [
            "ALTER TABLE documents ADD COLUMN revision INTEGER NOT NULL DEFAULT 0",
            # Without it, SQLite reads through a document to reach its revision.
            "CREATE INDEX revisions ON documents (study, key, revision)",
        ],
        {"panels": _with_pasted},
    ),
)
FORMAT_VERSION = len(_STEPS)


def require_known(version: int, what: object, advice: str) -> None:
    """Refuse `what` if it is in a later format."""
    if version > FORMAT_VERSION:
        raise InputError(
            f"{what} was written by a newer Eigenscope (format {version}; this one reads "
            f"up to {FORMAT_VERSION}). {advice}"
        )


def migrate_database(database: sqlite3.Connection) -> None:
    """Call it within a write transaction, so that it happens once, and wholly or not at all."""
    (version,) = database.execute("PRAGMA user_version").fetchone()
    for number, step in enumerate(_STEPS[version:], version + 1):
        for statement in step.statements:
            database.execute(statement)
        for key, upgrade in step.documents.items():
            rows = database.execute("SELECT rowid, content FROM documents WHERE key = ?", [key])
            for row, content in rows.fetchall():
                # A damaged study says so when it is opened, and must not shut the others.
                with suppress(AttributeError, KeyError, TypeError, ValueError):
                    new = orjson.dumps(upgrade(orjson.loads(content)))
                    database.execute("UPDATE documents SET content = ? WHERE rowid = ?", [new, row])
        database.execute(f"PRAGMA user_version = {number}")


def migrate_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Those of an exported analysis, in the present format."""
    for step in _STEPS[settings["format"] :]:
        present = step.documents.keys() & settings.keys()
        settings = settings | {key: step.documents[key](settings[key]) for key in present}
    return settings
