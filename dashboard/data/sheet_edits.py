"""Writing in the sample sheet: one cell, many at once, labels from names, and undoing them."""

from typing import Any

import pandas as pd
from dash import Dash

from core.errors import InputError
from core.reading import labels_from_names
from core.reading.annotation import column_texts
from core.reading.matrix import unique_names
from dashboard.data.changes import cells_change, texts_of, without_column
from dashboard.data.sheet_grid import found_samples
from dashboard.edits import serve_edit, undoable
from dashboard.page import Props, label_props
from dashboard.services import Services
from dashboard.storage.record import Record

FROM_NAMES = "from names"


def register(app: Dash, services: Services) -> None:
    def sheet_of(scope: dict[str, Any]) -> pd.DataFrame:
        return services.store.load(scope["study"]).study.obs

    def write(scope: dict[str, Any], column: str, cells: dict[int, str]) -> dict[str, Any]:
        """Returns what `undo` needs: each cell's position, old text and text as it was stored."""
        last: dict[str, Any] = {"column": column}

        def change(record: Record) -> dict[str, Any]:
            changed = cells_change(column, cells)(record)
            old, new = texts_of(record.study.obs, column), texts_of(changed["sheet"], column)
            last["cells"] = [[at, old[at], new[at]] for at in cells]
            last["is_new"] = column not in record.study.obs
            return changed

        services.store.edit(scope["study"], change)
        return last

    @serve_edit(app, services, "cell")
    def edit_cell(scope: dict[str, Any], column: str, row: int, text: str) -> Props:
        return _offering_undo(write(scope, column, {row: text}))

    @serve_edit(app, services, "fill")
    def fill(scope: dict[str, Any], column: str, text: str, search: str) -> Props:
        if not (column := column.strip()):
            raise InputError("Name the column to write in: one of the sheet's, or a new one.")
        if not (text.strip() or search.strip()):
            raise InputError("Type the label to write. To clear labels, first find their samples.")
        if not (found := found_samples(sheet_of(scope), search).tolist()):
            raise InputError(f"No sample matches “{search}”, so nothing was written.")
        last = write(scope, column, dict.fromkeys(found, text))
        changed = last["is_new"] or any(old != new for _, old, new in last["cells"])
        props = _offering_undo(last) if changed else {}
        return props if scope["label"] else props | label_props(column)

    @serve_edit(app, services, "names")
    def use_names(scope: dict[str, Any], part: str) -> Props:
        sheet = sheet_of(scope)
        labels = labels_from_names(sheet.index.tolist())[part]
        column = unique_names([*sheet.columns, FROM_NAMES])[-1]
        last = write(scope, column, dict(enumerate(column_texts(pd.Series(labels)))))
        return _offering_undo(last) | label_props(column)

    @serve_edit(app, services, "undo")
    def undo(scope: dict[str, Any], column: str, cells: list[list[Any]], is_new: bool) -> Props:
        def change(record: Record) -> dict[str, Any]:
            # A cell that another window has written since is not ours to take back.
            now = texts_of(record.study.obs, column)
            ours = {at: old for at, old, new in cells if now[at] == new}
            changed = cells_change(column, ours)(record)
            in_use = column in (record.subject, record.recipe.batch, record.recipe.protected)
            if is_new and not in_use and not any(texts_of(changed["sheet"], column)):
                return without_column(record, column)
            return changed

        services.store.edit(scope["study"], change)
        label_is_gone = scope["label"] == column and column not in sheet_of(scope)
        return {"data-undo": {"disabled": True}} | (label_props(None) if label_is_gone else {})


def _offering_undo(last: dict[str, Any]) -> Props:
    return undoable("undo", last, {"data-undo": {"disabled": False}})
