"""How the files were read, with a control beside each thing that could have been misread."""

from typing import Any

import dash_ag_grid as dag
import numpy as np
from anndata import AnnData
from dash import ALL, Dash, Input, Output, ctx, html, set_props

from core.analysis.analysis import Analysis
from core.analysis.record import Record
from core.common.arrays import dense
from core.common.read_options import GENES_IN_ROWS, SAMPLES_IN_ROWS, SEPARATORS, STRANDS
from core.common.wording import counted
from dashboard.address import View
from dashboard.services import Services
from dashboard.tabs.data.corrections import corrected, in_force
from dashboard.tabs.data.upload import attempt, outcome, working
from dashboard.ui import state
from dashboard.ui.widgets import button, card, dropdown, field, notes, segmented, table

CORNER = 6, 4
ROLES = ("identifier", "value", "annotation", "left out")
ENCODINGS = {
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "mac_roman": "Old Mac",
    "gbk": "Chinese",
    "shift_jis": "Japanese",
    "cp949": "Korean",
}


def layout(analysis: Analysis, view: View) -> Any:
    record = analysis.record
    explore = button(
        "Explore this study", "data-explore", "primary", data_action="showTab", data_tab="explore"
    )
    listed = notes(record.study.uns["reading"].get("notes", ()))
    return card(
        "How it was read",
        html.Fieldset(
            html.Div(_details(record), id="data-reading", className="stack"), id="data-corrections"
        ),
        html.Div(listed, id="data-notes"),
        outcome("reread"),
        lead=_summary(record),
        tools=explore,
    )


def register(app: Dash, services: Services) -> None:
    @app.callback(Output("data-notes", "children"), state.shared("data"), prevent_initial_call=True)
    def follow_notes(scope: dict[str, Any]) -> Any:
        return notes(services.store.load(scope["study"]).study.uns["reading"].get("notes", ()))

    @app.callback(
        Input({"data-option": ALL}, "value"),
        Input({"data-columns": ALL}, "cellValueChanged"),
        state.scope_state(),
        # A second correction would start from a study that the first is replacing.
        running=[*working("reread"), (Output("data-corrections", "disabled"), True, False)],
        prevent_initial_call=True,
    )
    def correct(_: list[Any], ticks: list[Any], scope: dict[str, Any]) -> None:
        record = services.store.load(scope["study"])
        reading = record.study.uns["reading"]
        options = corrected(reading, ctx.triggered_id or {}, ctx.triggered[0]["value"])
        if len(ctx.triggered) > 1 or options is None:
            return
        if not attempt(services, scope, {"action": "reread", "options": options}):
            set_props("data-reading", {"children": _details(record)})


def _summary(record: Record) -> list[Any]:
    study, reading = record.study, record.study.uns["reading"]
    size = html.Strong(f"{counted(study.n_obs, 'sample')} × {counted(study.n_vars, 'gene')}")
    if "file" not in reading:
        return [size, f" in {record.name}. Upload your own files to see how they are read."]
    return [size, f" from {reading['file']}, read as {reading['format']}."]


def _details(record: Record) -> list[Any]:
    reading = record.study.uns["reading"]
    shown = [html.Div([html.H3("The first values"), _corner(record.study)], className="stack")]
    if "columns" in reading:
        title = html.H3("How each column was read. Tick another box to correct it.")
        shown.append(html.Div([title, _columns_grid(reading)], className="stack"))
    controls = _controls(reading) if "options" in reading else []
    return [
        html.Div(controls, className="row data-options"),
        html.Div(shown, className="data-halves"),
    ]


def _controls(reading: dict[str, Any]) -> list[Any]:
    def control(
        label: str, name: str, make: Any, choices: Any, definition: str | None = None
    ) -> Any:
        return field(
            label, make({"data-option": name}, choices, in_force(reading, name)), definition
        )

    rows = {GENES_IN_ROWS: "Genes", SAMPLES_IN_ROWS: "Samples"}
    controls = (
        []
        if "files" in reading
        else [control("Rows of the file are", "orientation", segmented, rows)]
    )
    joined = reading.get("sheet"), reading.get("gene_table")
    for label, name, choices in (
        ("Matrix", "table", [t for t in reading.get("tables", ()) if t not in joined]),
        ("Layer", "layer", reading.get("layers", ())),
        ("Sheet column with sample names", "sheet_key", reading.get("sheet_keys", ())),
        ("Strand", "strand", STRANDS if reading["format"] == "STAR" else ()),
    ):
        if len(choices) > 1:
            controls.append(control(label, name, dropdown, choices))
    if reading.get("separator"):
        controls.append(control("Separator", "separator", dropdown, SEPARATORS.keys()))
        controls.append(
            control("Decimal mark", "decimal", segmented, {"point": "1.5", "comma": "1,5"})
        )
    if "header_row" in reading:
        lines = {0: "None"} | {n: f"Row {n}" for n in range(1, reading["header_row"] + 10)}
        controls.append(control("Header", "header_row", dropdown, lines))
    if reading.get("legacy_encoding"):
        definition = "The file is not Unicode. If names look garbled, choose where it was saved."
        controls.append(control("Encoding", "encoding", dropdown, ENCODINGS, definition))
    return controls


def _corner(study: AnnData) -> Any:
    genes, samples = CORNER
    values = dense(study.X[:samples, :genes])

    def name(text: str) -> html.Span:
        return html.Span(text, title=text, className="data-name")

    rows = [
        [name(gene), *("missing" if np.isnan(value) else _number(value) for value in row)]
        for gene, row in zip(study.var_names, values.T, strict=False)
    ]
    return table(["Gene ↓  Sample →", *map(name, study.obs_names[:samples])], rows)


def _number(value: float) -> str:
    return f"{value:.0f}" if 1e6 <= abs(value) < 1e11 else f"{value:.6g}"


def _columns_grid(reading: dict[str, Any]) -> dag.AgGrid:
    titles = ("Gene names", "Sample", "Annotation")
    if reading["orientation"] == SAMPLES_IN_ROWS:
        titles = ("Sample names", "Gene", "Label")
    examples = (", ".join(filter(None, cells)) for cells in zip(*reading["examples"], strict=True))
    rows = [
        {"column": column, "cells": cells, "role": role}
        | {each: each == role for each in ROLES[:3]}
        for column, role, cells in zip(reading["columns"], reading["roles"], examples, strict=True)
    ]
    # The few columns that are not measurements are the ones to check, so they come first.
    rows.sort(key=lambda row: ("identifier", "annotation", "value", "left out").index(row["role"]))
    ticks = [
        {
            "field": role,
            "headerName": title,
            "cellDataType": "boolean",
            "editable": True,
            "width": 100,
        }
        for role, title in zip(ROLES, titles, strict=False)
    ]
    texts = [
        {"field": name, "headerName": title, "tooltipField": name, "flex": 1}
        for name, title in (("column", "Column"), ("cells", "First cells"))
    ]
    return dag.AgGrid(
        id={"data-columns": 0},
        rowData=rows,
        columnDefs=texts + ticks,
        defaultColDef={"sortable": False, "suppressMovable": True},
        dashGridOptions={"rowHeight": 29, "headerHeight": 30},
        style={"height": "208px"},
    )
