"""The subtypes held against what else is known: a column of the sheet, survival, resampling."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.analysis.columns import drawn_columns, label_choices
from core.analysis.partition import UNASSIGNED, Partition
from core.analysis.subtype_markers import divided
from core.analysis.survival import class_survival
from core.common.errors import InputError
from core.common.wording import listed
from core.outcomes.reading import Outcome
from core.outcomes.survival import ClassSurvival
from core.samples.labels import UNLABELLED, Classes, encode_labels

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis

NO_VALUE = "No value"


@dataclass(frozen=True)
class Agreement:
    """The subtypes against a column of the sheet.

    Attributes
    ----------
    column : str
        Its name.
    counts : pandas.DataFrame
        Samples by subtype (rows) and class. A last row and column hold any that have none.
    adjusted_rand : float
        1 if the two divide the samples alike, and about 0 if they are unrelated.
    n_compared : int
        The samples that have both a subtype and a class. The index is of these alone.
    drawn : bool
        Whether the column itself came from these data, so that agreement is no evidence.
    """

    column: str
    counts: pd.DataFrame
    adjusted_rand: float
    n_compared: int
    drawn: bool


def subtype_agreement(
    analysis: Analysis, column: str, partition: Partition | None = None
) -> Agreement:
    """Count the samples of each subtype in each class of a column.

    Parameters
    ----------
    column : str
        A column of classes.
    partition : Partition, optional
        By default `subtypes()`.

    Returns
    -------
    Agreement
    """
    from sklearn.metrics import adjusted_rand_score

    if column not in (choices := comparable_columns(analysis)):
        others = f" Choose from {listed(choices)}." if choices else ""
        raise InputError(f"“{column}” is not a column that divides these samples.{others}")
    ours = subtype_classes(divided(analysis, partition))
    theirs = encode_labels(analysis.column(column), len(ours.codes))
    both = (ours.codes != UNLABELLED) & (theirs.codes != UNLABELLED)
    if len(np.unique(theirs.codes[both])) < 2:
        raise InputError(f"The samples that have a subtype do not differ in “{column}”.")
    counts = np.zeros((len(ours.names) + 1, len(theirs.names) + 1), dtype=int)
    np.add.at(counts, (ours.codes, theirs.codes), 1)
    # Each class stands under the subtype that holds most of it, so a match is a diagonal.
    order = [*np.argsort(counts[:, :-1].argmax(axis=0), kind="stable"), len(theirs.names)]
    rows = pd.Index([*ours.names, UNASSIGNED], name="subtype")
    table = pd.DataFrame(counts, rows, [*theirs.names, NO_VALUE]).iloc[:, order]
    return Agreement(
        column,
        table.loc[table.any(axis=1).to_numpy(), table.any(axis=0).to_numpy()],
        float(adjusted_rand_score(theirs.codes[both], ours.codes[both])),
        int(both.sum()),
        column in drawn_columns(analysis.record),
    )


def subtype_survival(
    analysis: Analysis, partition: Partition | None = None, reading: Outcome | None = None
) -> ClassSurvival:
    """Compare the survival of all subtypes, counting each subject once.

    Parameters
    ----------
    partition : Partition, optional
        By default `subtypes()`.
    reading : Outcome, optional
        By default `outcome()`.

    Returns
    -------
    ClassSurvival
        A Kaplan-Meier curve for each subtype, one log-rank test of them all, and hazard ratios.
    """
    classes = subtype_classes(divided(analysis, partition))
    if len(classes.names) < 2:
        raise InputError("There is only one subtype, so there is no survival to compare.")
    found = class_survival(analysis, classes, reading)
    if left := int((classes.codes == UNLABELLED).sum()):
        return replace(found, notes=(f"Unassigned samples ({left:,}) are left out.", *found.notes))
    return found


def subtype_consensus(analysis: Analysis, partition: Partition | None = None) -> pd.DataFrame:
    """How often each pair of samples fell in one subtype when the search was resampled.

    Parameters
    ----------
    partition : Partition, optional
        By default `subtypes()`. It sets the order alone: no cut or edit changes the shares.

    Returns
    -------
    pandas.DataFrame
        Shares from 0 to 1 for at most 500 samples, by subtype, and within one the most typical
        first. Unassigned samples come last.
    """
    partition = divided(analysis, partition)
    shares, samples = partition.found.consensus, partition.found.consensus_samples
    if not len(samples):
        raise InputError("The search of these samples was not resampled, so it has no consensus.")
    classes = subtype_classes(partition)
    codes = classes.codes[samples] % (len(classes.names) + 1)
    order = np.lexsort((-np.nansum(shares * (codes[:, None] == codes), axis=1), codes))
    names = partition.samples[samples[order]]
    return pd.DataFrame(shares[np.ix_(order, order)], names, names)


def mean_consensus(consensus: pd.DataFrame, partition: Partition) -> tuple[float, float]:
    """Over pairs of samples in one subtype, and in two. NaN where there is no such pair."""
    codes = partition.labels.loc[consensus.index].cat.codes.to_numpy()
    pairs = np.triu(np.outer(codes != UNLABELLED, codes != UNLABELLED), 1)
    same, shares = codes[:, None] == codes, consensus.to_numpy()
    return pd.Series(shares[pairs & same]).mean(), pd.Series(shares[pairs & ~same]).mean()


def comparable_columns(analysis: Analysis) -> list[str]:
    """The columns of classes that differ among the samples in use; the known labels first."""
    drawn = drawn_columns(analysis.record)
    names = (n for n in label_choices(analysis.all_columns) if analysis.column(n).nunique() > 1)
    return sorted(names, key=lambda name: (name in drawn, name != analysis.label))


def subtype_classes(partition: Partition) -> Classes:
    """The subtypes as codes, in the tree's order."""
    labels = partition.labels.cat
    return Classes(labels.codes.to_numpy(int), tuple(labels.categories))
