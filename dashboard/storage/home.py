"""The data folder: its format version, its privacy and its token. Imports nothing heavy."""

import os
import re
import secrets
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from core.common.errors import InputError
from dashboard.storage.migrations import FORMAT_VERSION, migrate_database, require_known

DATABASE = "workspace.sqlite"
FOLDERS = ("studies", "uploads", "cache")
# So long, what was removed from the workspace can be restored.
UNDO_MILLISECONDS = 24 * 3600 * 1000


def now() -> int:
    """In milliseconds, as revisions are."""
    return time.time_ns() // 10**6


def open_home(home: Path) -> None:
    """Make `home` ready for use, or refuse it without having changed it.

    The folder itself may be the user's own, so only what we keep in it is made private.
    """
    with explaining_faults(home):
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Listed before the version is read: another process may be setting the folder up.
        taken = [name for name in FOLDERS if _has_content(home / name)]
        version = _version(home)
        require_known(version, home, "Upgrade, or choose another folder with --home.")
        if version == 0:
            _create_database(home, taken)
        if version < FORMAT_VERSION:
            with transaction(home) as database:
                migrate_database(database)
        _make_private(home / DATABASE, 0o600)
        (home / "studies").mkdir(mode=0o700, exist_ok=True)
        for folder in filter(Path.is_dir, (home / name for name in FOLDERS)):
            _make_private(folder, 0o700)


def read_token(home: Path) -> str:
    """The folder's lasting secret. One that others could have read or planted is replaced."""
    path = home / "access-token"
    with explaining_faults(home):
        if path.is_file() and _is_private(path):
            token = path.read_text("ascii", errors="replace").strip()
            if re.fullmatch("[0-9a-f]{48}", token):
                return token
        token = secrets.token_hex(24)
        path.unlink(missing_ok=True)
        path.touch(mode=0o600, exist_ok=False)
        path.write_text(token, "ascii")
    return token


@contextmanager
def connect(home: Path) -> Iterator[sqlite3.Connection]:
    # Never created here: a file that vanished must not come back empty and readable by all.
    address = f"{(home / DATABASE).absolute().as_uri()}?mode=rw"
    with (
        explaining_faults(home),
        closing(sqlite3.connect(address, timeout=30, isolation_level=None, uri=True)) as database,
    ):
        yield database


@contextmanager
def transaction(home: Path, lock: str = "IMMEDIATE") -> Iterator[sqlite3.Connection]:
    with connect(home) as database, database:
        # Otherwise a deleted sample sheet stays readable in the file's free pages.
        database.execute("PRAGMA secure_delete = ON")
        database.execute(f"BEGIN {lock}")
        yield database


def remove_folder(folder: Path) -> bool:
    """Remove all that can be. False if some is left, as on Windows while a file is in use."""
    shutil.rmtree(folder, ignore_errors=True)
    return not folder.exists()


def flush_listing(folder: Path) -> None:
    if os.name != "nt":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def explaining_faults(home: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(
            f"The data folder {home} could not be used ({reason}), so nothing was changed. "
            "Check that you may write there and that the disk has space, then try again."
        ) from error
    except sqlite3.IntegrityError:
        raise
    except sqlite3.DatabaseError as error:
        raise InputError(
            f"{home / DATABASE} is damaged ({error}) and was left as it is. "
            "Restore it from a backup, or choose another folder with --home."
        ) from error


def _version(home: Path) -> int:
    if not (home / DATABASE).exists():
        return 0
    with connect(home) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def _create_database(home: Path, taken: list[str]) -> None:
    if taken:
        # We delete from these folders, so we never adopt ones that we cannot account for.
        raise InputError(
            f"{home} has a folder named {taken[0]!r} but no usable {DATABASE}. Restore that file "
            "if it was lost, or choose another folder with --home."
        )
    (home / DATABASE).touch(mode=0o600)


def _has_content(path: Path) -> bool:
    return path.exists() and (not path.is_dir() or any(path.iterdir()))


def _is_private(path: Path) -> bool:
    """Windows has no such modes; there the user's data folder is private by inheritance."""
    status = path.stat()
    return os.name == "nt" or (status.st_uid == os.getuid() and not status.st_mode & 0o077)


def _make_private(path: Path, mode: int) -> None:
    if not _is_private(path):
        path.chmod(mode)
