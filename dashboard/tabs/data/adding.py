"""Adding sample sheets, gene tables and gene sets to a stored study."""

from pathlib import Path
from typing import Any

from core.analysis.record import Record
from core.common.wording import listed
from core.reading.files import list_files
from core.samples.columns import guess_label
from dashboard.services import Services
from dashboard.storage.changes import annotation_change, differing
from dashboard.ui.state import Props, label_props, toast_props
from dashboard.ui.undo import BESIDE_SHEET, save


def add_annotation(
    services: Services, scope: dict[str, Any], folder: Path, **options: Any
) -> Props:
    """Returns the offer to undo it, what to say, and the label column if a sheet brings it."""
    label, files = scope.get("label"), listed([file.name for file in list_files(folder)], 3)

    def change(record: Record) -> dict[str, Any]:
        nonlocal label
        changed = annotation_change(folder, services.store, **options)(record)
        label = _label(record, changed["sheet"], scope.get("label"))
        return changed

    if not (offer := save(services, scope, f"adding {files}", change, **BESIDE_SHEET)):
        return toast_props(f"The study already has all that is in {files}.")
    if label == scope.get("label"):
        return offer | toast_props(f"Added {files}.")
    return offer | label_props(label) | toast_props(f"Added {files}. The labels are now “{label}”.")


def _label(record: Record, sheet: Any, current: str | None) -> str | None:
    """The likeliest of the columns that were brought, unless the one in use is likelier still."""
    brought = differing(record.study.obs, sheet)
    if not brought or current in brought:
        return current
    return guess_label(sheet[[*brought, *[current] * (current in sheet)]]) or current
