"""The sample sheet's grid. `assets/data/sheet.js` asks for its rows and sends its edits."""

from typing import Any

import dash_ag_grid as dag
import flask
import numpy as np
import pandas as pd
from dash import ClientsideFunction, Dash, Input, Output

from core.common.wording import counted
from core.reading.annotation import column_texts
from dashboard.services import Services
from dashboard.tabs.data.search import found_samples
from dashboard.ui import state

ROW_HEIGHT, MOST_ROWS_SHOWN = 29, 11


def layout(sheet: pd.DataFrame) -> dag.AgGrid:
    return dag.AgGrid(
        id="data-grid",
        rowModelType="infinite",
        columnDefs=_column_definitions(sheet),
        defaultColDef={"suppressMovable": True, "minWidth": 120, "flex": 1, "cellDataType": False},
        dashGridOptions={
            "rowHeight": ROW_HEIGHT,
            "headerHeight": 30,
            "stopEditingWhenCellsLoseFocus": True,
            "enterNavigatesVerticallyAfterEdit": True,
        },
        style={"height": f"{ROW_HEIGHT * min(len(sheet), MOST_ROWS_SHOWN) + 48}px"},
    )


def register(app: Dash, services: Services) -> None:
    @app.server.post("/data/rows")
    def sheet_rows() -> Any:
        asked = flask.request.get_json()
        sheet = services.store.load(asked["study"]).study.obs
        rows = _in_order(sheet, found_samples(sheet, asked["search"]), asked["sort"])
        return {
            "rows": _row_texts(sheet, rows[asked["start"] : asked["end"]]),
            "count": len(rows),
            "columns": _column_definitions(sheet),
            "fill": fill_text(len(rows)),
        }

    app.clientside_callback(
        ClientsideFunction("sheet", "update"),
        Output("data-sheet-asked", "data"),
        state.shared("data"),
        Input("data-search", "value"),
    )


def fill_text(count: int) -> str:
    return f"Set for {counted(count, 'sample')}"


def _column_definitions(sheet: pd.DataFrame) -> list[Any]:
    # A row that is still on its way belongs to no sample yet.
    loaded = {"function": "params.data ? true : false"}
    return [
        {"field": "name", "headerName": "Sample", "pinned": "left", "width": 190},
        *(
            {"field": f"c{i}", "headerName": name, "headerTooltip": name, "editable": loaded}
            for i, name in enumerate(sheet)
        ),
    ]


def _in_order(sheet: pd.DataFrame, rows: np.ndarray, sort: list[dict[str, str]]) -> np.ndarray:
    columns = {"name": sheet.index.to_series()} | {
        f"c{i}": column for i, (_, column) in enumerate(sheet.items())
    }
    # The grid may still be ordered by a column that Undo has removed.
    for rule in reversed([rule for rule in sort if rule["colId"] in columns]):
        values = columns[rule["colId"]].reset_index(drop=True).iloc[rows]
        rows = values.sort_values(ascending=rule["sort"] == "asc", kind="stable").index.to_numpy()
    return rows


def _row_texts(sheet: pd.DataFrame, rows: np.ndarray) -> list[Any]:
    block = sheet.iloc[rows]
    cells: dict[str, Any] = {f"c{i}": column_texts(block[name]) for i, name in enumerate(block)}
    return pd.DataFrame(cells | {"name": block.index, "row": rows}).to_dict("records")
