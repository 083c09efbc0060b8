"""What a verdict holds."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Literal

import numpy as np

Kind = Literal["distinct", "gradient", "not_separated", "too_few", "empty"]
Lead = Literal["quality", "batch", "measure", "column", "class", "shape"]

LEVEL = 0.05
FEWEST = 5
# From this agreement, depth, loading or missing values are named as a possible cause.
FOLLOWS = 0.5


class Conclusion(StrEnum):
    """What a verdict comes to, once shape, sample quality and the sample sheet are weighed."""

    POOR_QUALITY = auto()
    BATCH = auto()
    TECHNICAL = auto()
    DISTINCT_MAYBE_BATCH = auto()
    DISTINCT_MAYBE_TECHNICAL = auto()
    DISTINCT_IN_ONE_BATCH = auto()
    DISTINCT_BUT_TENTATIVE = auto()
    DISTINCT_CLASS = auto()
    RECOGNISED_CLASS = auto()
    UNRECOGNISED_CLASS = auto()
    DISTINCT_IN_SHEET = auto()
    IN_SHEET = auto()
    POSSIBLY_DISTINCT = auto()
    DISTINCT = auto()
    GRADIENT = auto()
    UNSETTLED = auto()
    NOT_SEPARATED = auto()
    TOO_FEW = auto()
    EMPTY = auto()


_ARTEFACTS = {
    "quality": Conclusion.POOR_QUALITY,
    "batch": Conclusion.BATCH,
    "measure": Conclusion.TECHNICAL,
}


@dataclass(frozen=True)
class Evidence:
    """One finding behind a verdict.

    Attributes
    ----------
    title, sentence : str
        The finding in plain words, for people to read.
    definition : str
        How it was computed.
    """

    title: str
    sentence: str
    definition: str


@dataclass(frozen=True)
class ColumnMatch:
    """A sample-sheet column, or a `measured` property such as depth, that goes with the group.

    `strength` runs from 0 to 1, where the column reproduces the group exactly. `p_value` is
    corrected for the number of columns. `twins` cannot be told from it in these samples.
    `confined` names the one level that holds nearly all of the group, if there is one.
    With a `partner`, `strength`, `sentence` and `pair_p_value` are for the two columns together.
    A `confounded` column is named because it picks much the same samples as a biological one.
    """

    column: str
    role: str
    strength: float
    p_value: float
    reproduces: bool
    sentence: str
    twins: tuple[str, ...] = ()
    confined: str = ""
    partner: str = ""
    pair_p_value: float | None = None
    confounded: bool = False
    measured: bool = False


@dataclass(frozen=True)
class Verdict:
    """Whether a group is real, and what else it could be.

    Attributes
    ----------
    conclusion : Conclusion
        What it all comes to. Programs should read this, and never the sentences.
    kind, p_value
        Shape alone: a batch or a set of broken samples can be distinct.
    lead : str
        The finding that `headline` puts first.
    headline : str
        The conclusion in plain words.
    evidence : tuple of Evidence
        The findings behind it.
    p_alone : float
        The p-value before any allowance for a search.
    columns : tuple of ColumnMatch
        The columns and measures that go with the group, strongest first.
    quality_flags : tuple of str
        Why its samples fail the quality checks, if many do.
    projection : numpy.ndarray or None
        Each sample's place along the separating direction, with the median of the rest at 0 and
        the group's at 1.
    auc, auc_p_value : float or None
        How well a class from the sample sheet is recognised. None for any other group.
    notes : tuple of str
        What was adjusted on the caller's behalf.
    caution : str
        The end of the headline, if it names a technical cause that does not lead.
    unsettled : bool
        The group differs from the rest, but neither a gap nor a filled space between them could
        be shown. Its `kind` is "not_separated".
    tentative : bool
        A subtype has a gap, but is unstable or lies below a doubtful split.
    """

    kind: Kind
    lead: Lead
    headline: str
    evidence: tuple[Evidence, ...] = ()
    p_value: float = 1.0
    p_alone: float = 1.0
    columns: tuple[ColumnMatch, ...] = ()
    quality_flags: tuple[str, ...] = ()
    projection: np.ndarray | None = None
    auc: float | None = None
    auc_p_value: float | None = None
    notes: tuple[str, ...] = ()
    caution: str = ""
    unsettled: bool = False
    tentative: bool = False

    @property
    def conclusion(self) -> Conclusion:
        """An artefact comes first, then a doubt about a distinct group, then what is known."""
        if self.lead in _ARTEFACTS:
            return _ARTEFACTS[self.lead]
        if self.distinct and (doubt := self._doubt()):
            return doubt
        if self.tentative:
            return Conclusion.DISTINCT_BUT_TENTATIVE
        if self.lead == "class" and self.distinct:
            return Conclusion.DISTINCT_CLASS
        if self.lead == "class":
            return Conclusion.RECOGNISED_CLASS if self.recognised else Conclusion.UNRECOGNISED_CLASS
        if self.lead == "column":
            return Conclusion.DISTINCT_IN_SHEET if self.distinct else Conclusion.IN_SHEET
        if self.possibly_distinct:
            return Conclusion.POSSIBLY_DISTINCT
        return Conclusion.UNSETTLED if self.unsettled else Conclusion(self.kind)

    def _doubt(self) -> Conclusion | None:
        if self.inside_batch and not self.rival:
            return Conclusion.DISTINCT_IN_ONE_BATCH
        suspects = self.suspects if self.lead == "shape" else ()
        if not (cause := self.rival or next(iter(suspects), None)):
            return None
        measured = cause.measured
        return Conclusion.DISTINCT_MAYBE_TECHNICAL if measured else Conclusion.DISTINCT_MAYBE_BATCH

    @property
    def distinct(self) -> bool:
        """Whether a gap separates the group from the rest."""
        return self.kind == "distinct"

    @property
    def possibly_distinct(self) -> bool:
        """Whether it would be distinct, had a search not found it."""
        return self.p_alone <= LEVEL < self.p_value

    @property
    def recognised(self) -> bool:
        """Whether it is a class of the sample sheet that expression picks out beyond chance."""
        return self.auc_p_value is not None and self.auc_p_value <= LEVEL

    @property
    def suspects(self) -> tuple[ColumnMatch, ...]:
        """Batches that go with a matching biological column, and measures that it follows."""
        return tuple(
            m for m in self.columns if (m.strength >= FOLLOWS if m.measured else m.confounded)
        )

    @property
    def inside_batch(self) -> str:
        """The level of a technical column that holds nearly all of the group, in words; or ""."""
        return next((m.confined for m in self.columns if m.role == "technical" and m.confined), "")

    @property
    def rival(self) -> ColumnMatch | None:
        """The technical column or measure that a biological column cannot be told from."""
        biological = {m.column for m in self.columns if m.role == "biological"}
        technical = (m for m in self.columns if m.role == "technical")
        return next((m for m in technical if biological.intersection(m.twins)), None)

    @property
    def explained_by(self) -> tuple[str, ...]:
        """Names of the columns and measures that go with the group, strongest first."""
        return tuple(match.column for match in self.columns)
