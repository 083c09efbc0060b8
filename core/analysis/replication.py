"""Test a frozen classifier's classes in the samples of this analysis."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.analysis.columns import is_continuous, label_choices
from core.analysis.decisions import require_column
from core.analysis.sample_groups import SampleGroup, class_group
from core.analysis.survival import has_follow_up
from core.common.errors import InputError
from core.common.wording import class_title, counted
from core.groups import assess_group
from core.outcomes.survival import Survival
from core.prediction.transfer import replication as rules
from core.prediction.transfer.applying import Applied
from core.prediction.transfer.evidence import Known
from core.prediction.transfer.results import CANNOT_TELL, GroupReplication, Replication
from core.prediction.transfer.rule import Readings
from core.samples.labels import encode_labels

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis
    from core.prediction.transfer.classifier import FrozenClassifier


def replication(
    analysis: Analysis, model: FrozenClassifier, column: str | None = None
) -> Replication:
    """Apply a classifier from another study, and say whether its classes hold in this one.

    Samples that are in both studies are left out of every test, and a subject counts once.

    Parameters
    ----------
    model : FrozenClassifier
    column : str, optional
        Labels to compare the predictions with. By default the column that names most of the
        classifier's classes, or else the label column.

    Returns
    -------
    Replication

    Raises
    ------
    InputError
        If the study has too few of the classifier's genes.
    """
    column = _label_column(analysis, model, column)
    applied = Applied.to(model, analysis.record.study, analysis.samples)
    readings = applied.readings()
    table, readable = applied.table(readings), applied.rule.readable(readings)
    looked_at = np.flatnonzero(readable)
    if len(looked_at) > rules.MOST_SAMPLES:
        looked_at = np.sort(np.random.default_rng(0).permutation(looked_at)[: rules.MOST_SAMPLES])
    twins = rules.same_samples(applied, looked_at) if looked_at.size else None
    same_as = np.full(len(table), None, dtype=object)
    same_as[looked_at] = twins
    tested = np.zeros(len(table), dtype=bool)
    tested[looked_at] = True
    # Another sample of the same subject is no more new than the sample itself.
    units = analysis.independent_units()
    tested &= ~np.isin(units, units[pd.notna(same_as)])
    table["same_as"], table["tested"] = same_as, tested
    if obstacle := _obstacle(analysis, model, table):
        sizes = table["label"][tested].value_counts()
        names = (name for name in model.classes if name != model.origin.rest)
        groups = tuple(
            rules.untested_group(applied, n, int(sizes.get(n, 0)), obstacle) for n in names
        )
        status, headline = CANNOT_TELL, f"Replication cannot be tested here: {obstacle}."
    else:
        groups = tuple(_judged(analysis, applied, table, readings, column))
        status, headline = rules.overall(applied, groups)
    if readable.any() and table["familiar"][readable].mean() < 0.5:
        headline += " Most samples are unlike the first study’s, and may be of another kind."
    confusion = _confusion(analysis, model, table, column)
    notes = (*_notes(table, units, twins is not None, int(readable.sum())), *table.attrs["notes"])
    accuracy, unscored = (None, ()) if confusion is None else _accuracy(model, confusion)
    return Replication(
        status, headline, groups, table, column, confusion, accuracy, notes, unscored
    )


def _obstacle(analysis: Analysis, model: FrozenClassifier, table: pd.DataFrame) -> str | None:
    shared = table["same_as"].notna()
    n = len(np.unique(analysis.independent_units()[table["tested"]]))
    if shared.all():
        return "these are the samples that the classifier was made from"
    # The file knows only some samples of a very large study; one chance match proves nothing.
    if model.origin.n_samples > len(model.landmarks.names) and shared.sum() > 2:
        return "the studies share samples, and the first is too large to find them all"
    if n < rules.FEWEST_SAMPLES:
        return (
            f"it takes {rules.FEWEST_SAMPLES} new and independent samples, and this study has {n}"
        )
    return None


def _judged(
    analysis: Analysis,
    applied: Applied,
    table: pd.DataFrame,
    readings: Readings,
    column: str | None,
) -> Iterator[GroupReplication]:
    tested, labels = table["tested"].to_numpy(), table["label"].to_numpy()
    rows = np.flatnonzero(tested)
    rows = rows[np.sort(np.unique(analysis.independent_units()[rows], return_index=True)[1])]
    contents, distinct = applied.contents, partial(_is_distinct, analysis, rows)
    codes = [code for code, g in enumerate(contents.groups) if g.name != contents.origin.rest]
    genes = [rules.class_markers(applied, code) for code in codes]
    values = applied.deviations(np.concatenate(genes), rows).astype(float)
    parts = np.split(values, np.cumsum([len(each) for each in genes])[:-1], axis=1)
    votes, strangers = readings.votes[rows], contents.calibration.of_another_kind(readings)[rows]
    for code, markers in zip(codes, parts, strict=True):
        members = labels == (name := contents.groups[code].name)
        known = _known(analysis, column, name, rows)
        survival = _survival(analysis, members & tested, ~members & tested)
        yield rules.judge_group(applied, code, markers, votes, strangers, known, distinct, survival)


def _is_distinct(analysis: Analysis, rows: np.ndarray, chosen: np.ndarray) -> bool:
    everyone, geometry = np.arange(len(analysis.samples)), analysis.changed(panel=None).geometry
    members, among = np.isin(everyone, rows[chosen]), np.isin(everyone, rows)
    try:
        return assess_group(geometry, members, among=None if among.all() else among).distinct
    except InputError:
        return False


def _survival(analysis: Analysis, members: np.ndarray, others: np.ndarray) -> Survival | str:
    if not has_follow_up(analysis.outcome()):
        return "This study has no follow-up, so survival cannot be compared."
    if not members.any() or not others.any():
        return "Survival cannot be compared, because one side has no samples."
    try:
        return analysis.survival(
            SampleGroup(members, drawn=False), SampleGroup(others, drawn=False)
        )
    except InputError as reason:
        return f"Survival cannot be compared. {reason}"


def _plain(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())


def _label_column(analysis: Analysis, model: FrozenClassifier, given: str | None) -> str | None:
    if given:
        require_column(analysis.all_columns, given)
        if is_continuous(analysis.all_columns[given]):
            raise InputError(f"“{given}” holds measurements. Choose a column of classes.")
        return given
    sheet, wanted = analysis.known_sheet, {_plain(name) for name in model.classes}
    # Any two columns of 0 and 1, or of yes and no, have the same classes and another meaning.
    telling = {name for name in wanted if class_title("column", name) == name}
    own = model.origin.column

    def fit(name: str) -> tuple[int, bool]:
        classes = {_plain(each) for each in encode_labels(sheet[name], len(sheet)).names}
        return len(classes & (wanted if name == own else telling)), name in (own, analysis.label)

    best = max(label_choices(sheet), key=fit, default=None)
    return best if best and fit(best)[0] else analysis.label


def _known(analysis: Analysis, column: str | None, name: str, rows: np.ndarray) -> Known | None:
    """Classes that were drawn from these very values confirm nothing."""
    if column is None:
        return None
    classes = encode_labels(analysis.column(column), len(analysis.samples))
    same = [code for code, each in enumerate(classes.names) if _plain(each) == _plain(name)]
    if not same or class_group(analysis, column, classes.names[same[0]]).drawn:
        return None
    return Known(column, np.where(classes.labelled, np.isin(classes.codes, same), -1)[rows])


def _confusion(
    analysis: Analysis, model: FrozenClassifier, table: pd.DataFrame, column: str | None
) -> pd.DataFrame | None:
    if column is None:
        return None
    rows = np.flatnonzero(table["tested"])
    known = encode_labels(analysis.column(column), len(table)).take(rows)
    if not known.names:
        return None
    predicted = pd.Index(model.classes).get_indexer(table["label"].iloc[rows])
    counts = np.zeros((len(known.names), len(model.classes)), dtype=int)
    np.add.at(counts, (known.codes[known.labelled], predicted[known.labelled]), 1)
    titles = pd.Index(known.names, name=column), pd.Index(model.classes, name="predicted")
    return pd.DataFrame(counts, *titles)


def _accuracy(
    model: FrozenClassifier, confusion: pd.DataFrame
) -> tuple[float | None, tuple[str, ...]]:
    """For a single frozen group, every other class of the new study counts as the rest."""
    own = {_plain(name): name for name in model.classes}
    truth = confusion.index.map(lambda name: own.get(_plain(name)))
    if truth.isna().all():
        return None, ()
    counts = confusion.groupby(
        truth.fillna(model.origin.rest) if model.origin.rest else truth
    ).sum()
    unscored = () if model.origin.rest else tuple(confusion.index[truth.isna()])
    return float(np.mean([row[name] / row.sum() for name, row in counts.iterrows()])), unscored


def _notes(table: pd.DataFrame, units: np.ndarray, checked: bool, n_readable: int) -> Iterator[str]:
    if shared := int(table["same_as"].notna().sum()):
        yield (
            f"{counted(shared, 'sample')} of this study {'is' if shared == 1 else 'are'} in the "
            "first study too, judging by the values, and so left out of every test."
        )
    twins = table["same_as"].notna().to_numpy()
    if kin := int(np.isin(units[~twins], units[twins]).sum()):
        yield f"The tests also leave out {counted(kin, 'other sample')} of the same subjects."
    tested = units[table["tested"]]
    if (count := len(np.unique(tested))) < len(tested):
        yield f"Samples of one subject count once, so {len(tested):,} are tested as {count:,}."
    if not checked:
        yield "The studies share too few genes to check whether any sample is in both."
    if n_readable > rules.MOST_SAMPLES:
        yield f"The tests use {rules.MOST_SAMPLES:,} of the samples, drawn at random."
    if strange := int((~table["familiar"]).sum()):
        yield (
            f"{strange:,} of the {counted(len(table), 'sample')} "
            f"{'is' if strange == 1 else 'are'} unlike those of the first study. The tests count "
            f"{'it' if strange == 1 else 'each'} with its nearest class."
        )
