"""The settings of a ranking of genes, with their defaults and ranges."""

from dataclasses import dataclass, replace

from core.ranking import RANKINGS, RankSettings

ALL_LABELS = 0
LABELS_PER_CLASS = {2: "2", 4: "4", 6: "6", ALL_LABELS: "All"}
RANGES = {"lam": (0, 1), "k": (1, 30), "gamma": (1, 500), "top": (2, 300), "draw": (0, 10**6)}


@dataclass(frozen=True)
class RankingOptions:
    """`per_class` labels are revealed to the ranking, at random under the seed `draw`."""

    method: str = "auto"
    lam: float = RankSettings.lam
    k: int = RankSettings.k
    gamma: float = RankSettings.gamma
    per_class: int = ALL_LABELS
    draw: int = 0
    top: int = 20

    @property
    def settings(self) -> RankSettings:
        return RankSettings(self.lam, self.k, self.gamma)

    def ranking(self, method: str | None = None) -> "RankingOptions":
        """Only what one method's order depends on, so that other changes find it cached."""
        method = method or self.method
        names = list(RANKINGS[method].settings)
        if RANKINGS[method].reads_labels and self.per_class:
            names += ["per_class", "draw"]
        return replace(RankingOptions(method), **{name: getattr(self, name) for name in names})


@dataclass(frozen=True)
class CurveOptions:
    """How a ranking is tested. `pasted` names genes to test as a list of their own."""

    protocol: str = "revealed"
    pasted: str = ""
    metric: str = "balanced_accuracy"
