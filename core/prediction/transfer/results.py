"""Whether a finding holds in another study: the verdict and its evidence."""

from dataclasses import dataclass

import pandas as pd

from core.common.wording import listed
from core.outcomes.survival import Survival

REPLICATED, PARTLY, NOT_REPLICATED = "replicated", "partly", "not replicated"
CANNOT_TELL = "cannot tell"


@dataclass(frozen=True)
class Evidence:
    """The answer to one question.

    Attributes
    ----------
    holds : bool or None
        None if the question cannot be put to these studies.
    text : str
        The answer and its figures, in plain sentences.
    p_value : float or None
        Of the test in the new study, if there is one.
    """

    holds: bool | None
    text: str
    p_value: float | None = None


@dataclass(frozen=True)
class GroupReplication:
    """One class of a frozen classifier in another study.

    Attributes
    ----------
    name, size
        The class, and how many of the tested samples were assigned to it.
    status : {"replicated", "partly", "not replicated", "cannot tell"}
    headline : str
        The verdict in a sentence.
    present, markers, survival : Evidence
        Whether it is there, whether its markers move together, and whether survival differs as
        it did.
    curves : Survival or None
        Its samples against the others in the new study, with plain and adjusted hazard ratios.
    genes : pandas.DataFrame or None
        By marker: how much higher it is in the group, in deviations, in the `first` study and in
        the `new` one. The same genes assigned the samples, so this describes and does not test.
    """

    name: str
    size: int
    status: str
    headline: str
    present: Evidence
    markers: Evidence
    survival: Evidence
    curves: Survival | None = None
    genes: pd.DataFrame | None = None


@dataclass(frozen=True)
class Replication:
    """A frozen classifier's classes, tested in a study that took no part in choosing them.

    Attributes
    ----------
    status : {"replicated", "partly", "not replicated", "cannot tell"}
        Of all groups together.
    headline : str
        The verdict in a sentence.
    groups : tuple of GroupReplication
        One per class, less the "rest" of a single frozen group.
    predictions : pandas.DataFrame
        As from `FrozenClassifier.predict`, with `same_as` (the sample's name in the first study,
        if it is in both) and `tested`.
    column : str or None
        The new study's label column that the predictions are compared with.
    confusion : pandas.DataFrame or None
        Counts of the tested samples, with that column's classes in rows and predictions in columns.
    accuracy : float or None
        Balanced, over the classes that both studies name alike.
    notes : tuple of str
        What was left out or is in doubt, in plain words.
    unscored : tuple of str
        The classes in `confusion` that the classifier lacks, and that `accuracy` leaves out.
    """

    status: str
    headline: str
    groups: tuple[GroupReplication, ...]
    predictions: pd.DataFrame
    column: str | None
    confusion: pd.DataFrame | None
    accuracy: float | None
    notes: tuple[str, ...]
    unscored: tuple[str, ...] = ()

    @property
    def replicated(self) -> bool:
        """Whether every group is."""
        return self.status == REPLICATED

    @property
    def accuracy_text(self) -> str:
        """Such as "83%", with any classes that it leaves out; empty if there is no accuracy."""
        if self.accuracy is None:
            return ""
        names = listed(f"“{name}”" for name in self.unscored)
        apart = f", leaving out {names}, which the classifier does not know" if names else ""
        return f"{self.accuracy:.0%}{apart}"

    @property
    def shared_samples(self) -> pd.Series:
        """The first study's name for each sample that is in both."""
        return self.predictions["same_as"].dropna()

    @property
    def table(self) -> pd.DataFrame:
        """A row per group: group, samples, verdict, present, markers and survival."""
        rows = [
            (g.name, g.size, g.status, g.present.text, g.markers.text, g.survival.text)
            for g in self.groups
        ]
        titles = ["group", "samples", "verdict", "present", "markers", "survival"]
        return pd.DataFrame(rows, columns=titles)
