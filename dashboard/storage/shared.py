"""Large arrays that the server and its worker both map, so that neither makes a second copy."""

import json
import logging
import shutil
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from filelock import FileLock

from core.common.threads import run_in_threads
from dashboard.storage.codec import flatten, rebuild
from dashboard.storage.home import remove_folder

T = TypeVar("T")

MOST_BYTES = 2**32
# The studies themselves come first, so this much of the disk is always left to them.
SPARE_BYTES = 2**31

log = logging.getLogger(__name__)


class SharedArrays:
    """A folder of `.npy` files for each result. Whatever fails, the result is made in private.

    Nothing is flushed to the disk or checksummed, so the files must not outlast the server.
    """

    def __init__(self, folder: Path, most_bytes: int = MOST_BYTES) -> None:
        self._folder, self._most_bytes = folder, most_bytes

    def get(self, key: str, compute: Callable[[], T]) -> T:
        """One process computes, while any other that asks waits for it."""
        entry = self._folder / key
        with ExitStack() as held:
            with suppress(OSError, NotImplementedError):
                for folder in (self._folder.parent, self._folder):
                    folder.mkdir(mode=0o700, exist_ok=True)
                held.enter_context(FileLock(entry.with_suffix(".lock"), mode=0o600))
            if (mapped := _read(entry)) is not None:
                return mapped
            result = compute()
            try:
                self._write(entry, result)
            except OSError:
                log.debug("Kept a large result in memory alone", exc_info=True)
                remove_folder(entry)
            return result if (mapped := _read(entry)) is None else mapped

    def is_empty(self) -> bool:
        return not self._folder.exists()

    def clear(self) -> None:
        remove_folder(self._folder)

    def _write(self, entry: Path, result: Any) -> None:
        outline, arrays = flatten(result)
        remove_folder(entry)
        if self._make_room(sum(array.nbytes for array in arrays)):
            entry.mkdir(mode=0o700)
            run_in_threads(
                lambda number: np.save(entry / str(number), arrays[number], allow_pickle=False),
                range(len(arrays)),
            )
            # Last, so that an entry whose writer was killed cannot be read.
            (entry / "outline").write_text(json.dumps(outline))

    def _make_room(self, size: int) -> bool:
        """Remove the oldest entries until `size` more bytes fit. False if they cannot."""
        if size > self._most_bytes:
            return False
        entries = filter(Path.is_dir, self._folder.iterdir())
        total = size
        for entry in sorted(entries, key=lambda entry: -entry.stat().st_mtime_ns):
            total += sum(file.stat().st_size for file in entry.iterdir())
            if total > self._most_bytes and not remove_folder(entry):
                return False
        return shutil.disk_usage(self._folder).free > size + SPARE_BYTES


def _read(entry: Path) -> Any:
    def load(number: int) -> np.ndarray:
        # Writable, as some compiled code demands, though a write would never reach the file.
        return np.asarray(np.load(entry / f"{int(number)}.npy", "c", allow_pickle=False))

    try:
        return rebuild(json.loads((entry / "outline").read_text()), load)
    except Exception:
        # Missing, unfinished or damaged in any way.
        return None
