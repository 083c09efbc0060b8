"""The genes' ranks, names and differences in the .h5ad file."""

from contextlib import suppress
from dataclasses import asdict, replace

import numpy as np
import orjson
import pandas as pd

from core.analysis import gene_ranking
from core.analysis.gene_names import found_columns
from core.analysis.job import Progress
from core.common.errors import InputError
from dashboard.export.differences import shown_differences
from dashboard.export.h5ad.draft import Draft, Part
from dashboard.results.settings import ranking_options

DIFFERENCES = "differences"


def columns(draft: Draft) -> Part:
    """A step per ranking, since each can take many seconds and a job stops only between steps."""
    analysis, choice = gene_ranking.on_all_genes(draft.analysis), ranking_options(draft.view)
    methods = gene_ranking.usable_methods(analysis, choice)
    for number, method in enumerate(methods):
        yield Progress(number / len(methods), "Ranking the genes")
        with suppress(InputError):
            table = _for_study(
                draft, gene_ranking.ranking(analysis, replace(choice, method=method))
            )
            if method == choice.method:
                draft.add_to_genes("rank", table["rank"])
                draft.add_to_genes("score", table["score"])
            else:
                draft.add_to_genes(f"rank_{method}", table["rank"])
    embedded = analysis.prepared.genes[draft.analysis.embedded_genes]
    draft.add_to_genes("highly_variable", np.isin(np.arange(draft.study.n_vars), embedded))
    for name, column in found_columns(analysis).items():
        draft.add_to_genes(name, column)


def differences(draft: Draft) -> Part:
    """Under the design that the Genes tab is set to: the table in `varm`, the design in `uns`."""
    yield Progress(0, "Testing the differences")
    try:
        found = shown_differences(draft.analysis, draft.view)
    except InputError:
        return
    table = _for_study(draft, found.table)
    words = table.select_dtypes(exclude="number").columns
    table = table.assign(**{name: table[name].fillna("").astype(object) for name in words})
    draft.contents.varm[DIFFERENCES] = table.set_axis(draft.study.var_names.rename(None))
    draft.contents.uns[DIFFERENCES] = {
        "title": found.title,
        "method": found.method,
        "options": orjson.dumps(asdict(found.options)).decode(),
        "notes": " ".join(found.notes),
    }


def _for_study(draft: Draft, table: pd.DataFrame) -> pd.DataFrame:
    """From a row per prepared gene to a row per gene of the study."""
    return table.set_axis(draft.analysis.prepared.genes).reindex(range(draft.study.n_vars))
