"""What a verdict holds."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

Kind = Literal["distinct", "gradient", "not_separated", "too_few", "empty"]
Lead = Literal["quality", "batch", "measure", "column", "class", "shape"]

LEVEL = 0.05
FEWEST = 5


@dataclass(frozen=True)
class Evidence:
    """One finding in plain words. `definition` says how it was computed."""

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

    `kind` and `p_value` speak of shape alone: a batch or a set of broken samples can be
    distinct. `lead` names the finding that `headline` puts first. `projection` places every
    sample along the separating direction, with the median of the rest at 0 and the group's at 1.
    `p_alone` is the p-value before any allowance for a search.
    `auc` and `auc_p_value` exist only for a class from the sample sheet.
    `caution` ends the headline, and names a technical cause that does not lead.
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

    @property
    def distinct(self) -> bool:
        return self.kind == "distinct"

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
