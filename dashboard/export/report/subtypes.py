"""The report's subtypes: the answer, a row for each, and the tab's figures."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from dash import html

from core.analysis.analysis import Analysis
from core.analysis.job import Progress
from core.analysis.partition import UNASSIGNED, Partition, Subtype
from core.analysis.subtypes import cause_name, partition_of, subtypes_job
from core.common.errors import InputError
from core.common.wording import counted, listed
from core.subtypes.results import LEAST_CONFIDENCE, STABLE
from dashboard.export.report.draft import Draft, Section
from dashboard.export.report.groups import MOST_NAMES
from dashboard.export.report.pathways import add_methods
from dashboard.figures.theme import palette_style
from dashboard.results import subtype_figures as exhibits
from dashboard.results.settings import survival_columns
from dashboard.results.subtype_figures import Exhibit
from dashboard.results.verdict import verdict_badge
from dashboard.ui.widgets import notes, table

_TITLES = "Subtype", "Samples", "Status", "Its split", "Stability", "Markers"


def section(draft: Draft) -> Section:
    analysis = draft.analysis
    partition = partition_of(analysis, (yield from subtypes_job(analysis).run(end=0.8)))
    draft.findings.append([html.B("Subtypes"), " ", partition.headline])
    draft.methods += _method_sentences(partition)
    yield html.P(partition.headline, className="report-headline")
    yield html.P(partition.detail)
    yield notes(partition.notes)
    if not partition.subtypes:
        return
    lines = [analysis.pathway_line(subtype) for subtype in partition.subtypes]
    if any(lines):
        add_methods(draft)
    yield table(_TITLES, map(_row, partition.subtypes, lines))
    for make, method in _exhibits(draft, partition):
        yield Progress(0.8, "Drawing the subtypes")
        try:
            title, lead, body = make()
        except InputError as error:
            yield notes([str(error)])
        else:
            yield from (html.H3(title), html.P(lead, className="lead"), *body)
            draft.methods += filter(None, [method])
    yield _members(analysis, partition)


def _exhibits(draft: Draft, partition: Partition) -> Iterator[tuple[Callable[[], Exhibit], str]]:
    """What makes each one that the sheet allows, and its sentence for the methods."""
    analysis, view = draft.analysis, draft.view
    yield (
        partial(exhibits.heatmap, analysis, partition, exhibits.chosen_tracks(analysis, view)),
        "Each subtype’s markers are the genes highest against all other samples, without p-values.",
    )
    yield partial(exhibits.dots, analysis, partition), ""
    if column := exhibits.chosen_column(analysis, view):
        yield (
            partial(exhibits.against, analysis, partition, column),
            f"Subtypes were compared with “{column}” by the adjusted Rand index, over the samples "
            "that have both.",
        )
    yield partial(exhibits.consensus, analysis, partition), ""
    outcome = analysis.outcome(**survival_columns(view))
    if outcome.time and outcome.event:
        yield (
            partial(exhibits.survival, analysis, partition, outcome),
            "Their survival was compared by Kaplan-Meier curves, one log-rank test of them all "
            "and, given enough events, Cox regression with Efron’s method for ties.",
        )


def _row(subtype: Subtype, pathways: str) -> list[Any]:
    colour = {"background": palette_style(subtype.colour).colour}
    return [
        [html.Span(className="compare-dot", style=colour), subtype.name],
        f"{subtype.size:,}",
        f"Follows {cause_name(subtype.cause)}" if subtype.cause else subtype.status.capitalize(),
        verdict_badge(subtype.verdict) if subtype.verdict else "No verdict",
        "" if subtype.stability is None else f"{subtype.stability:.0%}",
        [", ".join(subtype.markers), html.Div(pathways, className="muted")],
    ]


def _members(analysis: Analysis, partition: Partition) -> html.Details:
    parts = [(each.name, each.members) for each in partition.subtypes]
    parts.append((UNASSIGNED, partition.labels.isna().to_numpy()))
    lists = [
        html.P([html.B(name), f": {listed(analysis.names[members], MOST_NAMES)}"])
        for name, members in parts
        if members.any()
    ]
    return html.Details([html.Summary("Samples"), *lists])


def _method_sentences(partition: Partition) -> Iterator[str]:
    choices, found = partition.choices, partition.found
    aside = listed(map(cause_name, choices.set_aside), len(choices.set_aside))
    how = (
        "by Leiden clustering of a neighbour graph, joining clusters that no gap parts"
        if found.as_cells
        else "by dividing the samples again and again on genes chosen afresh in each part"
    )
    ending = f", with {aside} set aside." if aside else "."
    yield f"Subtypes were sought without labels or a set number, {how}{ending}"
    if partition.n_splits:
        yield (
            "A split is firm if it is distinct, allowing for the search, and its stability under "
            f"resampling is at least {STABLE:.0%}; samples with a confidence under "
            f"{LEAST_CONFIDENCE:.0%} were left unassigned."
        )
    if partition.n_splits != found.n_splits:
        yield (
            f"The tree was cut by hand at {counted(partition.n_splits, 'split')}, where the search "
            f"chose {found.n_splits}."
        )
    if made := [e.title for at, e in enumerate(choices.edits) if at not in partition.waiting]:
        yield f"These changes were made by hand: {'; '.join(made)}."
