"""Files on their way in or out. Each batch is a private folder, written as the bytes arrive."""

import re
import secrets
import shutil
import time
from collections import Counter
from collections.abc import Container
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO

from core.common.errors import InputError
from core.common.limits import require_within
from dashboard.storage.home import explaining_faults, remove_folder

_KEPT_SECONDS = 24 * 3600
_BATCHES = "[0-9a-f]" * 16


class Uploads:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # Bytes by batch. Adding up the folder for each file would make many files take minutes.
        self._arrived: Counter[str] = Counter()
        # By batch, the study that was open in the page that began it.
        self._begun_in: dict[str, str | None] = {}
        self._still_held: set[str] = set()

    def begin(self, sizes: dict[str, int], study: str | None = None) -> str:
        """Check the announced files against the limit, before any is sent. Returns a batch id."""
        what = next(iter(sizes)) if len(sizes) == 1 else "The upload"
        require_within("upload_bytes", sum(sizes.values()), what)
        return self.new_batch(study)

    def new_batch(self, study: str | None = None) -> str:
        """An empty private folder, which is removed after a day at the latest."""
        self.sweep()
        batch = secrets.token_hex(8)
        with explaining_faults(self._folder.parent):
            self._folder.mkdir(mode=0o700, exist_ok=True)
            (self._folder / batch).mkdir(mode=0o700)
        self._begun_in[batch] = study
        return batch

    def sweep(self) -> None:
        for old in self._folder.glob(_BATCHES):
            with suppress(FileNotFoundError):
                if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    self._remove(old.name)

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
        self._remove(self.folder(batch).name)

    def discard_leftovers(
        self, study: str | None, deleted: float, source: Path, listed: Container[str]
    ) -> None:
        """Remove what may hold the data of `study`, which was read from `source`.

        What pages on the `listed` studies are sending or fetching stays, unless it was an earlier
        try at the same files. An example may be listed again since it was `deleted`.
        """
        names = {path.name for path in source.rglob("*")}
        for batch in list(self._folder.glob(_BATCHES)):
            with suppress(FileNotFoundError):
                changed, owner = batch.stat().st_mtime, self._begun_in.get(batch.name)
                same_files = any(path.name in names for path in batch.rglob("*"))
                earlier_try = same_files and changed <= source.stat().st_mtime
                orphaned = owner is not None and owner not in listed
                if earlier_try or orphaned or (owner in (study, None) and changed <= deleted):
                    self._remove(batch.name)

    def finish_discarding(self) -> None:
        """Try again those that were in use, as a download is on Windows until it has been sent."""
        for batch in list(self._still_held):
            self._remove(batch)

    def _remove(self, batch: str) -> None:
        self._arrived.pop(batch, None)
        self._begun_in.pop(batch, None)
        if remove_folder(self._folder / batch):
            self._still_held.discard(batch)
        else:
            self._still_held.add(batch)
