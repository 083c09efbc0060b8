"""Which species a list of names is from, and of what kind they are, if that is beyond doubt."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import special

from core.annotation.lookup import Names
from core.annotation.tables import KINDS, entrez_numbers, genes_of

SAMPLE = 2000
# The share of a list that must be known. Only UniProt's shape is met by chance, as in P00123.
LEAST_KNOWN = {"ensembl": 0.05, "refseq": 0.05, "uniprot": 0.3}
# Symbols in their species' own letter case, or else in any case and with aliases.
LEAST_EXACT, LEAST_LOOSE = 0.4, 0.8
# Names that are no evidence either way: unnamed loci, clones, and numberings such as F1, F2, F3.
_PLACEHOLDER = (
    r"(?i)^(LOC\d+|GM\d+|MIR\d.*|.*\dRIK\d?|[A-Z]{1,4}\d{5,}\.\d+|(RP\d+|CT[A-D])-\d.*|[A-Z]\d+|)$"
)
_NEIGHBOURS = 10


class Naming(NamedTuple):
    """`kind` is "ensembl", "refseq", "uniprot", "entrez" or "symbol"."""

    species: str
    kind: str


def recognise(names: pa.Array) -> Naming | None:
    names = pc.unique(names.filter(pc.not_equal(names, "")))
    if len(names) > SAMPLE:
        names = names.take(np.linspace(0, len(names) - 1, SAMPLE).astype(int))
    if not len(names):
        return None
    sample = Names(names)
    shares = _accessions(sample) | _entrez(sample)
    if max(shares.values(), default=0) < 0.5:
        shares |= _symbols(names)
    return max(shares, key=shares.__getitem__, default=None)


def _accessions(sample: Names) -> dict[Naming, float]:
    every, shares = np.arange(len(sample.parts)), {}
    for species, kinds in KINDS.items():
        for kind in (kind for kind in kinds if kind in LEAST_KNOWN):
            share = _share(sample, sample.found(species, kind, every)[0])
            if share >= LEAST_KNOWN[kind]:
                shares[Naming(species, kind)] = share
            if share > 0.5:
                return shares
    return shares


def _entrez(sample: Names) -> dict[Naming, float]:
    """Most small numbers are some gene's, so a list must hit more often than the numbers near it.

    Row, spot and clone numbers do not.
    """
    digits = pc.extract_regex(sample.upper, r"^(?:GENEID:|ENTREZ:)?(?P<number>\d{1,10})$")
    numbers = np.unique(pc.struct_field(digits, "number").drop_null().cast(pa.int64()).to_numpy())
    if 2 * len(numbers) <= sample.size:
        return {}
    shares = {}
    for species in KINDS:
        known = entrez_numbers(species)
        hits = _within(known, numbers, 0)
        around = (_within(known, numbers, _NEIGHBOURS) - hits).mean() / (2 * _NEIGHBOURS)
        by_chance = special.bdtrc(hits.sum() - 1, len(numbers), around)
        beyond_chance = hits.mean() >= around + (1 - around) / 3 and by_chance < 0.01
        if beyond_chance or _is_panel(numbers, hits):
            shares[Naming(species, "entrez")] = hits.mean()
    return shares


def _is_panel(numbers: np.ndarray, hits: np.ndarray) -> bool:
    """A few genes cannot beat chance, but a few rows are not numbered far and unevenly apart."""
    steps = np.diff(numbers)
    if hits.sum() < 4 or len(hits) - hits.sum() > 1 or hits.mean() < 0.85:
        return False
    return np.median(steps) > _NEIGHBOURS and np.ptp(steps) > 0


def _within(known: np.ndarray, numbers: np.ndarray, reach: int) -> np.ndarray:
    """How many of the `known` are at most `reach` from each number."""
    return known.searchsorted(numbers + reach, "right") - known.searchsorted(numbers - reach)


def _symbols(names: pa.Array) -> dict[Naming, float]:
    """Letter case tells TP53 from a rodent's Tp53, and both from a fish's tp53."""
    sample = Names(names.filter(pc.invert(pc.match_substring_regex(names, _PLACEHOLDER))))
    every, shares = np.arange(len(sample.parts)), {}
    for species in KINDS if sample.size else ():
        parts, genes = sample.found(species, "symbol", every)
        official = genes_of(species).symbol.take(np.maximum(genes, 0)).to_pylist()
        written = sample.parts.take(parts).to_pylist()
        exact = _share(sample, parts[list(map(str.startswith, written, official))])
        if species == "human" and exact < 0.9:
            parts = np.union1d(parts, sample.found(species, "alias", every)[0])
        loose = _share(sample, parts)
        if exact >= LEAST_EXACT or loose >= LEAST_LOOSE:
            shares[Naming(species, "symbol")] = (exact + loose) / 2
        # Most rodent symbols are human ones too, apart from their case.
        if species == "human" and (exact >= 0.9 or (loose < 0.2 and sample.size > 100)):
            break
    return shares


def _share(sample: Names, parts: np.ndarray) -> float:
    return len(np.unique(sample.rows[parts])) / sample.size
