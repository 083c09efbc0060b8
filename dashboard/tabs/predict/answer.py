"""The answer for this study, the lists beside the map, and keeping the classes as a column."""

from typing import Any

import numpy as np
import pandas as pd
from dash import Dash, dcc, html

from core.analysis.analysis import Analysis, Scope
from core.analysis.columns import free_column
from core.analysis.predictions import holds_predictions, kept_predictions, prediction_source
from core.analysis.record import Record
from core.common.errors import InputError
from core.prediction.within import Predictions, percent
from dashboard.results import predictions as results
from dashboard.services import Services
from dashboard.storage.changes import with_derived
from dashboard.ui.edits import edit_button, serve_edit
from dashboard.ui.state import Props, label_props
from dashboard.ui.undo import save
from dashboard.ui.widgets import button, card, message, notes, table, term

MOST_LISTED = 50
_NAME = "predict-column-name"
_KEEPING = (
    "Your labels, with the blanks filled in by the predictions; unfamiliar samples stay blank. "
    "Nothing learns from this column, and its classes get no p-values."
)


def statement(analysis: Analysis, found: Predictions | None) -> list[Any]:
    if found is None:
        names = analysis.classes.names
        have = f"Every label so far is “{names[0]}”." if names else "No sample has a label yet."
        todo = "Click a sample below to label it, or choose a label column at the top of the page."
        return [
            html.H2("Label a sample in each of two classes, and the rest will be predicted."),
            html.P(f"{have} {todo}", className="lead"),
        ]
    lead = html.P(results.accuracy_line(found), className="lead")
    return [html.H2(found.headline), lead, notes(found.notes), *_unfamiliar(analysis, found)]


def refusal(analysis: Analysis) -> list[Any]:
    """Any other reason is given by the job's status."""
    if not holds_predictions(analysis, analysis.label):
        return [html.H2("Nothing can be predicted from these labels.")]
    sources = analysis.record.derived[str(analysis.label)].labels
    back = [
        edit_button(
            f"Use “{name}” as the labels", "predict-source", {"column": name}, kind="primary"
        )
        for name in sources
        if name in analysis.all_columns
    ]
    why = "Learning from them would make guesses look certain. Choose a column of real labels."
    return [
        html.H2(f"“{analysis.label}” holds predictions."),
        html.P(why, className="lead"),
        html.Div(back),
    ]


def keeping(analysis: Analysis, found: Predictions | None) -> list[Any]:
    if found is None or found.unlabelled.empty:
        return []
    kept = kept_predictions(analysis, found)
    if column := next((name for name, current in kept.items() if current), None):
        return [
            html.Span(term(f"Kept as the column “{column}”.", _KEEPING), className="predict-kept")
        ]
    name = dcc.Input(free_column(analysis.record, "Predicted class"), id=_NAME, autoComplete="off")
    label = html.Label("Name of the column", htmlFor=_NAME, className="selection-unseen")
    reads = {"column": f"{_NAME}.value"}
    keep = edit_button(
        "Keep as a column", "predictions", None, reads, kind="primary", title=_KEEPING
    )
    update = [
        edit_button(f"Update “{old}”", "predictions", {"column": old, "update": True})
        for old in list(kept)[-1:]
    ]
    return [label, name, keep, *update]


def side_cards(analysis: Analysis, found: Predictions | None, rows: pd.DataFrame) -> list[Any]:
    rows = rows.assign(position=analysis.samples)
    cards = [_doubtful(rows[rows["doubtful"]]), _next(rows.dropna(subset="label_next"), found)]
    if found is not None:
        cards.append(card("The classes", results.class_table(analysis, found)))
    return [each for each in cards if each is not None]


def _unfamiliar(analysis: Analysis, found: Predictions) -> list[Any]:
    if not (sentence := results.unfamiliar_sentence(found)):
        return []
    strange = analysis.samples[~found.table["familiar"].to_numpy()]
    said = html.Span(term(sentence, results.UNFAMILIAR))
    return [message([said, _picker("Select", strange)], "warning")]


def _next(rows: pd.DataFrame, found: Predictions | None) -> Any:
    if rows.empty:
        return None

    def guess(row: Any) -> str:
        if not row.familiar:
            return "Like none of the classes"
        return f"Perhaps {row.label} ({percent(row.confidence)})" if found else ""

    items = [
        html.Li([_picker(row.Index, [row.position]), html.Span(guess(row), className="muted")])
        for row in rows.sort_values("label_next").itertuples()
    ]
    lead = "Their labels would say most about the others. They are numbered on the map."
    return card("Label these next", html.Ol(items, id="predict-next"), lead=lead)


def _doubtful(rows: pd.DataFrame) -> Any:
    if rows.empty:
        return None
    worst: Any = rows.sort_values("confidence", ascending=False).head(MOST_LISTED).itertuples()
    cells = [
        [_picker(row.Index, [row.position]), row.given, f"{row.label} ({percent(row.confidence)})"]
        for row in worst
    ]
    lead = "Each was judged without its label. Check your records first."
    if len(rows) > MOST_LISTED:
        lead += f" These are the clearest {MOST_LISTED} of {len(rows):,}."
    listed = html.Div(table(["Sample", "Labelled", "Looks like"], cells), id="predict-doubtful")
    return card("Labels that look wrong", listed, lead=lead)


def _picker(text: str, positions: Any) -> html.Button:
    samples = str(np.asarray(positions).tolist())
    return button(
        text,
        kind="predict-sample",
        data_action="pickSamples",
        data_store="predict-picked",
        data_samples=samples,
    )


def register(app: Dash, services: Services) -> None:
    @serve_edit(app, services, "predictions")
    def keep(scope: dict[str, Any], column: str, update: bool = False) -> Props:
        name = " ".join(column.split())

        def change(record: Record) -> dict[str, Any]:
            analysis = Analysis(record, Scope(**scope), services.cache)
            if name in analysis.all_columns and not (update and holds_predictions(analysis, name)):
                raise InputError(f"There is already a column called “{name}”. Choose another name.")
            completed = analysis.predictions().completed
            return with_derived(record, name, completed, prediction_source(analysis))

        return save(services, scope, "keeping the predictions as a column", change)

    serve_edit(app, services, "predict-source")(lambda scope, column: label_props(column))
