"""Classes for the study's unlabelled samples."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from core.analysis.columns import DRAWN_LABELS, PREDICTION
from core.analysis.confounders import label_doubts
from core.analysis.job import Job, Progress
from core.analysis.record import Derivation
from core.common.errors import InputError
from core.geometry import EXACT_SAMPLES
from core.prediction.next_labels import label_next
from core.prediction.space import Space
from core.prediction.within import Predictions, large_study_units, predict, require_classes
from core.samples.folds import subject_codes
from core.samples.labels import encode_labels
from core.samples.testable import enough_labels

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis


def predictions(analysis: Analysis) -> Predictions:
    """Predict every sample's class from those that the label column gives.

    All genes are used, whatever the panel, since the labels may have chosen that.

    Returns
    -------
    Predictions
        Its `table` is that of `core.predict_labels`, indexed by sample name. It also has the
        expected `accuracy`, a `headline`, and the `completed` labels.

    Raises
    ------
    InputError
        If fewer than two classes are labelled, or the label column itself holds predictions.
    """
    return predictions_job(analysis).result()


def predictions_job(analysis: Analysis) -> Job:
    """Refuses at once if the labels allow no predictions."""
    if holds_predictions(analysis, analysis.label):
        raise InputError(
            f"“{analysis.label}” holds predictions, and learning from those would make guesses "
            "look certain. Choose the labels that they were predicted from."
        )
    require_classes(analysis.classes)
    return Job(_steps, _on_all_genes(analysis))


def can_quote_accuracy(analysis: Analysis) -> bool:
    """Whether the labels are enough. A large study is not searched for duplicates to say so."""
    classes, n = analysis.classes, len(analysis.samples)
    if n > EXACT_SAMPLES:
        return enough_labels(classes, subject_codes(analysis.subjects, n))
    return enough_labels(classes, analysis.independent_units(classes.codes))


def holds_predictions(analysis: Analysis, column: str | None) -> bool:
    made = analysis.record.derived.get(column or "")
    return made is not None and made.kind == PREDICTION


def prediction_source(analysis: Analysis) -> Derivation:
    """What a column of this analysis's predictions records."""
    said = (
        f"The labels of “{analysis.label}”, with the blanks predicted from expression. "
        "Unfamiliar samples stay blank."
    )
    label = str(analysis.label)
    column, made = analysis.all_columns[label], analysis.record.derived.get(label)
    # Classes keep their colours, even if a subset lacks some of them.
    places = {name: at for at, name in enumerate(encode_labels(column, len(column)).names)}
    return Derivation(PREDICTION, said, colours=(made and made.colours) or places, labels=[label])


def kept_predictions(analysis: Analysis, found: Predictions) -> dict[str, bool]:
    """The columns kept from these labels, and whether each still says what `found` does."""
    completed = found.completed.astype(object).fillna("")
    return {
        name: completed.tolist() == analysis.column(name).astype(object).fillna("").tolist()
        for name, made in analysis.record.derived.items()
        if made.kind == PREDICTION and made.labels == [analysis.label]
    }


def first_labels_job(analysis: Analysis) -> Job:
    """With too few classes to predict: names of the samples that stand for most of the others."""
    return Job(_first_labels, _on_all_genes(analysis))


def _first_labels(analysis: Analysis) -> Iterator[Progress]:
    yield Progress(0, "Comparing the samples")
    everyone = np.ones(len(analysis.samples))
    units = subject_codes(analysis.subjects, len(everyone))
    picks = label_next(_space(analysis), analysis.classes.labelled, everyone, units)
    yield Progress(1, result=analysis.names[picks])


def _steps(analysis: Analysis) -> Iterator[Progress]:
    yield Progress(0, "Comparing the samples")
    space, classes, n = _space(analysis), analysis.classes, len(analysis.samples)
    yield Progress(0.5, "Predicting, and testing on the labelled samples")
    if n > EXACT_SAMPLES:
        units = large_study_units(space, classes, analysis.subjects)
    else:
        units = analysis.independent_units(classes.codes)
    found = predict(space, classes, units)
    notes = (*[DRAWN_LABELS] * analysis.label_is_drawn, *label_doubts(analysis), *found.notes)
    table = found.table.set_axis(analysis.names.rename("sample"))
    yield Progress(1, result=replace(found, table=table, notes=notes))


def _space(analysis: Analysis) -> Space:
    return analysis.from_values("prediction space", lambda: Space.of(analysis.prepared.values))


def _on_all_genes(analysis: Analysis) -> Analysis:
    return analysis.changed(panel=None, metric="euclidean")
