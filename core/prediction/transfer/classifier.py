"""The frozen classifier as its users see it."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from core.common.errors import InputError
from core.prediction.transfer import document, landmarks
from core.prediction.transfer.applying import Applied, markers_of
from core.prediction.transfer.contents import Contents


class FrozenClassifier(Contents):
    """Classes learnt in one study, for the samples of any other.

    `core.train_classifier`, `Analysis.freeze` and `core.load_classifier` make one.

    Attributes
    ----------
    origin : Origin
        The study and column that it came from.
    groups : tuple of FrozenClass
        Each class's size, held-out recall and survival there.
    """

    def __repr__(self) -> str:
        return f"<FrozenClassifier of {list(self.classes)} by {len(self.genes)} genes>"

    @property
    def classes(self) -> tuple[str, ...]:
        """The names of the classes."""
        return tuple(group.name for group in self.groups)

    @property
    def genes(self) -> list[str]:
        """The markers that vote if a study has them all, best first."""
        return [self.kept_genes[at].name for at in markers_of(self)]

    def predict(self, study: Any) -> pd.DataFrame:
        """Classify each sample from its own values alone.

        Parameters
        ----------
        study : AnnData or DataFrame
            Raw or logged values, with samples in rows. Genes are matched by their human symbols,
            and else by identifier.

        Returns
        -------
        pandas.DataFrame
            By sample: `label`, `confidence`, `familiar`, and the number of marker `genes` with a
            value. `attrs` has `genes_found`, `genes_missing`, `genes_used` and `notes`.

        Raises
        ------
        InputError
            If the study has too few of the classifier's genes.
        """
        applied = Applied.to(self, study)
        table = applied.table(applied.readings())
        values = {group.name: group.value for group in self.groups}
        if None not in values.values():
            table["label"] = table["label"].map(values)
        return table

    @property
    def eigenplot(self) -> pd.DataFrame:
        """The first study's samples (at most 2,000): a column per axis, then their `label`."""
        sketch, names = self.landmarks, np.array([*self.classes, None], dtype=object)
        table = pd.DataFrame(sketch.coords, list(sketch.names), list(sketch.axis_names))
        return table.assign(label=names[sketch.codes])

    def place(self, study: Any) -> pd.DataFrame:
        """Draw new samples into `eigenplot`, each from its own values alone.

        Parameters
        ----------
        study : AnnData or DataFrame

        Returns
        -------
        pandas.DataFrame
            By sample, a column per axis.

        Raises
        ------
        InputError
            If the study has too few of the genes that the picture rests on.
        """
        applied, sketch = Applied.to(self, study), self.landmarks
        own, there = sketch.among(applied.shared)
        if len(own) < min(landmarks.FEWEST_GENES, len(sketch.genes)):
            raise InputError("Too few genes are in both studies to draw them in one picture.")
        coords = sketch.place(applied.deviations(there), own)
        return pd.DataFrame(coords, applied.names, list(sketch.axis_names))

    def to_json(self) -> str:
        """The text of the file."""
        return document.to_json(self).decode()

    @classmethod
    def from_json(cls, text: str | bytes, what: str = "This file") -> "FrozenClassifier":
        """The reverse of `to_json`. `what` names the text in an `InputError`."""
        raw = text.encode(errors="replace") if isinstance(text, str) else text
        return cls(**vars(document.from_json(raw, what)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the classifier as JSON, for `core.load_classifier`."""
        Path(path).write_bytes(document.to_json(self))


def load_classifier(path: str | os.PathLike[str]) -> FrozenClassifier:
    """Read a classifier that was saved. Nothing in the file is run.

    Parameters
    ----------
    path : path

    Returns
    -------
    FrozenClassifier

    Raises
    ------
    InputError
        If the file is missing, damaged, too large, of another kind or from a newer Eigenscope.
    """
    what = f"“{Path(path).name}”"
    try:
        with Path(path).open("rb") as file:
            text = file.read(document.MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"{what} cannot be opened: {error.strerror}.") from None
    return FrozenClassifier.from_json(text, what)
