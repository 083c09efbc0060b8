"""The shipped tables, each read when it is first needed. `scripts/build_gene_names.py` makes them.

A gene is its row in its species' table.
"""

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
    names = _sorted_names(species, kind)
    asked = np.flatnonzero(keys.is_valid().to_numpy(zero_copy_only=False))
    wanted = _fixed_width(keys.drop_null(), names.itemsize)
    first = names.searchsorted(wanted)
    known = names.take(first, mode="clip") == wanted
    positions, first = asked[known], first[known]
    # A name's rows are adjacent. Only a protein that several genes encode has more than one.
    counts = np.ones(len(first), int)
    several = names.take(first + 1, mode="clip") == wanted[known]
    counts[several] = names.searchsorted(wanted[known][several], "right") - first[several]
    within = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    rows = np.repeat(first, counts) + within
    return np.repeat(positions, counts), _read(f"{species}-{kind}")["gene"].to_numpy()[rows]


@cache
def entrez_numbers(species: str) -> np.ndarray:
    """In rising order."""
    return np.sort(_read(f"{species}-entrez")["name"].cast(pa.int64()).to_numpy())


@cache
def _sorted_names(species: str, kind: str) -> np.ndarray:
    """To be searched by halves, since hashing them all would take longer than most lookups."""
    names = _read(f"{species}-{kind}")["name"]
    # With a byte to spare, no key that was cut short can match.
    return _fixed_width(names, pc.max(pc.binary_length(names)).as_py() + 1)


def _fixed_width(texts: pa.Array, width: int) -> np.ndarray:
    padded = pc.binary_slice(pc.ascii_rpad(texts, width, "\0").cast(pa.binary()), 0, width)
    return np.frombuffer(padded.buffers()[2] or b"", f"S{width}", len(texts))


@cache
def _read(title: str) -> dict[str, pa.Array]:
    table = pq.ParquetFile(Path(__file__).with_name("data") / f"{title}.parquet").read()
    return {name: table[name].combine_chunks() for name in table.column_names}
