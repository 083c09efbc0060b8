"""The sample sheet: what matched, a grid to edit, and ways to label many samples at once."""

from typing import Any

import dash_ag_grid as dag
import numpy as np
import pandas as pd
from dash import Dash, Input, Output, State, dcc, html, no_update, set_props

from core.errors import InputError
from core.reading import labels_from_names
from core.reading.annotation import column_texts
from core.reading.matrix import unique_names
from core.wording import counted, listed
from dashboard import page
from dashboard.analysis import Analysis
from dashboard.data.changes import cells_change
from dashboard.data.upload import outcome
from dashboard.export.downloads import serve_table, table_buttons
from dashboard.services import Services
from dashboard.storage.record import fingerprint
from dashboard.view import View
from dashboard.widgets import button, card, dropdown, field, message, upload_zone

LEAD = "Double-click a cell to edit it. A sample with a blank label is still plotted."
FROM_NAMES = "from names"
ROW_HEIGHT, MOST_ROWS_SHOWN = 29, 11


def layout(analysis: Analysis, view: View) -> Any:
    sheet = analysis.record.study.obs
    side = [
        upload_zone("data-annotate", "Add a sample sheet, a gene table or gene sets."),
        outcome("annotate"),
        *_from_names(analysis),
    ]
    main = [_toolbar(analysis), html.Div(_grid(sheet, "", 0), id="data-grid-box")]
    return card(
        "Sample sheet",
        html.Div(_matches(analysis), id="data-matches", className="stack"),
        html.Div([html.Div(part, className="stack") for part in (main, side)], id="data-sheet"),
        dcc.Store("data-sheet-shown", data=[fingerprint(sheet), ""]),
        dcc.Store("data-undo-cells"),
        lead=LEAD,
        tools=table_buttons("samples"),
    )


def register(app: Dash, services: Services) -> None:
    def sheet_of(scope: dict[str, Any]) -> pd.DataFrame:
        return services.store.load(scope["study"]).study.obs

    @app.callback(
        Output("data-grid-box", "children"),
        Output("data-sheet-shown", "data"),
        Output("data-matches", "children"),
        Output("data-fill", "children"),
        page.shared("data"),
        Input("data-search", "value"),
        State("data-sheet-shown", "data"),
        prevent_initial_call=True,
    )
    def follow(scope: dict[str, Any], search: str | None, shown: list[str]) -> Any:
        analysis, search = services.analysis(scope), search or ""
        sheet = analysis.record.study.obs
        # A grid that already shows an edit keeps its scroll position and its cursor.
        now = [fingerprint(sheet), search]
        grid = no_update if now == shown else _grid(sheet, search, analysis.record.revision)
        return grid, now, _matches(analysis), _fill_text(len(_found(sheet, search)))

    @app.callback(
        Output("data-grid", "getRowsResponse"),
        Input("data-grid", "getRowsRequest"),
        State("data-search", "value"),
        page.scope_state(),
    )
    def rows(request: dict[str, Any] | None, search: str | None, scope: dict[str, Any]) -> Any:
        return _rows(sheet_of(scope), search or "", request) if request else no_update

    serve_table(
        app,
        "samples",
        [page.scope_state()],
        lambda scope: (
            sheet_of(scope)
            .rename_axis(unique_names([*sheet_of(scope), "sample"])[-1])
            .reset_index()
        ),
    )
    _register_edits(app, services)


def _register_edits(app: Dash, services: Services) -> None:
    def write(scope: dict[str, Any], column: str, cells: dict[int, str]) -> None:
        sheet = services.store.load(scope["study"]).study.obs
        before = column_texts(sheet[column]) if column in sheet else [""] * len(sheet)
        page.edit_study(services, scope, cells_change(column, cells))
        set_props("data-undo-cells", {"data": [column, [[at, before[at]] for at in cells]]})
        set_props("data-undo", {"disabled": False})

    def on(*inputs: Any) -> Any:
        return app.callback(*inputs, page.scope_state(), prevent_initial_call=True)

    @on(Input("data-grid", "cellValueChanged"), State("data-search", "value"))
    def edit_cells(edits: list[dict[str, Any]] | None, search: str | None, scope: Any) -> None:
        for edit in edits or ():
            column = services.store.load(scope["study"]).study.obs.columns[int(edit["colId"][1:])]
            write(scope, column, {int(edit["data"]["row"]): str(edit["value"] or "")})
            shown = fingerprint(services.store.load(scope["study"]).study.obs)
            set_props("data-sheet-shown", {"data": [shown, search or ""]})

    @on(
        Input("data-fill", "n_clicks"),
        *(State(f"data-{id}", "value") for id in ("column", "value", "search")),
    )
    def fill(_: int, column: str | None, value: str | None, search: str | None, scope: Any) -> None:
        if not (column := (column or "").strip()):
            raise InputError("Name the column to write in: one of the sheet's, or a new one.")
        if not (value or search):
            raise InputError("Type the label to write. To clear labels, first find their samples.")
        found = _found(services.store.load(scope["study"]).study.obs, search or "")
        write(scope, column, dict.fromkeys(found.tolist(), value or ""))
        if not scope["label"]:
            page.set_label(column)

    @on(Input("data-use-names", "n_clicks"), State("data-name-part", "value"))
    def use_names(_: int, part: str, scope: Any) -> None:
        sheet = services.store.load(scope["study"]).study.obs
        labels = labels_from_names(sheet.index.tolist())[part]
        column = unique_names([*sheet.columns, FROM_NAMES])[-1]
        write(scope, column, dict(enumerate(column_texts(pd.Series(labels)))))
        page.set_label(column)

    @on(Input("data-undo", "n_clicks"), State("data-undo-cells", "data"))
    def undo(_: int, last: list[Any], scope: Any) -> None:
        page.edit_study(services, scope, cells_change(last[0], dict(last[1])))
        set_props("data-undo", {"disabled": True})


def _toolbar(analysis: Analysis) -> html.Div:
    sheet = analysis.record.study.obs
    column = analysis.label if analysis.label in sheet else "class"
    return html.Div(
        [
            field(
                "Find samples",
                dcc.Input(
                    id="data-search", type="search", debounce=0.25, placeholder="Name or label"
                ),
            ),
            field(
                "In column",
                dcc.Input(column, id="data-column"),
                "One of the sheet's columns, or a new name.",
            ),
            field("Write", dcc.Input(id="data-value", placeholder="A label")),
            button(_fill_text(len(sheet)), "data-fill"),
            button("Undo", "data-undo", disabled=True),
        ],
        className="row",
    )


def _fill_text(count: int) -> str:
    return f"Set for {counted(count, 'sample')}"


def _from_names(analysis: Analysis) -> list[Any]:
    names = analysis.record.study.obs_names
    ways = {
        part: f"{listed(labels.categories, 3)} ({part})"
        for part, labels in labels_from_names(names.tolist()).items()
    }
    if not ways:
        return []
    definition = "Groups that the sample names suggest. They become a new column of the sheet."
    choice = field(
        "Labels from sample names", dropdown("data-name-part", ways, next(iter(ways))), definition
    )
    return [choice, button("Use as labels", "data-use-names")]


def _matches(analysis: Analysis) -> list[Any]:
    study = analysis.record.study
    reading = study.uns["reading"]
    if "sheet" not in reading:
        empty = "No labels yet. Add a sample sheet, take labels from the names, or write them here."
        return [] if len(study.obs.columns) else [message(empty)]
    sentence = (
        f"{reading['matched']:,} of {counted(study.n_obs, 'sample')} matched {reading['sheet']}"
    )
    sentence += (
        f", by its column {reading['sheet_key']}." if "sheet_key" in reading else " by position."
    )
    lists = [
        html.Details([html.Summary(f"{title}: {listed(names, 3)}"), html.P(", ".join(names))])
        for title, key in (
            ("Not in the sheet", "not_in_sheet"),
            ("Not in the matrix", "not_in_matrix"),
        )
        if (names := reading.get(key))
    ]
    return [message([sentence, *lists], "warning" if reading.get("not_in_sheet") else "info")]


def _grid(sheet: pd.DataFrame, search: str, revision: int) -> html.Div:
    columns = [
        {"field": f"c{i}", "headerName": str(name), "editable": True}
        for i, name in enumerate(sheet)
    ]
    grid = dag.AgGrid(
        id="data-grid",
        rowModelType="infinite",
        columnDefs=[
            {"field": "name", "headerName": "Sample", "pinned": "left", "width": 190},
            *columns,
        ],
        getRowId="params.data.row",
        defaultColDef={"suppressMovable": True, "minWidth": 120, "flex": 1, "cellDataType": False},
        dashGridOptions={
            "rowHeight": ROW_HEIGHT,
            "headerHeight": 30,
            "maxConcurrentDatasourceRequests": 1,
            "stopEditingWhenCellsLoseFocus": True,
            "enterNavigatesVerticallyAfterEdit": True,
        },
        style={"height": f"{ROW_HEIGHT * min(len(sheet), MOST_ROWS_SHOWN) + 48}px"},
    )
    # A new key makes a new grid, which asks for its rows again.
    return html.Div(grid, key=fingerprint(revision, search))


def _found(sheet: pd.DataFrame, search: str) -> np.ndarray:
    """Positions of the samples whose name or text labels hold every word of `search`."""
    texts = [
        sheet.index.to_series(),
        *(sheet[name] for name in sheet.select_dtypes(exclude="number")),
    ]
    found = np.ones(len(sheet), bool)
    for word in search.split():
        hits = [
            t.astype("string").str.contains(word, case=False, regex=False, na=False) for t in texts
        ]
        found &= np.any([hit.to_numpy(bool) for hit in hits], axis=0)
    return np.flatnonzero(found)


def _rows(sheet: pd.DataFrame, search: str, request: dict[str, Any]) -> dict[str, Any]:
    found = _found(sheet, search)
    for order in request.get("sortModel") or ():
        column = order["colId"]
        values = sheet.index.to_series() if column == "name" else sheet.iloc[:, int(column[1:])]
        values = values.reset_index(drop=True).iloc[found]
        found = values.sort_values(ascending=order["sort"] == "asc", kind="stable").index.to_numpy()
    shown = found[request["startRow"] : request["endRow"]]
    block = sheet.iloc[shown]
    cells = {f"c{i}": column_texts(block[name]) for i, name in enumerate(block)}
    cells |= {"name": block.index.tolist(), "row": list(map(str, shown))}
    return {"rowData": pd.DataFrame(cells).to_dict("records"), "rowCount": len(found)}
