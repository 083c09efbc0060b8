"""What a study's genes are called. Names are worked out when asked for, and never stored."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from core.annotation.naming import GeneNames, name_genes
from core.common.errors import InputError
from core.common.wording import counted

if TYPE_CHECKING:
    from anndata import AnnData

    from core.analysis.analysis import Analysis

_KINDS = {
    "ensembl": "Ensembl identifiers",
    "entrez": "Entrez identifiers",
    "refseq": "RefSeq accessions",
    "uniprot": "UniProt accessions",
    "symbol": "gene symbols",
}


def study_names(analysis: Analysis) -> GeneNames:
    """For all of the study's genes, those that the recipe drops included."""
    record = analysis.record
    key = "gene names", record.id, record.revisions.get("genes", record.revision)
    return analysis.cache.results.get(key, lambda: name_genes(record.study.var))


def gene_table(analysis: Analysis) -> pd.DataFrame:
    """`name` is the symbol if known, else the id."""
    known = study_names(analysis).table.iloc[analysis.prepared.genes]
    ids = analysis.record.study.var_names[analysis.prepared.genes].astype(str).to_numpy()
    names = np.where(known["symbol"] == "", ids, known["symbol"])
    return pd.DataFrame({"id": ids, "name": names, "description": known["description"].to_numpy()})


def human_symbols(analysis: Analysis) -> np.ndarray:
    """The current human symbol or orthologue of each row of `analysis.genes`; "" if it has none.

    A protein group or a probe of several genes gets its first gene's.
    """
    return study_names(analysis).table["human_symbol"].to_numpy()[analysis.prepared.genes]


def naming_sentences(analysis: Analysis) -> list[str]:
    """What was recognised, and how many genes were named from where."""
    names, study = study_names(analysis), analysis.record.study
    if not names.n_named:
        return [f"The genes have no symbols: names such as {study.var_names[0]} are not known."]
    symbols, sentences = names.table["symbol"].to_numpy(), []
    if naming := names.naming:
        where = f"The column “{names.column}” holds" if names.column else "The rows are named by"
        sentences.append(f"{where} {naming.species} {_KINDS[naming.kind]}.")
    if not naming or naming.kind != "symbol" or names.own.any():
        sentences += [f"{_count(analysis, symbols != '')} have a symbol.", *_own(names, study)]
    elif naming.species == "human":
        count = _count(analysis, symbols != "")
        sentences += [f"{count} are known to Eigenscope.", *_renewed(study.var_names, symbols)]
    if names.species not in (None, "human"):
        count = _count(analysis, names.table["human_symbol"].to_numpy() != "")
        sentences.append(f"{count} have a human counterpart, by which pathways are matched.")
    return sentences


def _own(names: GeneNames, study: AnnData) -> list[str]:
    own, kept = names.own.sum(), (study.uns.get("reading", {}).get("named_by") or {}).get("table")
    share = "They" if own == names.n_named else f"Of these, {own:,}"
    return [f"{share} come from {kept or 'the study’s own files'}."] if own else []


def _renewed(written: pd.Index, symbols: np.ndarray) -> list[str]:
    old = np.flatnonzero((symbols != "") & (symbols != written))
    if not old.size:
        return []
    example = f"{written[old[0]]} is now {symbols[old[0]]}"
    return [f"Today’s symbol replaces {counted(old.size, 'older name')}; for example, {example}."]


def _count(analysis: Analysis, named: np.ndarray) -> str:
    """Genes that were never measured are often the nameless ones, so those in use are told too."""
    count = f"{named.sum():,} of the {len(named):,} genes"
    with suppress(InputError):
        if len(used := named[analysis.prepared.genes]) < 0.9 * len(named):
            count += f", and {used.sum():,} of the {len(used):,} in use,"
    return count


def found_columns(analysis: Analysis) -> pd.DataFrame:
    """For an export: the columns of `core.annotate_genes` that add to the study's own."""
    var, found = analysis.record.study.var, study_names(analysis).table
    own = var.reindex(columns=found.columns).to_numpy(object)
    adds = ((found != "") & (found != own)).any()
    return found.where(found != "").loc[:, adds].set_axis(var.index)
