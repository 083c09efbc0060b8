"""Files on their way in or out. Each batch is a private folder, written as the bytes arrive."""

import re
import secrets
import shutil
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO

from core.errors import InputError
from core.limits import require_within
from dashboard.storage.home import explaining_faults

_KEPT_SECONDS = 24 * 3600


class Uploads:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # Bytes by batch. Adding up the folder for each file would make many files take minutes.
        self._arrived: Counter[str] = Counter()

    def begin(self, sizes: dict[str, int]) -> str:
        """Check the announced files against the limit, before any is sent. Returns a batch id."""
        what = next(iter(sizes)) if len(sizes) == 1 else "The upload"
        require_within("upload_bytes", sum(sizes.values()), what)
        return self.new_batch()

    def new_batch(self) -> str:
        """An empty private folder, which is removed after a day at the latest."""
        self.sweep()
        batch = secrets.token_hex(8)
        with explaining_faults(self._folder.parent):
            self._folder.mkdir(mode=0o700, exist_ok=True)
            (self._folder / batch).mkdir(mode=0o700)
        return batch

    def sweep(self) -> None:
        for old in self._folder.glob("[0-9a-f]" * 16):
            with suppress(FileNotFoundError):
                if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    shutil.rmtree(old, ignore_errors=True)

    def receive(self, batch: str, name: str, size: int, stream: IO[bytes]) -> None:
        """Write one file. `name` may hold folders, as it does when a folder is dropped."""
        folder = self.folder(batch)
        self._arrived[batch] += size
        require_within("upload_bytes", self._arrived[batch], "The upload")
        parts = [re.sub(r"[\\:\x00]", "_", part) for part in PurePosixPath(name).parts]
        if not parts or {"/", "//", ".."} & set(parts):
            raise InputError(f"{name!r} is not a usable file name. Rename the file.")
        target = folder.joinpath(*parts)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("xb") as file:
                shutil.copyfileobj(stream, file, 2**20)
        except OSError as error:
            self.discard(batch)
            raise InputError(f"{name} could not be saved: {error.strerror}.") from error

    def folder(self, batch: str) -> Path:
        if not re.fullmatch("[0-9a-f]{16}", batch) or not (self._folder / batch).is_dir():
            raise InputError("These files are no longer here. Upload them again.")
        return self._folder / batch

    def files(self, batch: str) -> list[Path]:
        return sorted(path for path in self.folder(batch).rglob("*") if path.is_file())

    def discard(self, batch: str) -> None:
        self._arrived.pop(batch, None)
        shutil.rmtree(self.folder(batch), ignore_errors=True)
