"""Writing in the sample sheet: one cell, many at once, labels from names, and undoing the last."""

from typing import Any

import pandas as pd
from dash import Dash

from core.errors import InputError
from core.reading import labels_from_names
from core.reading.annotation import column_texts
from core.reading.matrix import unique_names
from dashboard.data.changes import cells_change, texts_of
from dashboard.data.sheet_grid import found_samples
from dashboard.edits import serve_edit
from dashboard.page import Props, label_props
from dashboard.services import Services
from dashboard.storage.record import Record

FROM_NAMES = "from names"


def register(app: Dash, services: Services) -> None:
    def sheet_of(scope: dict[str, Any]) -> pd.DataFrame:
        return services.store.load(scope["study"]).study.obs

    def write(scope: dict[str, Any], column: str, cells: dict[int, str]) -> Props:
        """The page gets each cell's position, old text and text as it was stored."""
        last: dict[str, Any] = {"column": column}

        def change(record: Record) -> dict[str, Any]:
            changed = cells_change(column, cells)(record)
            old, new = texts_of(record.study.obs, column), texts_of(changed["sheet"], column)
            last["cells"] = [[at, old[at], new[at]] for at in cells]
            return changed

        services.store.edit(scope["study"], change)
        return {"data-last-edit": {"data": last}, "data-undo": {"disabled": False}}

    @serve_edit(app, services, "cell")
    def edit_cell(scope: dict[str, Any], column: str, row: int, text: str) -> Props:
        return write(scope, column, {row: text})

    @serve_edit(app, services, "fill")
    def fill(scope: dict[str, Any], column: str, text: str, search: str) -> Props:
        if not (column := column.strip()):
            raise InputError("Name the column to write in: one of the sheet's, or a new one.")
        if not (text.strip() or search.strip()):
            raise InputError("Type the label to write. To clear labels, first find their samples.")
        if not (found := found_samples(sheet_of(scope), search).tolist()):
            raise InputError(f"No sample matches “{search}”, so nothing was written.")
        props = write(scope, column, dict.fromkeys(found, text))
        if all(old == new for _, old, new in props["data-last-edit"]["data"]["cells"]):
            # Undo must still take back the write that did change them.
            props = {}
        return props if scope["label"] else props | label_props(column)

    @serve_edit(app, services, "names")
    def use_names(scope: dict[str, Any], part: str) -> Props:
        sheet = sheet_of(scope)
        labels = labels_from_names(sheet.index.tolist())[part]
        column = unique_names([*sheet.columns, FROM_NAMES])[-1]
        props = write(scope, column, dict(enumerate(column_texts(pd.Series(labels)))))
        return props | label_props(column)

    @serve_edit(app, services, "undo")
    def undo(scope: dict[str, Any], column: str, cells: list[list[Any]]) -> Props:
        def change(record: Record) -> dict[str, Any]:
            # A cell that another window has written since is not ours to take back.
            now = texts_of(record.study.obs, column)
            return cells_change(column, {at: old for at, old, new in cells if now[at] == new})(
                record
            )

        services.store.edit(scope["study"], change)
        return {"data-undo": {"disabled": True}}
