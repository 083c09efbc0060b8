"""The store, cache and worker behind one running dashboard."""

import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

from core.analysis.analysis import Analysis, Scope
from core.analysis.record import Record
from core.common.errors import InputError
from core.examples import DISCOVERY, EXAMPLES, load_example
from dashboard.jobs.erasing import Eraser
from dashboard.jobs.scheduler import Scheduler
from dashboard.storage.cache import Cache
from dashboard.storage.dropped import Dropped
from dashboard.storage.isolation import Child
from dashboard.storage.store import Entry, Store
from dashboard.storage.uploads import Uploads

EXAMPLE_IDS = {f"example-{key}": example for key, example in EXAMPLES.items()}
FIRST_EXAMPLE = f"example-{DISCOVERY}"


class Services:
    def __init__(self, home: Path, worker: Child | None = None) -> None:
        self.store = Store(home)
        self.store.sweep()
        self.uploads = Uploads(home / "uploads")
        self.uploads.sweep()
        self.dropped = Dropped()
        self.cache = Cache(home / "cache")
        self.cache.end_sharing()
        self.jobs = Scheduler(home, worker)
        self.eraser = Eraser(self.store, self.cache, self.uploads, self.jobs)
        self._adding_example = threading.Lock()

    def analysis(self, scope: dict[str, Any]) -> Analysis:
        """The analysis for a scope as the browser sends it."""
        return Analysis(self.store.load(scope["study"]), Scope(**scope), self.cache)

    def entry(self, study_id: str | None) -> Entry:
        """The named study, or with no name the last one used. An example is stored when opened."""
        with self._adding_example:
            stored = [entry.id for entry in self.store.entries()]
            study_id = study_id or next(iter(stored), FIRST_EXAMPLE)
            if study_id not in stored and (example := EXAMPLE_IDS.get(study_id)):
                record = replace(Record.of(load_example(example.key), example.title), id=study_id)
                tab = {"tab": "subtypes"} if study_id == FIRST_EXAMPLE else {}
                self.store.add(record, view={"label": example.label or "", **tab})
            elif study_id not in stored:
                study_id = self.store.successor(study_id) or study_id
        return self.store.entry(study_id)

    def study_names(self) -> dict[str, str]:
        """By id: the user's own studies, then every example, stored yet or not."""
        stored = {entry.id: entry.name for entry in self.store.entries()}
        own = {id: name for id, name in stored.items() if id not in EXAMPLE_IDS}
        return own | {id: f"{stored.get(id, ex.title)} (example)" for id, ex in EXAMPLE_IDS.items()}

    def delete(self, study_id: str) -> Entry:
        """The study is out of reach at once, and erased unless `undo_delete` follows in time."""
        entry = self.store.entry(study_id)
        try:
            self.store.deletions.begin(entry.folder)
        except InputError:
            # Some full disks have no room even for an empty file.
            self.cache.erase()
            self.store.deletions.begin(entry.folder)
        self.jobs.drop(study_id)
        return entry

    def undo_delete(self, folder: str) -> Entry:
        with self._adding_example:
            return self.store.entry(self.store.deletions.undo(folder))

    def close(self) -> None:
        self.jobs.close()
        self.eraser.close()
        self.cache.end_sharing()
