"""The copied script's lines for a score, and for survival by what colours the plot."""

from contextlib import suppress

from core.analysis.analysis import Analysis
from core.analysis.gradients import saved_scores
from core.common.errors import InputError
from dashboard.address import View
from dashboard.export.python_text import Code, call_line
from dashboard.results.picture import Picture
from dashboard.results.settings import survival_columns
from dashboard.results.survival import by_colour


def print_ratios(name: str) -> str:
    return f"print({name}.hazards.table if {name}.hazards else {name}.notes)"


def colour_lines(analysis: Analysis, view: View) -> list[str]:
    picture, lines = Picture.of(view, analysis), []
    if picture.colour in saved_scores(analysis):
        if signature := analysis.record.derived[picture.colour].signature:
            lines += ["# The sheet has the score as it was saved. This makes it afresh."]
            lines += [call_line("signature = analysis.signature_score", **signature)]
        lines += [call_line("following = analysis.score_genes", picture.colour)]
        lines += ["print(following.head(10))"]
    with suppress(InputError):
        reading = analysis.outcome(**(columns := survival_columns(view)))
        by_colour(analysis, picture.colour, picture.gene, reading)
        lines += [call_line("outcome = analysis.outcome", **columns)]
        lines += [_survival_call(analysis, picture), print_ratios("by_colour")]
    return lines


def _survival_call(analysis: Analysis, picture: Picture) -> str:
    if (row := analysis.gene_row(picture.gene)) is None:
        return call_line("by_colour = analysis.column_survival", picture.colour, Code("outcome"))
    ids = analysis.genes["id"]
    gene = ids.iat[row] if ids.eq(ids.iat[row]).sum() == 1 else row
    return call_line("by_colour = analysis.gene_survival", gene, Code("outcome"))
