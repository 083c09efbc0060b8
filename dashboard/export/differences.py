"""The differences that the Genes tab is set to, in the .h5ad file and the copied script."""

from contextlib import suppress
from dataclasses import asdict

import orjson
from anndata import AnnData

from core.analysis.analysis import Analysis
from core.analysis.differences import Differences
from core.common.errors import InputError
from dashboard.address import View
from dashboard.export.python_text import call_line, changed_fields
from dashboard.export.script_pathways import pathway_lines
from dashboard.results.difference_settings import difference_options

KEY = "differences"


def shown_differences(analysis: Analysis, view: View) -> Differences:
    """Raises `InputError` with the reason why the design cannot be tested."""
    return analysis.changed(panel=None).differences(difference_options(view, analysis))


def add_to_file(out: AnnData, analysis: Analysis, view: View) -> None:
    """A row per gene of the study in `varm`, and the design in `uns`."""
    try:
        found = shown_differences(analysis, view)
    except InputError:
        return
    table = found.table.set_axis(analysis.prepared.genes).reindex(range(out.n_vars))
    words = table.select_dtypes(exclude="number").columns
    table = table.assign(**{name: table[name].fillna("").astype(object) for name in words})
    out.varm[KEY] = table.set_axis(out.var_names)
    out.uns[KEY] = {
        "title": found.title,
        "method": found.method,
        "options": orjson.dumps(asdict(found.options)).decode(),
        "notes": " ".join(found.notes),
    }


def columns_used(analysis: Analysis, view: View) -> set[str | None]:
    options = difference_options(view, analysis)
    named = options.column, options.interaction, options.subjects or None
    return {*named, *options.covariates, *(options.within or ())[:1]}


def script_lines(analysis: Analysis, view: View) -> list[str]:
    settings = changed_fields(difference_options(view, analysis))
    lines = [
        call_line("differences = analysis.differences", **settings),
        "genes = analysis.genes.join(differences.table).sort_values('rank')",
        "print(differences.title, *differences.notes, genes.head(20), sep='\\n')",
    ]
    with suppress(InputError):
        lines += pathway_lines(analysis, view, shown_differences(analysis, view), "differences")
    return lines
