"""Which of a study's rows are one gene, and which sets hold it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from core.pathways.collections import Collection

_SEPARATOR = re.compile(r";|///")
_VERSIONED = re.compile(r"ENS[A-Z]*\d{11}\.")


@dataclass(frozen=True)
class Naming:
    """One way to name a study's rows. Rows with the same names, such as probes, are one gene.

    `gene_of_row` is negative for a row with no name. `named` is a keys x genes incidence.
    """

    gene_of_row: np.ndarray
    keys: pd.Index
    named: sparse.csr_array

    @classmethod
    def of(cls, names: Iterable[str]) -> "Naming":
        """A row named `A;B` or `A /// B` is one gene, which answers to both names."""
        genes: dict[frozenset[str], int] = {}
        aliases = (frozenset(map(_key, _SEPARATOR.split(name))) - {"", "---"} for name in names)
        gene_of_row = [genes.setdefault(keys, len(genes)) if keys else -1 for keys in aliases]
        codes, keys = pd.factorize(np.array([key for gene in genes for key in gene], dtype=object))
        owners = np.repeat(np.arange(len(genes)), [len(gene) for gene in genes])
        named = incidence(codes, owners, (len(keys), len(genes)))
        return cls(np.array(gene_of_row, dtype=int), pd.Index(keys), named)

    def spelled(self, collection: Collection) -> sparse.csr_array:
        """Which genes each of the collection's symbols names."""
        found = self.keys.get_indexer([_key(symbol) for symbol in collection.symbols])
        known = np.flatnonzero(found >= 0)
        return incidence(known, found[known], (len(found), len(self.keys))) @ self.named

    def gene_members(self, collection: Collection) -> sparse.csr_array:
        """A sets x genes incidence."""
        return collection.holds @ self.spelled(collection)

    def row_members(self, collection: Collection) -> sparse.csr_array:
        """A sets x rows incidence."""
        rows = np.flatnonzero(self.gene_of_row >= 0)
        shape = self.named.shape[1], len(self.gene_of_row)
        return self.gene_members(collection) @ incidence(self.gene_of_row[rows], rows, shape)


def one_row_per_gene(gene_of_row: np.ndarray, merit: np.ndarray) -> np.ndarray:
    """Each row's stand-in: the row of its gene with the most `merit`. An unnamed row is its own."""
    rows = np.arange(len(gene_of_row))
    genes = np.where(gene_of_row >= 0, gene_of_row, len(rows) + rows)
    best = np.empty(2 * len(rows), dtype=int)
    order = np.argsort(-merit, kind="stable")
    found, first = np.unique(genes[order], return_index=True)
    best[found] = order[first]
    return best[genes]


def incidence(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), dtype=bool), (rows, columns)), shape=shape)


def no_match(listed: np.ndarray, measured: np.ndarray) -> str:
    def examples(names: np.ndarray) -> str:
        return "such as " + ", ".join(names[:3]) if len(names) else "there are none"

    return (
        f"No gene in these sets ({examples(listed)}) is named in the study "
        f"({examples(measured)}). Use a GMT file with the study's kind of gene name."
    )


def _key(symbol: str) -> str:
    """Upper case, without an Ensembl version, and with the hyphens that R turns into dots."""
    key = symbol.strip().upper()
    if "." not in key:
        return key
    return key.partition(".")[0] if _VERSIONED.match(key) else key.replace(".", "-")
