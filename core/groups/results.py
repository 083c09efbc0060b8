"""What a verdict holds."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

Kind = Literal["distinct", "gradient", "not_separated", "too_few", "empty"]
Lead = Literal["quality", "batch", "column", "class", "shape"]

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
    """A sample-sheet column that goes with the group beyond chance.

    `strength` runs from 0 to 1, where the column reproduces the group exactly. `p_value` is
    corrected for the number of columns. `twins` divide these samples in the same way.
    `confined` names the one level that holds nearly all of the group, if there is one.
    """

    column: str
    role: str
    strength: float
    p_value: float
    reproduces: bool
    sentence: str
    twins: tuple[str, ...] = ()
    confined: str = ""


@dataclass(frozen=True)
class Verdict:
    """Whether a group is real, and what else it could be.

    `kind` and `p_value` speak of shape alone: a batch or a set of broken samples can be
    distinct. `lead` names the finding that `headline` puts first. `projection` places every
    sample along the separating direction, with the median of the rest at 0 and the group's at 1.
    `p_alone` is the p-value before any allowance for a search.
    `auc` and `auc_p_value` exist only for a class from the sample sheet.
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

    @property
    def distinct(self) -> bool:
        return self.kind == "distinct"

    @property
    def inside_batch(self) -> str:
        """The level of a technical column that holds nearly all of the group, in words; or ""."""
        return next((m.confined for m in self.columns if m.role == "technical" and m.confined), "")

    @property
    def explained_by(self) -> tuple[str, ...]:
        """Names of the columns that go with the group, strongest first."""
        return tuple(match.column for match in self.columns)
