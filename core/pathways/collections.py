"""Collections of gene sets: those that are shipped, by human symbol, and the user's own."""

from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from core.common.hashing import fingerprint, matrix_hash

DATA = Path(__file__).parent / "data"
CELL_TYPES = "Cell types"
# Each collection's title and file. scripts/build_gene_sets.py makes them; NOTICE.md credits them.
SHIPPED = {
    "Hallmark": "hallmark.parquet",
    "Reactome": "reactome.parquet",
    "GO processes": "go-processes.parquet",
    CELL_TYPES: "cell-types.parquet",
}
RELEASES = dict.fromkeys(SHIPPED, "MSigDB 7.5.1") | {"GO processes": "Gene Ontology of 2022-07-01"}
_ENDINGS = {".gmt", ".txt", ".tsv", ".gz", ".bz2", ".xz", ".zip"}


class Collection(Mapping[str, list[str]]):
    """Each set's genes by the set's name, held as a sets x symbols incidence.

    A `human` collection is known to use human symbols; any other may use any of a study's names.
    """

    def __init__(
        self, names: Sequence[str], symbols: Any, holds: sparse.csr_array, human: bool = False
    ) -> None:
        self.names, self.symbols = pd.Index(names, dtype=object), np.asarray(symbols, dtype=object)
        self.holds, self.human = holds, human

    @classmethod
    def of(cls, sets: Mapping[str, Sequence[str]]) -> "Collection":
        if isinstance(sets, Collection):
            return sets
        listed = np.array([str(gene) for genes in sets.values() for gene in genes], dtype=object)
        codes, symbols = pd.factorize(listed)
        ends = np.cumsum([0, *map(len, sets.values())])
        return cls(list(sets), symbols, _incidence(codes, ends, len(symbols)))

    @cached_property
    def key(self) -> str:
        """Changes only when the content does."""
        names = "\n".join(map(str, [*self.names, *self.symbols]))
        return fingerprint(names, matrix_hash(self.holds), self.human)

    def __getitem__(self, name: str) -> list[str]:
        row = self.names.get_loc(name)
        start, stop = self.holds.indptr[row : row + 2]
        return self.symbols[self.holds.indices[start:stop]].tolist()

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)


@cache
def shipped_collection(title: str) -> Collection:
    """One of `SHIPPED`, read when it is first asked for."""
    from pyarrow import parquet

    file = parquet.ParquetFile(DATA / SHIPPED[title], read_dictionary=["genes.list.element"])
    table = file.read(["name", "genes"])
    lists = table["genes"].combine_chunks()
    symbols = lists.values.dictionary.to_pylist()
    holds = _incidence(lists.values.indices.to_numpy(), lists.offsets.to_numpy(), len(symbols))
    return Collection(table["name"].to_pylist(), symbols, holds, human=True)


def title_of(path: Path) -> str:
    """A collection is named after its file."""
    while path.suffix.lower() in _ENDINGS:
        path = path.with_suffix("")
    return " ".join(path.name.split()) or "Gene sets"


def free_title(title: str, taken: Container[str]) -> str:
    titles = (title if number == 1 else f"{title} ({number})" for number in count(1))
    return next(each for each in titles if each not in taken)


def _incidence(codes: np.ndarray, ends: np.ndarray, n_symbols: int) -> sparse.csr_array:
    parts = np.ones(len(codes), dtype=bool), codes, ends
    return sparse.csr_array(parts, shape=(len(ends) - 1, n_symbols), copy=True)
