"""Finding a study's genes by any of their names."""

import re
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.annotation.lookup import accessions, as_text
from core.annotation.translation import translate
from core.common.wording import listed


class Pasted(NamedTuple):
    """The rows that a list names, and its names that led to none or only by another name."""

    rows: np.ndarray
    unmatched: list[str]
    ambiguous: list[str]
    read_as: dict[str, str]

    @property
    def notes(self) -> list[str]:
        absent = [name for name in self.unmatched if name not in self.ambiguous]
        found = {
            "Not in this study": absent,
            "Left out, since several genes have had this name": self.ambiguous,
            "Found under another name": [f"{old} as {new}" for old, new in self.read_as.items()],
        }
        return [f"{what}: {listed(names, 12)}." for what, names in found.items() if names]


class GeneIndex:
    """Finds genes by name, identifier or description, whatever the letter case.

    Given the rows' `species` and `human` symbols, it also takes any name in the shipped tables.
    """

    def __init__(
        self, genes: pd.DataFrame, species: str | None = None, human: np.ndarray | None = None
    ) -> None:
        self._genes, self._species, self._human = genes, species, pd.Series(human, dtype=object)
        self._name, self._id = _lower(genes["name"]), _lower(genes["id"])

    def mentioning(self, typed: str) -> np.ndarray:
        """A mask of the genes whose text has every typed word, or that go by the typed name."""
        found = [self._contains(word) for word in typed.lower().split()]
        return np.all(found, axis=0) | self._called(typed)

    def closest(self, typed: str, most: int) -> np.ndarray:
        """Rows with that very name first, then names that start so, then any mention."""
        word = re.sub(r"\s+", " ", typed.strip().lower())
        score = 3 * self._called(typed) + self._contains(f";{word}") + self._contains(word)
        return np.argsort(-score, kind="stable")[: min(most, np.count_nonzero(score))]

    def named(self, pasted: str) -> tuple[np.ndarray, list[str]]:
        """The rows of the genes in a pasted list, and the names that match none."""
        found = self.read(pasted)
        return found.rows, found.unmatched

    def read(self, pasted: str) -> Pasted:
        """As `named`, with what became of the names that are not the study's own."""
        lines = [self._names_in(line) for line in pasted.strip().splitlines()]
        # In a pasted table, the numbers beside a name are ranks or counts.
        beside = (line for line in lines if lines[1:] and not all(map(str.isdigit, line)))
        values = {name for line in beside for name in line if name.isdigit()}
        return self._find([*dict.fromkeys(name for line in lines for name in line)], values)

    def _find(self, names: list[str], not_genes: set[str]) -> Pasted:
        """The study's own names come first, so no table overrules them."""
        asked = pd.Series(names, names, dtype=object)
        own = _pairs(asked.str.lower(), self._own)
        others = asked[~asked.isin({*own.index, *not_genes})]
        if (bare := accessions(others).set_axis(others.index).dropna()).size:
            own = pd.concat([own, _pairs(bare, self._accessions)])
        translated, ambiguous = self._translated(others[~others.isin(own.index)])
        shown = self._genes["name"].to_numpy()[translated.to_numpy(int)]
        matched = {*own.index, *translated.index}
        return Pasted(
            np.unique([*own, *translated]).astype(int),
            [name for name in names if name not in matched],
            ambiguous,
            dict(zip(translated.index, shown, strict=True)),
        )

    def _translated(self, names: pd.Series) -> tuple[pd.Series, list[str]]:
        if not (self._species and names.size):
            return pd.Series(dtype=int), []
        found = translate(as_text(names), self._species, numbers=True)
        found = found.astype(object).set_axis(names.index[found["row"]])
        same = found["species"] == self._species
        rows = _pairs(found["symbol"][same].str.lower(), self._own)
        # Several of a rodent's genes can share one orthologue, and only one of them was asked for.
        by_human = found["human"][~same | (self._species == "human")]
        rows = pd.concat([rows, _pairs(by_human, self._human)])
        return rows, found.index[found["symbol"] == ""].difference(rows.index).tolist()

    def _called(self, typed: str) -> np.ndarray:
        return np.isin(np.arange(len(self._genes)), self._find([typed.strip()], set()).rows)

    def _contains(self, text: str) -> np.ndarray:
        return self._texts.str.contains(text, regex=False).to_numpy(bool)

    def _names_in(self, line: str) -> list[str]:
        items = (item.strip(" \"'") for item in re.split(r"[\t,]", line))
        names = ([i] if i.lower() in self._known else re.split(r"[\s;]+", i) for i in items)
        return [name for some in names for name in some if name]

    @cached_property
    def _texts(self) -> pd.Series:
        return ";" + self._name + ";" + self._id + "; " + _lower(self._genes["description"])

    @cached_property
    def _own(self) -> pd.Series:
        """By row. A probe or protein group can stand for several genes, joined by ; or ///."""
        whole = pd.concat([self._name, self._id])
        several = whole[whole.str.contains(";|///")].astype(object)
        parts = several.str.split(";|///", regex=True).explode().str.strip()
        return pd.concat([whole, parts.astype(whole.dtype)])

    @cached_property
    def _known(self) -> set[str]:
        return set(self._own.tolist())

    @cached_property
    def _accessions(self) -> pd.Series:
        return accessions(self._own).set_axis(self._own.index).dropna()


def _lower(texts: pd.Series) -> pd.Series:
    return texts.astype("string[pyarrow]").str.lower()


def _pairs(wanted: pd.Series, held: pd.Series) -> pd.Series:
    """By the label in `wanted`, each label in `held` that has the same text."""
    wanted = wanted[wanted != ""]
    held = held[held.isin(wanted.tolist())]
    left = pd.DataFrame({"text": wanted.to_numpy(object), "name": wanted.index})
    both = left.merge(pd.DataFrame({"text": held.to_numpy(object), "row": held.index}))
    return both.set_index("name")["row"].astype(int)
