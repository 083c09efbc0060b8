"""The Genes tab's settings."""

from dataclasses import dataclass, fields, replace
from typing import Any

from core.ranking import RANKINGS, RankSettings
from dashboard.address import View

ALL_LABELS = 0
LABELS_PER_CLASS = {2: "2", 4: "4", 6: "6", ALL_LABELS: "All"}
RANGES = {"lam": (0, 1), "k": (1, 30), "gamma": (1, 500), "top": (2, 300), "draw": (0, 10**6)}


@dataclass(frozen=True)
class Choice:
    """`per_class` labels are revealed to the ranking, at random under the seed `draw`."""

    method: str = "auto"
    lam: float = RankSettings.lam
    k: int = RankSettings.k
    gamma: float = RankSettings.gamma
    per_class: int = ALL_LABELS
    draw: int = 0
    top: int = 20

    @classmethod
    def from_view(cls, view: View) -> "Choice":
        numbers: dict[str, Any] = {}
        for name, (low, high) in RANGES.items():
            default = getattr(cls, name)
            numbers[name] = type(default)(min(max(view.get(f"genes-{name}", default), low), high))
        return cls(
            method=view.get("genes-method", cls.method, RANKINGS),
            per_class=int(view.get("genes-per_class", cls.per_class, LABELS_PER_CLASS)),
            **numbers,
        )

    @property
    def settings(self) -> RankSettings:
        return RankSettings(self.lam, self.k, self.gamma)

    def ranking(self, method: str | None = None) -> "Choice":
        """Only what one method's order depends on, so that other changes find it cached."""
        method = method or self.method
        names = list(RANKINGS[method].settings)
        if RANKINGS[method].reads_labels and self.per_class:
            names += ["per_class", "draw"]
        return replace(Choice(method), **{name: getattr(self, name) for name in names})


CONTROLS = tuple(f"genes-{field.name}" for field in fields(Choice))
