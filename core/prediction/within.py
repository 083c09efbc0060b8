"""A class and a confidence for every sample of a study, from the labels that some have."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from core.common.arguments import per_sample, whole_number
from core.common.errors import InputError
from core.common.wording import counted, listed
from core.geometry import EXACT_SAMPLES, Geometry
from core.geometry.matrix import Matrix, checked_matrix
from core.prediction.calibration import chance_of_meaning, confidences
from core.prediction.familiarity import strangeness
from core.prediction.held_out import ExpectedAccuracy, HeldOut, untested_classes
from core.prediction.learning import MOST_LEARNED, class_scores
from core.prediction.luck import evidence_against_luck
from core.prediction.next_labels import doubts_of, label_next
from core.prediction.space import Space
from core.samples.folds import merge_units, subject_codes
from core.samples.labels import MOST_CLASSES, Classes, Labels, encode_labels
from core.samples.testable import unit_counts
from core.subtypes.views import most_variable

CONFIDENT = 0.9
# A label is doubted if another class is at least this likely without it.
DOUBTFUL = 0.8
# The confidence was measured on known classes, so it falls as a sample nears being unfamiliar.
MOST_IF_UNFAMILIAR, WARINESS = 0.5, 3.0
# Below this chance that the labels mean anything, no call can be confident.
PROVEN = 0.8
UNPROVEN = (
    "These few labels could fit the expression values this well by luck, so no class is confident "
    "yet. Label some more samples."
)
# Near-duplicates in a large study are sought on this many axes.
DUPLICATE_AXES = 30


@dataclass(frozen=True)
class Predictions:
    """What the labels say about every sample.

    Attributes
    ----------
    table : pandas.DataFrame
        As from `core.predict_labels`.
    accuracy : ExpectedAccuracy
        How often to expect a prediction to be right.
    notes : tuple of str
        What limits the predictions, in plain words.
    """

    table: pd.DataFrame
    accuracy: ExpectedAccuracy
    notes: tuple[str, ...]

    @property
    def unlabelled(self) -> pd.DataFrame:
        """The rows of the samples that had no label."""
        return self.table[self.table["given"].isna()]

    @property
    def completed(self) -> pd.Series:
        """The given labels, filled in with the predictions. Unfamiliar samples stay blank."""
        table = self.table
        return table["given"].fillna(table["label"].where(table["familiar"]))

    @property
    def headline(self) -> str:
        """The answer in a sentence."""
        rows, doubts = self.unlabelled, int(self.table["doubtful"].sum())
        strange = int((~rows["familiar"]).sum())
        if rows.size and strange == len(rows):
            return "No unlabelled sample is like one of the labelled classes."
        if len(rows) == 1:
            label, confidence = rows.iloc[0][["label", "confidence"]]
            return f"The unlabelled sample is “{label}”, with {percent(confidence)} confidence."
        if len(rows):
            sure = int((rows["confidence"] >= CONFIDENT).sum())
            placed = len(rows) - strange
            share = {0: "none", placed: "all"}.get(sure, f"{sure:,}")
            some = f"{placed:,} of the " if strange else ""
            return (
                f"{some}{len(rows):,} unlabelled samples now have a class, {share} of them with at "
                f"least {CONFIDENT:.0%} confidence."
            )
        start = f"All {len(self.table):,} samples are labelled"
        if doubts:
            return f"{start}, and {counted(doubts, 'label')} look{'s' * (doubts == 1)} wrong."
        if self.accuracy.beats_guessing:
            return f"{start}, and no label looks wrong."
        return f"{start}, but their expression cannot be shown to bear the labels out."


def percent(confidence: float) -> str:
    """Rounded down, so that 89.6% does not pass for confident and nothing reads as certain."""
    return f"{min(int(100 * confidence), 99)}%"


def predict_labels(X: Any, labels: Labels, subjects: Labels = None, seed: int = 0) -> pd.DataFrame:
    """Predict every sample's class from the labels that some of them have.

    Parameters
    ----------
    X : array or sparse matrix
        Samples x genes, normalised and logged, without gaps.
    labels : array-like
        One per sample, with None or NaN for unlabelled. At least two classes must have a label.
    subjects : array-like, optional
        Patients or donors. No sample is tested on a label of its own subject or replicate.
    seed : int
        For the random draws behind `confidence`, and for the subsamples of a large study.

    Returns
    -------
    pandas.DataFrame
        A row per sample, in order. `label` is the best guess, made for a labelled sample without
        its own label, and `confidence` the probability that it is right. `familiar` is False for
        an unlabelled sample like none of the classes. `runner_up` is the second guess, `given` the
        label that was passed, and `doubtful` says that it looks wrong. `label_next` numbers the
        samples whose labels would help most. `attrs` holds `expected_accuracy`, which is None
        with too few labels, and `notes`.

    Raises
    ------
    InputError
        If fewer than two classes, or more than 50, are labelled.

    Examples
    --------
    >>> analysis = core.Analysis(core.load_example("khan"))
    >>> few = analysis.labels.groupby(analysis.labels, observed=True).head(3)
    >>> table = core.predict_labels(analysis.prepared.values, few.reindex(analysis.names))
    >>> sure = table[table["confidence"] >= 0.9]
    """
    index = X.index if isinstance(X, pd.DataFrame) else getattr(labels, "index", None)
    X, seed = checked_matrix(X), whole_number(seed, "The seed", least=0)
    classes = encode_labels(labels, X.shape[0])
    require_classes(classes)
    subjects = None if subjects is None else subject_codes(subjects, X.shape[0])
    space = Space.of(X, seed)
    found = predict(space, classes, _units(X, space, classes, subjects), seed)
    table = _as_given(found.table, labels, classes)
    table.index = index if isinstance(index, pd.Index) else table.index
    notes = (found.accuracy.sentence, *found.notes)
    table.attrs = {"expected_accuracy": found.accuracy.value, "notes": notes}
    return table


def require_classes(classes: Classes) -> None:
    """Raises `InputError` unless there is a choice of classes to predict."""
    names = classes.names
    if len(names) < 2:
        have = f"Every label is “{names[0]}”" if names else "No sample has a label"
        raise InputError(f"{have}. To predict, label at least one sample in each of two classes.")
    if len(names) > MOST_CLASSES:
        raise InputError(
            f"The labels take {len(names):,} values, and at most {MOST_CLASSES} classes can be "
            "predicted. Choose a column of classes."
        )


def predict(space: Space, classes: Classes, units: np.ndarray, seed: int = 0) -> Predictions:
    """`units` has a code per sample, shared by those that must not test each other."""
    codes, names, known = classes.codes, np.array(classes.names, dtype=object), classes.labelled
    held_out = HeldOut.of(space, classes, units, seed)
    scores = class_scores(space, codes, len(names), seed)
    odds = strangeness(space, codes, scores, units, seed)
    # A label that nothing else can bear out is neither doubted nor believed.
    scores[known] = 1e-6 * np.eye(len(names))[codes[known]]
    scores[held_out.rows] = held_out.scores
    calls, seconds = np.argsort(-scores, axis=1, kind="stable")[:, :2].T
    meaningful = chance_of_meaning(held_out, evidence_against_luck(space, codes, units, seed))
    confidence = confidences(scores, held_out, unit_counts(classes, units), meaningful)
    strange = odds > 0
    confidence = np.minimum(confidence, np.maximum(expit(-WARINESS * odds), MOST_IF_UNFAMILIAR))
    turn = pd.array([pd.NA] * len(codes), dtype="Int64")
    picks = label_next(space, known, doubts_of(scores, strange), units)
    turn[picks] = np.arange(1, len(picks) + 1)
    table = {
        "label": names[calls],
        "confidence": confidence,
        "familiar": ~strange,
        "runner_up": names[seconds],
        "given": np.append(names, None)[codes],  # type: ignore[call-overload]
        "doubtful": known & (calls != codes) & (confidence >= DOUBTFUL),
        "label_next": turn,
    }
    accuracy = ExpectedAccuracy.of(held_out, classes, units)
    unproven = meaningful < PROVEN and accuracy.value is None and not known.all()
    notes = (*[UNPROVEN] * unproven, *_notes(classes, units))
    return Predictions(pd.DataFrame(table), accuracy, notes)


def large_study_units(space: Space, classes: Classes, subjects: Labels) -> np.ndarray:
    """Only labelled samples can leak, so only they are searched for near-duplicates."""
    copies = np.full(len(classes.codes), np.nan)
    places = space.places[classes.labelled, :DUPLICATE_AXES]
    copies[classes.labelled] = Geometry(places, exact=False).near_duplicates()
    return merge_units(copies, subjects)


def _units(X: Matrix, space: Space, classes: Classes, subjects: Labels) -> np.ndarray:
    if X.shape[0] > EXACT_SAMPLES:
        return large_study_units(space, classes, subjects)
    return Geometry(X[:, most_variable(X)]).independent_units(subjects, classes.codes)


def _as_given(table: pd.DataFrame, labels: Labels, classes: Classes) -> pd.DataFrame:
    """Labels that came as numbers go back as numbers."""
    if isinstance(labels, Classes):
        return table
    codes, first = np.unique(classes.codes, return_index=True)
    values = per_sample(labels)[first[codes >= 0]]
    if all(isinstance(value, str) for value in values):
        return table
    originals = dict(zip(classes.names, values, strict=True))
    return table.assign(**{c: table[c].map(originals) for c in ("label", "runner_up", "given")})


def _notes(classes: Classes, units: np.ndarray) -> tuple[str, ...]:
    notes, labels = [], int(classes.labelled.sum())
    if lone := [f"“{name}”" for name in untested_classes(classes, units)]:
        notes.append(
            f"There is only one independent label for {listed(lone)}, so those predictions cannot "
            "be tested."
        )
    if (distinct := len(np.unique(units[classes.labelled]))) < labels:
        notes.append(
            "Samples of one subject, and replicates, never test each other "
            f"({labels:,} labels count as {distinct:,})."
        )
    if len(units) > MOST_LEARNED:
        notes.append(
            f"The classes are learned from {MOST_LEARNED:,} of the {len(units):,} samples, with "
            "every class among them."
        )
    return tuple(notes)
