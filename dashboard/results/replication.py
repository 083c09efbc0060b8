"""A kept classifier applied to new samples, for the Predict tab and the exports alike."""

from dataclasses import dataclass

import pandas as pd

from core.analysis.analysis import Analysis
from core.analysis.columns import PREDICTION
from core.analysis.record import Derivation
from core.common.errors import InputError
from core.prediction.transfer.classifier import FrozenClassifier
from core.prediction.transfer.replication import FEWEST_SAMPLES
from core.prediction.transfer.results import GroupReplication, Replication
from dashboard.address import View
from dashboard.figures.class_styles import placed_styles
from dashboard.figures.theme import Style
from dashboard.results.verdict import class_name
from dashboard.storage.classifiers import Kept

CHOSEN = "other-classifier"


@dataclass(frozen=True)
class Trial:
    """`found` is None for a file too small to test. `places` is the reason if there are none."""

    kept: Kept
    model: FrozenClassifier
    predictions: pd.DataFrame
    places: pd.DataFrame | str
    found: Replication | None

    @property
    def styles(self) -> dict[str, Style]:
        return placed_styles(self.model.classes, self.kept.colours)

    @property
    def table(self) -> pd.DataFrame:
        """The predictions as they are saved."""
        table = self.predictions.rename_axis("sample").reset_index()
        table.attrs = {"subject": self.kept.title}
        return table

    @property
    def column(self) -> pd.Series:
        """The classes to keep in the sheet, which has no room to say that one is a mere guess."""
        return self.predictions["label"].where(self.predictions["familiar"])

    @property
    def derivation(self) -> Derivation:
        said = f"Predicted by the frozen classifier “{self.kept.title}”."
        places = self.kept.colours or {name: at for at, name in enumerate(self.model.classes)}
        return Derivation(PREDICTION, said, colours=places)

    @property
    def with_curves(self) -> list[GroupReplication]:
        """Those whose survival stood out most in the first study lead. Two are one comparison."""
        before = {g.name: g.survival.p_value if g.survival else 1 for g in self.model.groups}
        groups = [g for g in (self.found.groups if self.found else ()) if g.curves]
        if len(self.model.classes) == 2:
            return groups[:1]
        return sorted(groups, key=lambda group: before[group.name])

    def title(self, name: str) -> str:
        """A class as it reads in a sentence."""
        return class_name(self.model.origin.column, name)


def chosen_classifier(analysis: Analysis, view: View) -> Kept | None:
    """There is no default: no export is to tell of another study unless the user asked for it."""
    return (analysis.record.classifiers or {}).get(view.get(CHOSEN, ""))


def is_source(analysis: Analysis, kept: Kept) -> bool:
    """Whether it was frozen from the samples in use, and not from another part of their study."""
    if kept.source != analysis.record.id:
        return False
    model = analysis.record.classifiers.model(kept)
    same_size = model.origin.n_samples == len(analysis.samples)
    return same_size and model.eigenplot.index.isin(analysis.names).all()


def applied_classifier(analysis: Analysis, view: View) -> Kept | None:
    kept = chosen_classifier(analysis, view)
    return None if kept is None or is_source(analysis, kept) else kept


def trial(analysis: Analysis, kept: Kept, is_file: bool = False) -> Trial:
    """Raises `InputError` if the study has too few of the classifier's genes."""
    model, study = analysis.record.classifiers.model(kept), analysis.record.study

    def compute() -> tuple[pd.DataFrame, pd.DataFrame | str, Replication | None]:
        found = None if is_file and study.n_obs < FEWEST_SAMPLES else analysis.replication(model)
        table = model.predict(study) if found is None else found.predictions
        try:
            return table, model.place(study).loc[table.index], found
        except InputError as reason:
            return table, str(reason), found

    return Trial(kept, model, *analysis.from_names("frozen classifier", compute, kept.id))
