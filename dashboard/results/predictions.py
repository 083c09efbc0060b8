"""Predictions as the page, the command, the report and the .h5ad file give them."""

from typing import Any

import numpy as np
import pandas as pd
from dash import html

from core.analysis.analysis import Analysis
from core.common.errors import InputError
from core.common.wording import counted
from core.prediction.within import CONFIDENT, Predictions
from dashboard.figures.class_styles import class_styles
from dashboard.figures.prediction_map import prediction_map
from dashboard.figures.theme import Figure
from dashboard.ui.sample_map import map_picture, swatch
from dashboard.ui.widgets import table, term

# Up to this many samples the expected accuracy is quick enough for other tabs to quote.
QUOTED_SAMPLES = 2000
ACCURACY = (
    "Each labelled sample is predicted with its own label, and those of its subject, hidden. Every "
    "class counts equally. The range is a 95% interval."
)
CONFIDENCE = (
    "The chance that this class is right, if the sample belongs to one of the labelled classes. It "
    "is set by how well your labels predict one another."
)
UNFAMILIAR = (
    "These samples form a group with no label in it, or lie far from all labels. They may be a "
    "class that has no label yet, a part of a known class, or faulty samples. Label one of them "
    "to find out."
)
MAP = "Ringed samples are labelled. The others are predicted, and fainter where less sure."


def saved_table(found: Predictions) -> pd.DataFrame:
    """`class` is the label where there is one, and else the prediction."""
    rows = found.table
    return rows.assign(**{"class": rows["given"].fillna(rows["label"])})[
        ["class", *rows]
    ].reset_index()


def unfamiliar_sentence(found: Predictions) -> str | None:
    if not (count := int((~found.table["familiar"]).sum())):
        return None
    said = "is like none of the labelled ones, so its class is only a guess."
    if count > 1:
        said = "are like none of the labelled ones, so their classes are only guesses."
    return f"{counted(count, 'sample')} {said}"


def accuracy_line(found: Predictions) -> list[Any]:
    accuracy = found.accuracy
    before, words, after = accuracy.sentence.partition("expected accuracy")
    return [before, term(words, ACCURACY), after] if words else [before]


def accuracy_note(analysis: Analysis) -> str:
    """For a tab that scores pictures or genes, whose scores serve to compare those."""
    if len(analysis.samples) > QUOTED_SAMPLES:
        return "The Predict tab gives the accuracy to expect when samples are classified."
    try:
        accuracy = analysis.predictions().accuracy
    except InputError:
        return ""
    if accuracy.value is None:
        return accuracy.sentence
    return f"To classify samples, use the Predict tab. {accuracy.sentence}"


def class_table(analysis: Analysis, found: Predictions) -> html.Div:
    """A row per class. Columns that would say nothing are left out."""
    rows, guessed = found.table, found.unlabelled.query("familiar")
    styles = class_styles(analysis, str(analysis.label))
    names = analysis.classes.names

    def counts(labels: pd.Series) -> list[str]:
        return [f"{count:,}" for count in labels.value_counts().reindex(names, fill_value=0)]

    columns: list[tuple[Any, list[Any]]] = [
        ("Class", [html.Span([swatch(styles[name].colour), " ", name]) for name in names]),
        ("Labelled", counts(rows["given"])),
    ]
    if len(guessed):
        sure = guessed["label"][guessed["confidence"] >= CONFIDENT]
        columns.append(("Predicted", counts(guessed["label"])))
        columns.append(
            (term("Confidently", f"At least {CONFIDENT:.0%}. {CONFIDENCE}"), counts(sure))
        )
    if found.accuracy.value is not None:
        tested = [rows["label"][rows["given"] == name] for name in names]
        hidden = "How many of its labelled samples are put in it when their own label is hidden."
        columns.append((term("Recognised", hidden), list(map(_recognised, names, tested))))
    header, cells = zip(*columns, strict=True)
    return table(header, zip(*cells, strict=True))


def _recognised(name: str, calls: pd.Series) -> Any:
    if len(calls) < 2:
        return html.Span("Not tested", className="muted")
    wrong = calls[calls != name].value_counts()
    text = f"{len(calls) - wrong.sum():,} of {len(calls):,}"
    if wrong.empty:
        return text
    return html.Span(
        [text, html.Span(f" ({wrong.iat[0]:,} taken for {wrong.index[0]})", className="muted")]
    )


def figure(
    analysis: Analysis, rows: pd.DataFrame, method: str, picked: np.ndarray | None = None
) -> Figure:
    styles = class_styles(analysis, analysis.label) if analysis.label else {}
    picked = np.zeros(len(rows), dtype=bool) if picked is None else picked
    return prediction_map(map_picture(analysis, method), analysis.samples, rows, styles, picked)


def labels_alone(analysis: Analysis, suggested: pd.Index) -> pd.DataFrame:
    """In place of `Predictions.table`, where nothing can be predicted yet."""
    classes, names = analysis.classes, analysis.names
    turns = pd.Series(range(1, len(suggested) + 1), suggested, "Int64")
    given = np.array([*classes.names, None])[classes.codes]
    columns = {"label": None, "confidence": np.nan, "familiar": True, "doubtful": False}
    return pd.DataFrame(columns | {"given": given, "label_next": turns.reindex(names)}, names)


def methods_sentence(analysis: Analysis) -> str:
    labelled = counted(int(analysis.classes.labelled.sum()), "labelled sample")
    return (
        f"Classes of “{analysis.label}” were predicted from {labelled} by self-trained ridge "
        "regression on principal axes of the most variable genes. Confidence was calibrated, and "
        "doubtful labels were found, by cross-validation that withheld whole subjects."
    )
