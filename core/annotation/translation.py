"""Names that a user typed or a list holds, which may be of any kind and any species."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.annotation.lookup import Names, as_text
from core.annotation.recognition import Naming, recognise
from core.annotation.tables import AMBIGUOUS, KINDS, genes_of
from core.common.errors import InputError

_RODENT_CASE = r"^[A-Z].*[a-z]"


def to_human_symbols(names: Iterable[object], species: str | None = None) -> list[str | None]:
    """Turn any names of genes or proteins into current human symbols.

    Parameters
    ----------
    names : iterable
        Symbols, old aliases or identifiers, of one kind or mixed.
    species : {"human", "mouse", "rat"}, optional
        By default it is recognised, and numbers count only if they clearly are Entrez identifiers.

    Returns
    -------
    list
        A symbol per name: for a rodent the orthologue's, and for a protein group its first gene's.
        None for a name that is unknown or ambiguous.

    Examples
    --------
    >>> from core.annotation import to_human_symbols
    >>> to_human_symbols(["ENSG00000141510.18", "sp|P02768|ALBU_HUMAN", "SEPT9", "CAP"])
    ['TP53', 'ALB', 'SEPTIN9', None]
    """
    text = as_text(names)
    if species is None:
        naming = recognise(text) or Naming("human", "symbol")
    elif species in KINDS:
        naming = Naming(species, "entrez")
    else:
        raise InputError(f"Unknown species {species!r}. Choose from {', '.join(KINDS)}.")
    found = translate(text, naming.species, naming.kind == "entrez")
    first = found[found["symbol"] != ""].groupby("row")["human"].first()
    return [symbol or None for symbol in first.reindex(range(len(text)), fill_value="")]


def translate(names: pa.Array, species: str, numbers: bool) -> pd.DataFrame:
    """A `row` of `names` for each gene that it stands for: `species`, `symbol` and `human`.

    An ambiguous name has no symbol. What the given species lacks is sought in the others, but a
    symbol only if it is in their letter case.
    """
    left, tables = np.arange(len(names)), []
    rodent_case = pc.match_substring_regex(names, _RODENT_CASE).to_numpy(zero_copy_only=False)
    for each in dict.fromkeys([species, *KINDS]):
        found = Names(names.take(left)).genes(each, numbers)
        found["row"] = left[found["row"]]
        if each != species:
            in_case = rodent_case[found["row"]] == (each != "human")
            found = found[in_case | ~found["kind"].isin(["symbol", "alias"])]
        genes = pa.array(found["gene"].to_numpy(), mask=(found["gene"] == AMBIGUOUS).to_numpy())
        symbol, _, human = (
            column.take(genes).fill_null("").to_pylist() for column in genes_of(each)
        )
        tables.append(found[["row"]].assign(species=each, symbol=symbol, human=human))
        if not len(left := np.setdiff1d(left, found["row"])):
            break
    return pd.concat(tables, ignore_index=True)
