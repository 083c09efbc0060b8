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
    table, naming, column = _from_identifiers(var)
    symbols, descriptions = _texts(var, "symbol"), _texts(var, "description")
    # Pipelines repeat the identifier where they know no symbol.
    own = (symbols != "") & ((symbols != var.index) | (table["symbol"] == "").to_numpy())
    if recognised := recognise(pa.array(symbols[own], pa.string())):
        other = np.flatnonzero(own & (symbols != table["symbol"]))
        found = _named(pa.array(symbols[other], pa.string()), recognised).set_axis(other)
        known = found[found["symbol"] != ""]
        table.loc[known.index] = known
    table.loc[own, "symbol"] = symbols[own]
    table.loc[descriptions != "", "description"] = descriptions[descriptions != ""]
    surest = naming or recognised
    return GeneNames(table, own, naming, column, surest and surest.species)


def _from_identifiers(var: pd.DataFrame) -> tuple[pd.DataFrame, Naming | None, str | None]:
    """From the index, then from columns of identifiers; and the first that was recognised."""
    table = pd.DataFrame("", pd.RangeIndex(len(var)), COLUMNS, dtype=object)
    naming = column = None
    for title in [None, *(name for name in var if IDENTIFIERS.search(str(name)))]:
        names = as_text(var.index if title is None else var[title])
        if not (recognised := recognise(names)):
            continue
        found = _named(names, recognised)
        if naming is None:
            table, naming, column = found, recognised, title
        else:
            table = table.where(table["symbol"] != "", found)
    return table, naming, column


def _texts(var: pd.DataFrame, column: str) -> np.ndarray:
    if column not in var:
        return np.full(len(var), "", dtype=object)
    return as_text(var[column]).to_numpy(zero_copy_only=False)


def _named(names: pa.Array, naming: Naming) -> pd.DataFrame:
    found = Names(names).genes(naming.species, naming.kind == "entrez")
    # A study that lists a gene by its symbol too means another one by the alias.
    listed = found["gene"].isin(found["gene"][found["kind"] == "symbol"])
    doubtful = (listed & (found["kind"] == "alias")) | (found["gene"] == AMBIGUOUS)
    return _table(found[~doubtful], naming.species, len(names))


def _table(found: pd.DataFrame, species: str, size: int) -> pd.DataFrame:
    genes, chosen = genes_of(species), found["gene"].to_numpy()
    starts = np.searchsorted(found["row"], np.arange(size + 1)).astype(np.int32)
    symbols, descriptions, human = (pa.ListArray.from_arrays(starts, c.take(chosen)) for c in genes)
    columns = symbols, descriptions, pc.list_slice(human, 0, 1)
    joined = map(pc.binary_join, columns, (";", "; ", ""))
    return pa.table(list(joined), COLUMNS).to_pandas(deduplicate_objects=False)
