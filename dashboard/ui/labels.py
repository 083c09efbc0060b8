"""Labelling and unlabelling samples. Edits go to a copy of the label column."""

import re
from itertools import count
from typing import Any

import numpy as np

from core.analysis.columns import drawn_columns, sample_columns
from core.analysis.record import Record
from core.common.errors import InputError
from core.common.wording import counted
from core.samples.labels import Classes, encode_labels
from dashboard.services import Services
from dashboard.storage.changes import with_columns, written
from dashboard.ui import state
from dashboard.ui.state import Props
from dashboard.ui.undo import save

_EDITED = re.compile(r" \(edited( \d+)?\)$")


def save_labels(
    services: Services, scope: dict[str, Any], rows: list[int], label: str | None
) -> Props:
    """`rows` are positions in the study. A `label` of None removes theirs."""
    source = target = scope["label"]

    def change(record: Record) -> dict[str, Any]:
        nonlocal target
        target = edited_column(record, source)
        return relabel(record, source, target, rows, label)

    what = f"{'labelling' if label else 'unlabelling'} {counted(len(rows), 'sample')}"
    offer = save(services, scope, what, change)
    if target == source:
        return offer
    said = f"Your edits are kept in the column “{target}”. The original is unchanged."
    return offer | state.label_props(target) | state.toast_props(said)


def edited_column(record: Record, source: str | None) -> str:
    """`source` if it is already a copy; else a new name, so that no earlier edit is overwritten."""
    if source and _EDITED.search(source):
        return source
    names = (f"{source or 'Labels'} (edited{f' {n}' if n > 1 else ''})" for n in count(1))
    return next(name for name in names if name not in record.study.obs)


def relabel(
    record: Record, source: str | None, target: str, rows: list[int], label: str | None
) -> dict[str, Any]:
    """The change that gives the samples at `rows` a label, in `target`, a copy of `source`."""
    if source in drawn_columns(record) and source not in record.derived:
        raise InputError("These labels are groups. Change them in Explore, or pick another column.")
    classes = encode_labels(sample_columns(record).get(source or ""), record.study.n_obs)
    values = written(target, label_texts(classes), dict.fromkeys(rows, label or ""))
    copied = {target: record.derived[source]} if source in record.derived else {}
    return with_columns(record, {target: values}) | {"derived": record.derived | copied}


def label_texts(classes: Classes) -> list[str]:
    return np.array([*classes.names, ""])[classes.codes].tolist()
