"""Which gene tables describe a platform, and whether one may name another study's probes."""

import numpy as np
import pandas as pd

from core.annotation.lookup import as_text
from core.annotation.naming import name_genes
from core.annotation.recognition import recognise

LEAST_SHARED, FEWEST_SHARED = 0.5, 5
# Of Affymetrix, Illumina and Agilent.
_PROBES = r".*_[as]t$|ilmn_|a_\d+_p"
# These count upward too, but mean the same in every file: probes, IMAGE clones, and the genes of
# Ensembl and of the model organisms' databases.
_ISSUED = _PROBES + r"|image:|ens[a-z]*\d{11}|fbgn|wbgene|at[1-5cm]g\d|y[a-p][lr]\d{3}[wc]"
_NUMBERED = r"^(?P<before>.*?)(?P<number>\d{1,15})(?P<after>\D*)$"
_WIDEST_STEP, _LARGEST_COUNT = 10, 1e6


def platform_of(table: pd.DataFrame) -> pd.DataFrame | None:
    """Each probe's symbol and description, from a gene table that is indexed by probe.

    None if it has no symbols, if its identifiers need no table, or if they are a mere numbering.
    """
    if recognise(as_text(table.index)):
        return None
    table = table.set_axis(_keys(table.index))
    table = table[(table.index != "") & ~table.index.duplicated()]
    if table.empty or _is_numbering(table.index):
        return None
    platform = table.reindex(columns=["symbol", "description"]).fillna("")
    if "symbol" not in table:
        platform["symbol"] = name_genes(table).table["symbol"].to_numpy()
    return platform if (platform["symbol"] != "").any() else None


def names_from(platform: pd.DataFrame, genes: pd.Index) -> pd.DataFrame | None:
    """The platform's rows for these genes, or None unless most of them are its probes."""
    keys = _keys(genes)
    shared = keys.isin(platform.index)
    if shared.sum() < max(FEWEST_SHARED, LEAST_SHARED * len(keys)) or _is_numbering(keys[shared]):
        return None
    return platform.reindex(keys, fill_value="").set_axis(genes)


def are_array_probes(names: pd.Index) -> bool:
    return bool(_keys(names).str.match(_PROBES).mean() >= LEAST_SHARED)


def _keys(names: pd.Index) -> pd.Index:
    return pd.Index(names.astype(str).str.strip().str.lower(), name="probe")


def _is_numbering(keys: pd.Index) -> bool:
    """Whether most are like 17, G0017 or spot_17 among their neighbours, or have no number at all.

    Unrelated studies share such names.
    """
    own = pd.Series(keys[~keys.str.match(_ISSUED)].unique())
    if 2 * len(own) <= keys.nunique():
        return False
    parts = own.str.extract(_NUMBERED).astype({"number": float}).sort_values("number")
    steps = parts.groupby(["before", "after"])["number"].diff()
    counting = (steps <= _WIDEST_STEP) & (parts["number"] < _LARGEST_COUNT)
    return bool(2 * np.count_nonzero(counting | parts["number"].isna()) >= keys.nunique())
