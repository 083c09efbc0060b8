"""The gene sets that move with a difference, and how to say so."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from core.common.errors import InputError
from core.common.wording import counted
from core.pathways.collections import CELL_TYPES, SHIPPED
from core.pathways.running import running_score

FDR_LIMIT = 0.05
# A second set is named in the line only if both fit in this many letters.
LINE_WIDTH = 72
BETWEEN_DIRECTIONS = " · "
_CAPITALISED = re.compile(r"\b(?:[A-Z][a-z]{3,}|Fat|Ion|Bud|Ear|Eye|Gap|The)\b")
_PROPER = {"Notch", "Hedgehog", "Golgi", "Schwann", "Toll", "Hippo", "Fanconi", "Purkinje", "Krebs"}


@dataclass(frozen=True)
class SetProfile:
    """One set along the ranking, which runs from the highest gene to the lowest.

    Attributes
    ----------
    score : numpy.ndarray
        The running score after each gene.
    genes : pandas.DataFrame
        The set's genes, the most changed in its direction first: name, position in the ranking, z,
        and whether it is `leading`. The index is the gene's row in the study's values.
    """

    score: np.ndarray
    genes: pd.DataFrame


@dataclass(frozen=True)
class Pathways:
    """Gene sets tested along the whole ranking of genes.

    Attributes
    ----------
    sets : pandas.DataFrame
        `table` without the leading genes.
    ranking : pandas.DataFrame
        The name and z of each gene that was compared, highest first.
    drawn : bool
        Whether the samples were picked by looking at these data, so that there are no p-values.
    cells : bool
        Whether the samples are single cells. If not, cell types come after pathways, since an atlas
        of another organ may lend a misleading name.
    notes : tuple of str
        What was adjusted or left out, in plain words.
    """

    sets: pd.DataFrame
    ranking: pd.DataFrame
    drawn: bool
    cells: bool
    notes: tuple[str, ...]
    _holds: sparse.csr_array
    _leading: sparse.csr_array

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per set, best first.

        The columns are collection, set, direction ("higher" or "lower"), size, shift (the mean z of
        its genes less that of all others), camera_p, samples_p, p_value (the larger of the two),
        fdr, stands_out, similar_to (a better set with the same leading genes) and leading_genes.
        """
        names = self.ranking["name"].to_numpy()[self._leading.indices].tolist()
        ends = self._leading.indptr.tolist()
        spans = zip(ends, ends[1:], self.sets["direction"], strict=False)
        genes = [", ".join(names[a:b][:: 1 if way == "higher" else -1]) for a, b, way in spans]
        return self.sets.assign(leading_genes=genes)

    @property
    def themes(self) -> pd.DataFrame:
        """The sets that stand out, less those that repeat a better one."""
        return self.sets[self.sets["stands_out"] & (self.sets["similar_to"] == "")]

    def similar(self, row: int) -> pd.DataFrame:
        """The sets that the one in this row of `table` stands for."""
        return self.sets[self.sets["similar_to"] == full_name(self.sets.iloc[row])]

    def row(self, name: str, collection: str | None = None) -> int:
        """Where a set is in `table`."""
        named = self.sets["set"] == name
        rows = np.flatnonzero(
            named & (self.sets["collection"] == collection) if collection else named
        )
        if not rows.size:
            raise InputError(f"“{name}” is not among the gene sets that were tested.")
        return int(rows[0])

    def profile(self, row: int) -> SetProfile:
        """The running score and the genes of the set in this row of `table`."""
        positions = self._holds[[row]].indices
        leading = np.isin(positions, self._leading[[row]].indices)
        genes = self.ranking.iloc[positions].assign(position=positions + 1, leading=leading)
        step = 1 if self.sets["direction"].iloc[row] == "higher" else -1
        return SetProfile(
            running_score(positions, self.ranking["z"].to_numpy()), genes.iloc[::step]
        )

    @property
    def line(self) -> str:
        """Such as "higher: interferon alpha response"; empty if nothing stands out."""
        themes, parts = self.themes, []
        is_type = themes["collection"] == CELL_TYPES
        for direction in ("higher", "lower"):
            own = themes["direction"] == direction
            typed = is_type.all() or (self.cells and direction == "higher")
            named = pd.concat([themes[own & is_type].head(int(typed)), themes[own & ~is_type]])
            phrases = list(dict.fromkeys(_phrase(each) for _, each in named.head(2).iterrows()))
            if phrases:
                both = "; ".join(phrases)
                parts.append(f"{direction}: {both if len(both) <= LINE_WIDTH else phrases[0]}")
        return BETWEEN_DIRECTIONS.join(parts)

    @property
    def headline(self) -> str:
        """How many sets stand out, in a sentence or two."""
        tested, found = counted(len(self.sets), "gene set"), int(self.sets["stands_out"].sum())
        rate = "" if self.drawn else f" at a false discovery rate of {FDR_LIMIT:.0%}"
        if not found:
            return f"No pathway stands out{rate}, among {tested}."
        sentence = f"{found:,} of {tested} {'stands' if found == 1 else 'stand'} out{rate}."
        if (distinct := len(self.themes)) < found:
            sentence += f" Merging those led by the same genes leaves {distinct:,}."
        return sentence


def full_name(found: pd.Series) -> str:
    return f"{found['set']} ({found['collection']})"


def _phrase(found: pd.Series) -> str:
    """A shipped name as it reads inside a sentence."""
    name = found["set"]
    if found["collection"] == CELL_TYPES:
        return f"markers of {name[0].lower()}{name[1:]}"
    if found["collection"] not in SHIPPED:
        return name
    return _CAPITALISED.sub(lambda word: word[0] if word[0] in _PROPER else word[0].lower(), name)
