"""What a frozen classifier holds."""

import math
from dataclasses import dataclass

from core.outcomes.survival import Survival
from core.prediction.transfer.confidence import Calibration
from core.prediction.transfer.landmarks import Landmarks
from core.prediction.transfer.matching import Gene
from core.prediction.transfer.rule import Shape
from core.prediction.transfer.summary import Summary


@dataclass(frozen=True)
class Prognosis:
    """A class's survival against that of the other classes.

    Attributes
    ----------
    worse : bool
        Whether it had more events than expected.
    p_value : float
        Of the log-rank test.
    hazard_ratio : float or None
        Not adjusted; None if it has no finite estimate.
    """

    worse: bool
    p_value: float
    hazard_ratio: float | None

    @classmethod
    def of(cls, found: Survival) -> "Prognosis":
        ratio = found.hazards.plain.ratios["hazard_ratio"].iat[0] if found.hazards else 0
        finite = float(f"{ratio:.3g}") if 0 < ratio < math.inf else None
        p_value = float(f"{found.p_value:.3g}") if math.isfinite(found.p_value) else 1.0
        return cls(bool(found.group.events > found.expected_events), p_value, finite)


@dataclass(frozen=True)
class FrozenClass:
    """One class as it was in the first study.

    Attributes
    ----------
    name, size
        Its name and its number of samples.
    recall, z : float or None
        On held-out samples: the share that were recognised, and their lead over the other samples
        as Mann and Whitney's standard score. None if there were too few to hold any out.
    survival : Prognosis or None
        None if the study had no follow-up.
    value
        The number or truth value that `predict` gives for it, if it was trained on such labels.
    """

    name: str
    size: int
    recall: float | None
    z: float | None
    survival: Prognosis | None = None
    value: bool | int | float | None = None


@dataclass(frozen=True)
class Origin:
    """Where a classifier came from.

    Attributes
    ----------
    study, n_samples
        The first study's name, and how many of its samples were in use.
    column : str or None
        The column of the classes, if they had one.
    drawn : bool
        Whether the classes were drawn from the expression values.
    rest : str or None
        The class that only stands for "all other samples", if one group was frozen.
    """

    study: str
    n_samples: int
    column: str | None = None
    drawn: bool = False
    rest: str | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Contents:
    """`kept_genes` name the columns of `summary`, whose rows are `groups`."""

    origin: Origin
    groups: tuple[FrozenClass, ...]
    kept_genes: tuple[Gene, ...]
    summary: Summary
    shape: Shape
    calibration: Calibration
    landmarks: Landmarks

    @property
    def accuracy(self) -> float | None:
        """Balanced, on held-out samples of the first study; None if a class could not be tested."""
        recalls = [group.recall for group in self.groups if group.recall is not None]
        return sum(recalls) / len(recalls) if len(recalls) == len(self.groups) else None
