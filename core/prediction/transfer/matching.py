"""Which columns of a study measure which genes, by symbol or else by identifier."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.annotation.naming import name_genes

# More identifiers than this for one gene are a placeholder's, and would only swell the file.
MOST_IDS = 50


class Gene(NamedTuple):
    """`symbol` is the human one if there is one, and "" if the gene has no symbol at all."""

    symbol: str
    ids: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.symbol or self.ids[0]


@dataclass(frozen=True)
class Columns:
    """Gene `i` is measured by the columns `flat[starts[i]:starts[i + 1]]`."""

    flat: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, groups: Sequence[Sequence[int]]) -> "Columns":
        flat = np.array([column for group in groups for column in group], dtype=np.intp)
        return cls(flat, np.cumsum([0, *map(len, groups)]))

    @classmethod
    def single(cls, columns: np.ndarray) -> "Columns":
        return cls(np.asarray(columns), np.arange(len(columns) + 1))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def take(self, genes: np.ndarray) -> "Columns":
        return self.of([self.flat[self.starts[at] : self.starts[at + 1]].tolist() for at in genes])

    def genes_in(self, columns: Iterable[int]) -> np.ndarray:
        """The genes that any of these columns measure."""
        owners = np.repeat(np.arange(len(self)), np.diff(self.starts))
        return np.unique(owners[np.isin(self.flat, list(columns))])


def genes_of(var: pd.DataFrame) -> tuple[list[Gene], Columns]:
    """A study's genes: the probes of one symbol are one gene. Column order plays no part."""
    ids, groups = [str(name) for name in var.index], defaultdict(list)
    for column, symbol in enumerate(_symbols(var)):
        groups[symbol, "" if symbol else _key(ids[column])].append(column)
    keys = sorted(groups)
    genes = [Gene(key[0], tuple(sorted({ids[c] for c in groups[key]})[:MOST_IDS])) for key in keys]
    return genes, Columns.of([groups[key] for key in keys])


def match_genes(genes: Sequence[Gene], var: pd.DataFrame) -> tuple[np.ndarray, Columns]:
    """The positions in `genes` of those that another study has, and their columns there."""
    symbols = _symbols(var)
    by_symbol, by_id = _places(symbols), _places(map(_key, var.index))
    taken = {column for gene in genes if gene.symbol for column in by_symbol.get(gene.symbol, ())}
    found = {}
    for position, gene in enumerate(genes):
        columns = by_symbol.get(gene.symbol)
        if not columns:
            named = {c for name in (*gene.ids, gene.symbol) for c in by_id.get(_key(name), ())}
            # Row numbers recur in unrelated files, so an identifier cannot overrule two symbols.
            columns = sorted(c for c in named - taken if not (gene.symbol and symbols[c]))
            taken.update(columns)
        if columns:
            found[position] = columns
    return np.array(list(found), dtype=np.intp), Columns.of(list(found.values()))


def _symbols(var: pd.DataFrame) -> list[str]:
    table = name_genes(var).table
    pairs = zip(table["human_symbol"].tolist(), table["symbol"].tolist(), strict=True)
    symbols = (human or _key(own) for human, own in pairs)
    # Tables write "---" or "NA" for a probe without a gene.
    return [s if s.strip("-?. ") not in ("", "NA", "N/A", "NAN", "NONE") else "" for s in symbols]


def _key(name: object) -> str:
    return str(name).strip().upper()


def _places(names: Iterable[str]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for column, name in enumerate(names):
        if name:
            places[name].append(column)
    return places
