"""Samples that are classified without becoming a study. They are held in memory alone."""

import secrets
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

from core.analysis.analysis import Analysis
from core.analysis.record import Record
from core.common.errors import InputError
from core.reading import read_study
from core.reading.gene_tables import WHOLE_TABLE
from dashboard.storage.isolation import isolated
from dashboard.storage.platforms import fitting_platform, kept_platforms, named_by
from dashboard.storage.store import Store

HELD_MINUTES, MOST_HELD = 30, 4


def read_dropped(store: Store, folder: Path, **options: Any) -> Analysis:
    """Kept platform tables name its probes. Its results have a cache of their own, on no disk."""
    study = isolated(read_study, folder, min_samples=1, **options)
    study.uns.pop(WHOLE_TABLE, None)
    if platform := fitting_platform(kept_platforms(store), study):
        study.var = named_by(platform, study)["genes"]
    name = Path(study.uns["reading"]["file"]).name
    return Analysis(replace(Record.of(study, name), classifiers=store.classifiers))


class Dropped:
    """The last few files, so that another classifier can be tried without dropping one again."""

    def __init__(self) -> None:
        self._held: dict[str, Analysis] = {}

    def hold(self, analysis: Analysis) -> str:
        token = secrets.token_hex(8)
        self._held[token] = analysis
        for old in list(self._held)[:-MOST_HELD]:
            self.forget(old)
        timer = threading.Timer(60 * HELD_MINUTES, self.forget, [token])
        timer.daemon = True
        timer.start()
        return token

    def get(self, token: str) -> Analysis:
        if (analysis := self._held.get(token)) is None:
            raise InputError("Eigenscope no longer holds this file’s values. Drop the file again.")
        return analysis

    def forget(self, token: str) -> None:
        self._held.pop(token, None)
