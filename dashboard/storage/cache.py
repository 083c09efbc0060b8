"""Computed results, in memory and on disk. Bounded, and safe to delete at any time."""

import gc
import hashlib
import logging
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import diskcache

import core
from core.analysis.cache import MemoryCache
from core.common.hashing import fingerprint
from core.geometry.memo import Share
from dashboard.storage.codec import decode, encode
from dashboard.storage.home import remove_folder
from dashboard.storage.shared import SharedArrays

DISK_BYTES = 2**30
# With fewer values, a study is prepared twice in little more time than it takes to share it.
SHARED_VALUES = 20_000_000

log = logging.getLogger(__name__)


class BytesOnly(diskcache.Disk):
    """diskcache unpickles whatever its folder holds; this reads text keys and bytes alone."""

    def get(self, key: Any, raw: bool) -> Any:
        return key

    def fetch(self, mode: int, filename: str, value: Any, read: bool) -> bytes:
        if mode not in (diskcache.core.MODE_RAW, diskcache.core.MODE_BINARY):
            raise ValueError("the cache holds bytes only")
        return super().fetch(mode, filename, value, read)


class Cache(MemoryCache):
    """With no folder, results stay in memory."""

    def __init__(self, folder: Path | None = None, disk_bytes: int = DISK_BYTES) -> None:
        super().__init__()
        self._folder, self._disk_bytes = folder, disk_bytes
        self._disk: diskcache.Cache | None = None
        self._index_file: int | None = None
        self._opening = threading.Lock()
        self._version = code_version() if folder else ""
        self._shared = SharedArrays(folder / "shared") if folder else None

    def sharing(self, key: str, values: int) -> Share:
        shared, version = self._shared, self._version
        if shared is None or values < SHARED_VALUES:
            return super().sharing(key, values)
        return lambda name, compute: shared.get(fingerprint(version, key, name), compute)

    def end_sharing(self) -> None:
        """Remove the shared arrays. A server does so when it starts, and when it stops."""
        if self._shared is not None and not self._shared.is_empty():
            # A mapped file keeps its room on the disk, and Windows refuses to remove it.
            self.forget()
            gc.collect()
            self._shared.clear()

    def read(self, key: str) -> Any:
        """The result on disk, or None. A damaged entry is a miss, and is then overwritten."""
        try:
            content = self._on_disk(lambda disk: disk.get(self._version + key))
            return None if content is None else decode(content)
        except Exception:
            log.debug("Ignored a damaged cache entry", exc_info=True)
            return None

    def write(self, key: str, result: Any) -> None:
        if self._folder is not None and len(content := encode(result)) < self._disk_bytes // 4:
            self._on_disk(lambda disk: _set_within_bound(disk, self._version + key, content))

    def erase(self) -> bool:
        """Remove all that is on disk; False if some is in use. Other processes start afresh too."""
        self.end_sharing()
        with self._opening:
            self._disk = None
            return self._folder is None or remove_folder(self._folder)

    def _on_disk(self, action: Callable[[diskcache.Cache], Any]) -> Any:
        if self._folder is None:
            return None
        try:
            # Closed after each use: Windows cannot remove an index that any thread has open.
            with closing(self._open(self._folder)) as disk:
                return action(disk)
        except Exception:
            # A damaged index fails in any number of ways, and nothing here is worth rescuing.
            log.debug("Emptied the cache after a fault", exc_info=True)
            self.erase()
            return None

    def _open(self, folder: Path) -> diskcache.Cache:
        index = folder / diskcache.core.DBNAME
        with self._opening:
            if self._disk is None or not index.exists() or index.stat().st_ino != self._index_file:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._disk = diskcache.Cache(
                    str(folder), 5, BytesOnly, size_limit=self._disk_bytes, sqlite_synchronous=0
                )
                self._index_file = index.stat().st_ino
            return self._disk


def _set_within_bound(disk: diskcache.Cache, key: str, content: bytes) -> None:
    """On its own diskcache drops ten entries a write, which may free less than one large adds."""
    disk.set(key, content)
    if disk.volume() > disk.size_limit:
        disk.cull()


def code_version() -> str:
    """A hash of the source, so that no result outlives the code that made it."""
    content = hashlib.sha256()
    for package in (Path(core.__file__).parent, Path(__file__).parents[1]):
        for path in sorted([*package.rglob("*.py"), *package.rglob("*_table.npz")]):
            content.update(path.read_bytes())
    return content.hexdigest()[:16]
