"""From files to a stored study."""

from pathlib import Path

from core.reading import read_study
from dashboard.storage.record import Record
from dashboard.storage.store import Store


def add_files(store: Store, path: Path, samples: Path | None) -> str:
    """Read a study named on the command line into the store. Returns its id."""
    return store.add(Record.of(read_study(path, samples), path.name.partition(".")[0]))
