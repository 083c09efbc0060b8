"""The five published scores, each for all genes at once."""

from dataclasses import dataclass, field
from numbers import Integral, Real

import numpy as np

from core.common.errors import InputError
from core.ranking.evidence import Evidence
from core.stats.contrasts import VARIANCE_FLOOR, round_robin, t_statistics
from core.stats.label_graphs import DEFAULT_GAMMA


@dataclass(frozen=True)
class RankSettings:
    """The settings of the graph-based rankings.

    Attributes
    ----------
    lam : float
        semiMM's λ, from 0 to 1.
    k : int
        The number of neighbours in the graph.
    gamma : float
        The weight of an edge between two samples of one class.
    """

    lam: float = 0.6
    k: int = 5
    gamma: float = DEFAULT_GAMMA

    def __post_init__(self) -> None:
        if not (isinstance(self.lam, Real) and 0 <= self.lam <= 1):
            raise InputError(f"λ must be between 0 and 1, not {self.lam!r}.")
        if not (isinstance(self.k, Integral) and self.k >= 1):
            raise InputError(f"k must be a whole number of at least 1, not {self.k!r}.")
        if not (isinstance(self.gamma, Real) and 0 < self.gamma < np.inf):
            raise InputError(f"γ must be a positive number, not {self.gamma!r}.")


@dataclass(frozen=True)
class Scores:
    """A score per gene and the parts behind it. `order` is set where it is not the score's own."""

    score: np.ndarray
    parts: dict[str, np.ndarray] = field(default_factory=dict)
    order: np.ndarray | None = None
    notes: tuple[str, ...] = ()


def t_score(evidence: Evidence, settings: RankSettings) -> Scores:
    signed = t_statistics(evidence.moments)
    if len(signed) == 2:
        return Scores(np.abs(signed[1]), {"t": signed[1]})
    strength = np.abs(signed)
    strongest = np.take_along_axis(signed, strength.argmax(axis=0)[None], axis=0)[0]
    note = "Each class in turn adds its best gene, so a lower gene can have a higher score."
    return Scores(np.abs(strongest), {"t": strongest}, round_robin(strength), (note,))


def fisher_score(evidence: Evidence, settings: RankSettings) -> Scores:
    between, within = evidence.moments.between, evidence.moments.within
    return Scores(_ratio(between, within), {"between": between, "within": within})


def laplacian_score(evidence: Evidence, settings: RankSettings) -> Scores:
    roughness, spread = evidence.genes.smoothness(settings.k)
    return Scores(_ratio(roughness, spread), {"roughness": roughness, "spread": spread})


def lsdf_score(evidence: Evidence, settings: RankSettings) -> Scores:
    within = evidence.within_roughness(settings.k, settings.gamma)
    parts = {"separation": evidence.separation, "class_roughness": within}
    return Scores(_ratio(evidence.separation, within), parts)


def semimm_score(evidence: Evidence, settings: RankSettings) -> Scores:
    k, gamma, lam = settings.k, settings.gamma, settings.lam
    roughness = evidence.within_roughness(k, gamma) - evidence.between_roughness(k)
    spread = evidence.margin_spread(k, gamma)
    margin = _ratio(roughness, spread)
    # A gene that is flat on every weighted sample has no margin to speak of.
    flat = spread == 0
    margin[flat] = margin[~flat].max(initial=0)
    score = lam * margin + (1 - lam) * (1 - evidence.information)
    return Scores(score, {"margin": margin, "nmi": evidence.information})


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """Genes have variance 1, so one floor keeps perfect genes finite and ordered by effect."""
    return top / np.maximum(bottom, VARIANCE_FLOOR)
