"""The report's differences, under the design that the Genes tab is set to."""

from dash import html

from dashboard.export.differences import shown_differences
from dashboard.export.report import pathways
from dashboard.export.report.draft import Draft, Section
from dashboard.results import differences as results
from dashboard.results.difference_settings import cut_offs
from dashboard.ui.widgets import graph, message, notes, table, term

TOP_GENES = 20


def section(draft: Draft) -> Section:
    analysis, limits = draft.analysis, cut_offs(draft.view)
    found = shown_differences(analysis, draft.view)
    headline = f"{found.title}. {results.headline(found, limits)}"
    draft.findings.append(" ".join([headline, results.design_sentence(found), *found.warnings]))
    draft.methods.append(results.methods_sentence(found))
    yield html.P(headline, className="report-headline")
    yield html.P(results.design_sentence(found))
    yield from (message(warning, "warning") for warning in found.warnings)
    yield notes(note for note in found.notes if note not in found.warnings)
    plots = [
        graph(f"differences-{plot}", 360, results.overview(analysis, found, limits, plot))
        for plot in results.PLOTS
    ]
    yield html.Div(plots, className="cards")
    shown = results.statistics(found)
    best = results.saved_table(analysis, found).dropna(subset="rank").head(TOP_GENES)
    yield table(
        ["Gene", *(term(about.title, about.definition) for about in shown.values())],
        (
            [
                [gene["name"], html.Small(gene["description"])],
                *(results.number_text(gene[name], about) for name, about in shown.items()),
            ]
            for _, gene in best.iterrows()
        ),
    )
    yield from pathways.of_differences(draft, found)
