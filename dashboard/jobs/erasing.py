"""Erases deleted studies once their Undo has run out, and keeps at it until nothing is left."""

import gc
import logging
import threading
import time
from contextlib import suppress
from pathlib import Path

from core.common.errors import InputError
from dashboard.jobs.scheduler import Scheduler
from dashboard.storage.cache import Cache
from dashboard.storage.home import remove_folder
from dashboard.storage.matrices import is_mapped, remove_matrix
from dashboard.storage.store import Store
from dashboard.storage.uploads import Uploads

UNDO_SECONDS = 15
_TICK_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 300

log = logging.getLogger(__name__)


class Eraser:
    """Starting and stopping each end every Undo, so that a kill only delays the erasure."""

    def __init__(self, store: Store, cache: Cache, uploads: Uploads, jobs: Scheduler) -> None:
        self._store, self._cache, self._uploads, self._jobs = store, cache, uploads, jobs
        # By mark: when it was first tried, and when to try again.
        self._tries: dict[Path, tuple[float, float]] = {}
        self._stopping = threading.Event()
        self._erase_due(0)
        self._thread = threading.Thread(target=self._run, name="eraser", daemon=True)
        self._thread.start()

    @property
    def held_up(self) -> bool:
        return bool(self._tries)

    def close(self) -> None:
        self._stopping.set()
        self._thread.join()
        self._tries.clear()
        self._erase_due(0)

    def _run(self) -> None:
        while not self._stopping.wait(_TICK_SECONDS):
            self._erase_due(UNDO_SECONDS)

    def _erase_due(self, undo_seconds: float) -> None:
        with suppress(OSError):
            self._uploads.finish_discarding()
            self._store.deletions.end_undo(undo_seconds)
            due = self._store.deletions.due()
            self._tries = {mark: times for mark, times in self._tries.items() if mark in due}
            for mark in due:
                now = time.monotonic()
                first, again = self._tries.get(mark, (now, now))
                if again <= now and not self._finish(mark):
                    self._tries[mark] = first, now + min(now - first, _LONGEST_PAUSE_SECONDS)

    def _finish(self, mark: Path) -> bool:
        folder = mark.with_suffix("")
        try:
            if mark not in self._tries:
                self._jobs.restart_worker()
            released = self._release(folder)
            if mark.suffix == ".superseded":
                finished = remove_matrix(folder)
            else:
                # A request that still works on the study may yet cache a result.
                finished = self._erase(folder, mark.stat().st_mtime) and released
            if finished:
                mark.unlink()
            return finished
        except (InputError, OSError):
            log.debug("A study could not be erased yet", exc_info=True)
            return False

    def _erase(self, folder: Path, deleted: float) -> bool:
        """Files go first, to make the room that the database needs. False if any is left."""
        deletions = self._store.deletions
        study, listed = deletions.study_id(folder.name), {each.id for each in self._store.entries()}
        self._uploads.discard_leftovers(study, deleted, folder / "source", listed)
        removed = [self._cache.erase(), remove_folder(folder)]
        for earlier in deletions.inherited(folder.name):
            if not remove_folder(folder.with_name(earlier)):
                deletions.begin(earlier, "erasing")
        deletions.erase_rows(folder.name)
        return all(removed)

    def _release(self, folder: Path) -> bool:
        """Windows refuses to remove a mapped file, and elsewhere it keeps its room on the disk."""
        # Other studies' results are given up only if the study's own record was not the holder.
        for forget in (self._store.forget, self._cache.forget):
            if is_mapped(folder):
                forget()
                # The first study is opened while libraries load, and so was frozen with them.
                gc.unfreeze()
                gc.collect()
        return not is_mapped(folder)
