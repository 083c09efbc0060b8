"""The report's pathways: a line and a few sets for a group, and the figures for differences."""

from typing import Any

from dash import html

from core.analysis.differences import Differences
from core.analysis.gene_sets import collection_titles
from core.analysis.sample_groups import SampleGroup
from core.common.errors import InputError
from core.common.wording import listed
from core.pathways.collections import RELEASES
from core.pathways.results import Pathways
from dashboard.export.report.draft import Draft
from dashboard.figures.pathways import MOST_BARS, pathway_bars, running_plot, shown_themes
from dashboard.results.pathways import chosen_collection, directions_of
from dashboard.ui.widgets import graph, notes, table

GROUP_ROWS, LEADING_GENES = 6, 6


def of_group(draft: Draft, side: SampleGroup) -> list[Any]:
    try:
        found = draft.analysis.pathways(side)
    except InputError:
        return []
    add_methods(draft)
    said: list[Any] = [
        html.B("Pathways"),
        f" {found.line}. " if found.line else " ",
        found.headline,
    ]
    return [html.P(said), _table(found, GROUP_ROWS), notes(found.notes)]


def of_differences(draft: Draft, differences: Differences) -> list[Any]:
    title = chosen_collection(draft.view, "pathways", draft.analysis)
    try:
        found = draft.analysis.pathways(differences, collections=title)
    except InputError as error:
        return [html.H3("Pathways"), html.P(str(error))]
    add_methods(draft, title)
    parts = [html.H3("Pathways"), html.P(found.headline, className="lead")]
    if len(found.themes):
        directions, first = directions_of(differences), shown_themes(found).index[0]
        parts.append(graph("pathways", 420, pathway_bars(found, directions)))
        parts.append(graph("running-score", 280, running_plot(found, first, directions)))
    return [*parts, _table(found, MOST_BARS), notes(found.notes)]


def add_methods(draft: Draft, title: str | None = None) -> None:
    titles = [title] if title else collection_titles(draft.analysis)
    named = [f"{each} ({RELEASES[each]})" if each in RELEASES else f"“{each}”" for each in titles]
    sentences = [
        f"Gene sets came from {listed(named, len(named))}.",
        "Each was tested along the whole ranking by camera (inter-gene correlation 0.01), and by a "
        "t-test of its score across samples. The larger p-value was adjusted by Benjamini and "
        "Hochberg’s method, with an equal share for each collection. Sets that share half of their "
        "leading genes are shown once.",
    ]
    draft.methods += [sentence for sentence in sentences if sentence not in draft.methods]


def _table(found: Pathways, most: int) -> Any:
    shown = found.table.loc[shown_themes(found, most).index]
    rows = [
        [
            [each["set"], html.Small(each["collection"])],
            each["direction"],
            *([] if found.drawn else [f"{each['fdr']:.2g}"]),
            listed(each["leading_genes"].split(", "), LEADING_GENES),
        ]
        for _, each in shown.iterrows()
    ]
    titles = ["Gene set", "Direction", *["FDR"] * (not found.drawn), "Leading genes"]
    return table(titles, rows) if rows else None
