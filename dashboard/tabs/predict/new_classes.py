"""The table of the new samples' classes, to save or to keep as a column."""

from typing import Any

import dash_ag_grid as dag
import pandas as pd
from dash import Dash, State, dcc, html

from core.analysis.analysis import Analysis
from core.analysis.columns import PREDICTION, free_column
from core.analysis.record import Record
from core.common.errors import InputError
from core.common.wording import counted
from dashboard.results.replication import CHOSEN, Trial
from dashboard.services import Services
from dashboard.storage.changes import with_derived
from dashboard.tabs.predict.new_samples import TARGET, trial_of
from dashboard.ui import state
from dashboard.ui.downloads import serve_table, table_buttons
from dashboard.ui.edits import edit_button, serve_edit
from dashboard.ui.undo import save
from dashboard.ui.widgets import card

MOST_ROWS = 5000
_NAME = "other-column-name"
# The confidence is a choice among the classes, so it means nothing for a sample like none of them.
_PERCENT = {
    "function": "!params.data.familiar ? '' : params.value > 0.99 ? 'over 99%' : "
    "d3.format('.0%')(params.value)"
}


def layout(trial: Trial, study: Analysis | None) -> Any:
    """`study` is None for a dropped file, which has no sheet to keep a column in."""
    table = trial.table.sort_values(["familiar", "confidence"], kind="stable").head(MOST_ROWS)
    columns = [
        {"field": "sample", "headerName": "Sample", "filter": True},
        {"field": "label", "headerName": "Predicted class", "filter": True},
        {"field": "confidence", "headerName": "Confidence", "valueFormatter": _PERCENT},
        {"field": "note", "headerName": "Note", "flex": 2},
    ]
    grid = dag.AgGrid(
        id="other-grid",
        columnDefs=columns,
        rowData=table[["sample", "label", "confidence", "familiar"]]
        .assign(note=_notes(table))
        .to_dict("records"),
        defaultColDef={"flex": 1, "suppressMovable": True, "resizable": False},
        dashGridOptions={"enableCellTextSelection": True},
        style={"height": f"{min(320, 56 + 32 * len(table))}px"},
    )
    lead = "The least certain come first." if len(table) > 1 else None
    if len(trial.predictions) > MOST_ROWS:
        lead = f"The {counted(MOST_ROWS, 'least certain sample')}. The files hold them all."
    keeping = html.Div(_keeping(trial, study) if study else None, className="other-keep")
    tools = [keeping, table_buttons("classes")]
    return card("Each sample", grid, lead=lead, tools=tools, wide=True)


def register(app: Dash, services: Services) -> None:
    states = [state.scope_state(), State(CHOSEN, "value"), State(TARGET, "value")]
    serve_table(app, "classes", states, lambda *asked: trial_of(services, *asked).table)

    @serve_edit(app, services, "keep-classes")
    def keep(scope: dict[str, Any], id: str, typed: str) -> state.Props:
        trial, name = trial_of(services, scope, id, scope["study"]), " ".join(typed.split())

        def change(record: Record) -> dict[str, Any]:
            if name and free_column(record, name) != name:
                raise InputError(f"There is already a column called “{name}”. Choose another name.")
            return with_derived(record, name, trial.column, trial.derivation)

        said = f"“{name}” is in the sample sheet."
        if blank := int(trial.column.isna().sum()):
            said += f" It is blank for {counted(blank, 'sample')} like none of the classes."
        props = save(services, scope, "keeping the predicted classes", change)
        return props | state.toast_props(said)


def _notes(table: pd.DataFrame) -> list[str]:
    twins = table.get("same_as", [None] * len(table))
    return [
        f"In the first study too, as {twin}"
        if pd.notna(twin)
        else ""
        if familiar
        else "Like none of the classes"
        for twin, familiar in zip(twins, table["familiar"], strict=True)
    ]


def _keeping(trial: Trial, study: Analysis) -> list[Any]:
    classes = trial.column.fillna("").tolist()
    if not any(classes):
        return []
    for name in (name for name, made in study.record.derived.items() if made.kind == PREDICTION):
        if study.column(name).astype(object).fillna("").tolist() == classes:
            return [html.Span(f"Kept as the column “{name}”.", className="subtypes-kept")]
    box = dcc.Input(free_column(study.record, "Predicted class"), id=_NAME, autoComplete="off")
    details, reads = {"id": trial.kept.id}, {"typed": f"{_NAME}.value"}
    return [
        html.Label("Name of the column", htmlFor=_NAME, className="unseen"),
        box,
        edit_button("Keep as a column", "keep-classes", details, reads),
    ]
