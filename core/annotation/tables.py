"""The shipped tables, each read when it is first needed. `scripts/build_gene_names.py` makes them.

A gene is its row in its species' table.
"""

from bisect import bisect_left
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

# The kinds of name that each species has a table of, the surest first.
KINDS = {
    "human": ("ensembl", "refseq", "entrez", "symbol", "uniprot", "alias"),
    "mouse": ("ensembl", "entrez", "symbol"),
    "rat": ("ensembl", "entrez", "symbol"),
}
SOURCES = {"human": "org.Hs.eg.db 3.16.0"} | dict.fromkeys(
    ("mouse", "rat"), "babelgene 22.9 and org.Hs.eg.db 3.16.0"
)
AMBIGUOUS = -1
_FEW = 50


class Genes(NamedTuple):
    """`human` is the gene's own symbol or its orthologue's; "" if it has none."""

    symbol: pa.Array
    description: pa.Array
    human: pa.Array


@cache
def genes_of(species: str) -> Genes:
    table = _read(f"{species}-genes")
    if species == "human":
        return Genes(table["symbol"], table["description"], table["symbol"])
    rows = table["human"].to_numpy()
    symbol, description, _ = (c.take(pa.array(rows, mask=rows < 0)) for c in genes_of("human"))
    described = pc.binary_join_element_wise(description, " (human ", symbol, ")", "")
    return Genes(table["symbol"], described.fill_null(""), symbol.fill_null(""))


def find(species: str, kind: str, keys: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a position in `keys`, which are in upper case, and its gene or `AMBIGUOUS`."""
    table = _read(f"{species}-{kind}")
    # A name's rows are adjacent. Only a protein that several genes encode has more than one.
    first = _first_rows(keys, table["name"])
    positions = np.flatnonzero(first >= 0)
    counts = _run_lengths(species, kind)[first[positions]]
    within = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    rows = np.repeat(first[positions], counts) + within
    return np.repeat(positions, counts), table["gene"].to_numpy()[rows]


@cache
def entrez_numbers(species: str) -> np.ndarray:
    """In rising order."""
    return np.sort(_read(f"{species}-entrez")["name"].cast(pa.int64()).to_numpy())


def _first_rows(keys: pa.Array, names: pa.Array) -> np.ndarray:
    """-1 for a key that the sorted `names` lack. Hashing them all would delay a typed search."""
    if len(keys) > _FEW:
        return pc.index_in(keys, names).fill_null(-1).to_numpy()

    def row(key: str | None) -> int:
        at = bisect_left(names, key or "", key=pa.StringScalar.as_py)
        return at if at < len(names) and names[at].as_py() == key else -1

    return np.array([row(key) for key in keys.to_pylist()], dtype=int)


@cache
def _run_lengths(species: str, kind: str) -> np.ndarray:
    ends = pc.run_end_encode(_read(f"{species}-{kind}")["name"]).run_ends.to_numpy()
    lengths = np.diff(ends, prepend=0)
    return np.repeat(lengths, lengths)


@cache
def _read(title: str) -> dict[str, pa.Array]:
    table = pq.ParquetFile(Path(__file__).with_name("data") / f"{title}.parquet").read()
    return {name: table[name].combine_chunks() for name in table.column_names}
