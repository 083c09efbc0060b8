"""The differences that the Genes tab is set to, for every export, and their script."""

from contextlib import suppress

from core.analysis.analysis import Analysis
from core.analysis.differences import Differences
from core.common.errors import InputError
from dashboard.address import View
from dashboard.export.python_text import call_line, changed_fields
from dashboard.export.script_pathways import pathway_lines
from dashboard.results.difference_settings import difference_options


def shown_differences(analysis: Analysis, view: View) -> Differences:
    """Raises `InputError` with the reason why the design cannot be tested."""
    return analysis.changed(panel=None).differences(difference_options(view, analysis))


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
