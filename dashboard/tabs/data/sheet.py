"""The sample sheet: what matched, a grid to edit, and ways to label many samples at once."""

from typing import Any

import pandas as pd
from dash import Dash, Output, dcc, html

from core.analysis.analysis import Analysis
from core.common.wording import counted, listed
from core.reading import labels_from_names
from core.reading.matrix import unique_names
from dashboard.address import View
from dashboard.services import Services
from dashboard.tabs.data import sheet_edits, sheet_grid
from dashboard.tabs.data.upload import outcome
from dashboard.ui import state
from dashboard.ui.downloads import serve_table, table_buttons
from dashboard.ui.edits import edit_button, undo_button
from dashboard.ui.widgets import card, dropdown, field, message, upload_zone

LEAD = "Double-click a cell to edit it. A sample with a blank label is still plotted."
FINDING = (
    "Finds samples by their name or a label, in upper or lower case. Whole labels and whole words "
    "come first, so “male” does not find “Female”."
)


def layout(analysis: Analysis, view: View) -> Any:
    side = [
        upload_zone("data-annotate", "Add a sample sheet, a gene table or gene sets."),
        outcome("annotate"),
        *_from_names(analysis),
    ]
    main = [_toolbar(analysis, view), sheet_grid.layout(analysis.record.study.obs)]
    return card(
        "Sample sheet",
        html.Div(_matches(analysis), id="data-matches", className="stack"),
        html.Div([html.Div(part, className="stack") for part in (main, side)], id="data-sheet"),
        dcc.Store("data-sheet-asked"),
        lead=LEAD,
        tools=table_buttons("samples"),
    )


def register(app: Dash, services: Services) -> None:
    sheet_grid.register(app, services)
    sheet_edits.register(app, services)

    @app.callback(
        Output("data-matches", "children"), state.shared("data"), prevent_initial_call=True
    )
    def follow(scope: dict[str, Any]) -> Any:
        return _matches(services.analysis(scope))

    def saved(scope: dict[str, Any]) -> pd.DataFrame:
        sheet = services.store.load(scope["study"]).study.obs
        return sheet.rename_axis(unique_names([*sheet, "sample"])[-1]).reset_index()

    serve_table(app, "samples", [state.scope_state()], saved)


def _toolbar(analysis: Analysis, view: View) -> html.Div:
    sheet = analysis.record.study.obs
    search = dcc.Input(
        view.get("data-search", ""),
        "search",
        id="data-search",
        debounce=0.25,
        placeholder="Name or label",
    )
    column = dcc.Input(analysis.label if analysis.label in sheet else "class", id="data-column")
    typed = {
        "search": "data-search.value",
        "column": "data-column.value",
        "text": "data-value.value",
    }
    controls = [
        field("Find samples", search, FINDING),
        field("In column", column, "One of the sheet's columns, or a new name."),
        field("Write", dcc.Input(id="data-value", placeholder="A label")),
        edit_button(sheet_grid.fill_text(len(sheet)), "fill", reads=typed, id="data-fill"),
        undo_button("sheet", id="data-undo", disabled=True),
    ]
    return html.Div(controls, className="row")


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
    part = {"part": "data-name-part.value"}
    return [choice, edit_button("Use as labels", "names", reads=part, id="data-use-names")]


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
