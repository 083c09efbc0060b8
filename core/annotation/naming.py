"""A study's genes under their symbols: the user's own where given, else from the shipped tables."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.annotation.lookup import Names, as_text
from core.annotation.recognition import Naming, recognise
from core.annotation.tables import AMBIGUOUS, genes_of
from core.reading.gene_tables import IDENTIFIERS

if TYPE_CHECKING:
    from anndata import AnnData

COLUMNS = ("symbol", "description", "human_symbol")
Columns = dict[str, pa.Array]


@dataclass(frozen=True)
class GeneNames:
    """What a study's genes are called, and how that is known.

    Attributes
    ----------
    table
        `COLUMNS` in the study's gene order, with "" for what is unknown.
    own
        A mask of the genes whose symbol the study's own table gives.
    naming, column
        What was recognised: in this column of the gene table, or else in the identifiers.
    species
        That of `naming`, or else of the user's symbols.
    """

    table: pd.DataFrame
    own: np.ndarray
    naming: Naming | None
    column: str | None
    species: str | None

    @property
    def n_named(self) -> int:
        """How many genes have a symbol."""
        return int((self.table["symbol"] != "").sum())


def annotate_genes(study: "AnnData") -> pd.DataFrame:
    """Name a study's genes, offline, from whatever identifiers it has.

    Parameters
    ----------
    study : AnnData
        Left as it was. A `symbol` or `description` in its `var` wins over the shipped tables.

    Returns
    -------
    pandas.DataFrame
        Indexed as `study.var`: `symbol`, `description` and `human_symbol`, each missing if
        unknown. A protein group's symbols are joined by ";". `human_symbol` is the current human
        symbol of the first, or its orthologue. `attrs` has the `species` and the kind of
        `identifier`, or None if they were not recognised.

    Examples
    --------
    >>> names = core.annotate_genes(core.load_example("plasma"))
    """
    names = name_genes(study.var)
    table = names.table.where(names.table != "").set_axis(study.var_names)
    table.attrs = {"species": names.species, "identifier": names.naming and names.naming.kind}
    return table


def name_genes(var: pd.DataFrame) -> GeneNames:
    identifiers = as_text(var.index)
    table, naming, column = _from_identifiers(var, identifiers)
    symbols, descriptions = _texts(var, "symbol"), _texts(var, "description")
    # Pipelines repeat the identifier where they know no symbol.
    repeated = pc.and_(pc.equal(symbols, identifiers), _given(table["symbol"]))
    own = pc.and_not(_given(symbols), repeated)
    if recognised := recognise(symbols.filter(own)):
        other = pc.and_(own, pc.not_equal(symbols, table["symbol"]))
        table = _preferring(_named(symbols, recognised, other), table)
    table["symbol"] = pc.if_else(own, symbols, table["symbol"])
    table["description"] = pc.if_else(_given(descriptions), descriptions, table["description"])
    surest, frame = naming or recognised, pa.table(table).to_pandas(deduplicate_objects=False)
    return GeneNames(frame, np.asarray(own), naming, column, surest and surest.species)


def _from_identifiers(
    var: pd.DataFrame, identifiers: pa.Array
) -> tuple[Columns, Naming | None, str | None]:
    """From the index, then from columns of identifiers; and the first that was recognised."""
    table = dict.fromkeys(COLUMNS, pa.repeat("", len(var)))
    naming = column = None
    for title in [None, *(name for name in var if IDENTIFIERS.search(str(name)))]:
        names = identifiers if title is None else as_text(var[title])
        if recognised := recognise(names):
            found = _named(names, recognised, _given(names))
            table = _preferring(table, found) if naming else found
            naming, column = (naming, column) if naming else (recognised, title)
    return table, naming, column


def _texts(var: pd.DataFrame, column: str) -> pa.Array:
    return as_text(var[column]) if column in var else pa.repeat("", len(var))


def _given(texts: pa.Array) -> pa.Array:
    return pc.not_equal(texts, "")


def _preferring(first: Columns, second: Columns) -> Columns:
    named = _given(first["symbol"])
    return {name: pc.if_else(named, first[name], second[name]) for name in COLUMNS}


def _named(names: pa.Array, naming: Naming, asked: pa.Array) -> Columns:
    found = Names(names.filter(asked)).genes(naming.species, naming.kind == "entrez")
    # A study that lists a gene by its symbol too means another one by the alias.
    listed = found["gene"].isin(found["gene"][found["kind"] == "symbol"])
    found = found[~((listed & (found["kind"] == "alias")) | (found["gene"] == AMBIGUOUS))]
    rows, chosen = np.flatnonzero(asked)[found["row"]], found["gene"].to_numpy()
    starts = np.append(0, np.bincount(rows, minlength=len(names)).cumsum()).astype(np.int32)
    symbols, descriptions, human = (
        pa.ListArray.from_arrays(starts, each.take(chosen)) for each in genes_of(naming.species)
    )
    columns = symbols, descriptions, pc.list_slice(human, 0, 1)
    return dict(zip(COLUMNS, map(pc.binary_join, columns, (";", "; ", "")), strict=True))
