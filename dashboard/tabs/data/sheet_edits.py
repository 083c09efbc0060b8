"""Writing in the sample sheet: one cell, many at once, and labels from names."""

from dataclasses import replace
from typing import Any

import pandas as pd
from dash import Dash

from core.analysis.columns import known_columns
from core.analysis.record import Record
from core.common.errors import InputError
from core.common.wording import counted
from core.reading import labels_from_names
from core.reading.annotation import column_texts
from core.reading.matrix import unique_names
from dashboard.services import Services
from dashboard.storage.changes import cells_change, texts_of
from dashboard.tabs.data.search import found_samples
from dashboard.ui.edits import reply, serve_edit
from dashboard.ui.state import Props, label_props
from dashboard.ui.undo import BESIDE_SHEET, save

FROM_NAMES = "from names"


def register(app: Dash, services: Services) -> None:
    def sheet_of(scope: dict[str, Any]) -> pd.DataFrame:
        return services.store.load(scope["study"]).study.obs

    def write(scope: dict[str, Any], column: str, cells: dict[int, str], search: str = "") -> Props:
        def change(record: Record) -> dict[str, Any]:
            written = cells_change(column, cells)(record)
            return written | inherited_derivation(record, column, search)

        what = f"writing {counted(len(cells), 'cell')} of “{column}”"
        return save(services, scope, what, change, **BESIDE_SHEET)

    @serve_edit(app, services, "cell")
    def edit_cell(scope: dict[str, Any], column: str, row: int, text: str) -> Props:
        offer = write(scope, column, {row: text})
        return offer | reply(text=texts_of(sheet_of(scope).iloc[[row]], column)[0])

    @serve_edit(app, services, "fill")
    def fill(scope: dict[str, Any], column: str, text: str, search: str) -> Props:
        if not (column := column.strip()):
            raise InputError("Name the column to write in: one of the sheet's, or a new one.")
        if not (text.strip() or search.strip()):
            raise InputError("Type the label to write. To clear labels, first find their samples.")
        if not (found := found_samples(sheet_of(scope), search).tolist()):
            raise InputError(f"No sample matches “{search}”, so nothing was written.")
        props = write(scope, column, dict.fromkeys(found, text), search)
        return props if scope["label"] else props | label_props(column)

    @serve_edit(app, services, "names")
    def use_names(scope: dict[str, Any], part: str) -> Props:
        sheet = sheet_of(scope)
        labels = labels_from_names(sheet.index.tolist())[part]
        column = unique_names([*sheet.columns, FROM_NAMES])[-1]
        cells = dict(enumerate(column_texts(pd.Series(labels))))
        return write(scope, column, cells) | label_props(column)


def inherited_derivation(record: Record, column: str, search: str) -> dict[str, Any]:
    """Labels given to the samples of a derived class are as much drawn from the data as it is."""
    if not search or column in record.derived:
        return {}
    known = known_columns(record)
    found = found_samples(known, search).tolist()
    for name, derivation in record.derived.items():
        if found_samples(known.join(record.study.obs[name]), search).tolist() != found:
            copy = replace(derivation, description=f"Filled in from “{name}”.")
            return {"derived": record.derived | {column: copy}}
    return {}
