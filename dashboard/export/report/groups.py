"""The report's verdicts: on the selection, each saved group and each class."""

from typing import Any

import numpy as np
from dash import html

from core.analysis.analysis import Analysis
from core.analysis.job import Progress
from core.analysis.sample_groups import (
    SampleGroup,
    class_groups,
    saved_groups,
    suggested_group,
    unsaved_selection,
)
from core.analysis.suggestions import suggestions_job
from core.common.errors import InputError
from core.common.wording import counted, listed
from core.groups.markers import Markers
from core.groups.results import LEVEL
from dashboard.export.report import pathways, scores, survival
from dashboard.export.report.draft import Draft, Section
from dashboard.results import wording
from dashboard.results.selection import verdict_picture
from dashboard.results.verdict import composition, side_names, verdict_badge, within_name
from dashboard.ui.widgets import graph, message, notes, table, term

MOST_CLASSES, MOST_SUGGESTED, MOST_NAMES, MARKERS = 8, 4, 200, 10
_NOTHING = (
    "The search found no group to suggest. To have a group judged, choose a label "
    "column, or select samples in the dashboard and save them as a group."
)


def section(draft: Draft) -> Section:
    analysis = draft.analysis
    # First, so that it shows progress: a saved suggestion would wait for it without any.
    found = yield from suggestions_job(analysis).run(end=0.5)
    own = [*unsaved_selection(analysis, draft.selection), *saved_groups(analysis)]
    classes, remarks = _classes_to_judge(analysis, own)
    suggested = []
    for each in found:
        side = suggested_group(analysis, each)
        if twin := next((known for known in [*own, *classes] if _repeats(side, known)), None):
            remarks.append(f"The search finds the same division as “{twin.name}”.")
        else:
            suggested.append(side)
    if not (sides := [*own, *classes, *suggested[:MOST_SUGGESTED]]):
        yield message(_NOTHING)
    for number, side in enumerate(sides):
        yield Progress((1 + number / len(sides)) / 2, f"Judging {side.name}")
        yield html.Article(_judged(draft, side))
    yield notes(list(dict.fromkeys(remarks)))
    draft.methods += _method_sentences(analysis, sides) if sides else []
    yield from scores.articles(draft)
    yield from survival.articles(draft)


def _classes_to_judge(
    analysis: Analysis, own: list[SampleGroup]
) -> tuple[list[SampleGroup], list[str]]:
    """The classes that `own` does not cover, and a word on any that are left out."""
    every = class_groups(analysis)
    classes = [c for c in every if all(c.origin != side.origin for side in own)]
    classes.sort(key=lambda side: -side.size)
    if len(every) == 2 and classes:
        return classes[1:], [
            f"“{every[0].name}” against “{every[1].name}” is one comparison, so it is shown once."
        ]
    if len(classes) > MOST_CLASSES:
        return classes[:MOST_CLASSES], [
            f"Of the {len(every)} classes, the {MOST_CLASSES} largest are judged here."
        ]
    return classes, []


def _repeats(found: SampleGroup, known: SampleGroup) -> bool:
    """Whether `found` holds the samples of `known`, or all the others."""
    mirrored = not (found.source and found.source.compared) and np.array_equal(
        found.members, ~known.members
    )
    return mirrored or np.array_equal(found.members, known.members)


def _judged(draft: Draft, side: SampleGroup) -> list[Any]:
    analysis = draft.analysis
    verdict = analysis.verdict(side)
    in_view = analysis.subset is not None and side.within == analysis.subset[1]
    within = f", within {within_name(analysis, side)}" if side.within and not in_view else ""
    names = side_names(analysis, side)
    name = names[0] if side.origin else "Found by the search" if side.suggested else "Selected"
    title = f"{name}{within}: {counted(side.size, 'sample')}"
    draft.findings.append([html.B(title), " ", verdict_badge(verdict)])
    is_class = side.origin is not None and side.origin[0] == analysis.label
    left = [
        html.P(verdict.headline, className="report-headline"),
        *(html.P([html.B(term(e.title, e.definition)), " ", e.sentence]) for e in verdict.evidence),
        notes(verdict.notes),
    ]
    if figure := verdict_picture(analysis, side):
        left.insert(1, graph("separation", 110, figure))
    right = []
    try:
        found = analysis.markers(side)
        right += [*_markers(analysis, found, names), *pathways.of_group(draft, side)]
    except InputError as error:
        right.append(message(str(error)))
    left += survival.of_group(draft, side)
    members = listed(analysis.names[side.members], MOST_NAMES)
    picked = "Picked by looking at the data" if side.drawn and not side.suggested else ""
    made_of = "" if is_class else composition(analysis, side.members)
    about = " · ".join(filter(None, [made_of, picked]))
    return [
        html.Header([html.H3(title), verdict_badge(verdict), html.Span(about, className="muted")]),
        html.Div([html.Div(left, className="stack"), html.Div(right, className="stack")]),
        html.Details([html.Summary("Samples"), html.P(members)]),
    ]


def _markers(analysis: Analysis, found: Markers, names: tuple[str, str]) -> list[Any]:
    shown = {name: wording.STATISTICS[name] for name in wording.shown_statistics(found)}
    rows = [
        [
            [gene["name"], html.Small(gene["description"], title=gene["description"])],
            *(wording.statistic(gene, name) for name in shown),
        ]
        for _, gene in found.ranked.head(MARKERS).join(analysis.genes).iterrows()
    ]
    titles = ["Marker", *(term(each.title, each.definition) for each in shown.values())]
    return [html.P(wording.markers_sentence(found, names)), table(titles, rows), notes(found.notes)]


def _method_sentences(analysis: Analysis, sides: list[SampleGroup]) -> list[str]:
    sentences = [
        "Each group is tested for a gap to the other samples, on genes chosen without labels and "
        f"at the {LEVEL:.0%} level, and is checked against the sample sheet and sample quality.",
        "Markers are ranked by the difference of means over the gene’s spread plus a typical "
        "gene’s.",
    ]
    if analysis.prepared.scale.counts:
        sentences.append("Fold changes are ratios of mean counts, allowing for sequencing depth.")
    if analysis.prepared.missing.any():
        sentences.append(
            "Markers use measured values only. How often a gene is detected is compared by an "
            "exact test that allows for each sample’s share of missing values."
        )
    if not all(side.drawn for side in sides):
        sentences.append(
            "For classes from the sheet, p-values come from a moderated t-test, adjusted by "
            "Benjamini and Hochberg’s method."
        )
    if any(side.drawn for side in sides):
        sentences.append("Groups that were picked from the data get no p-values for markers.")
    if any(side.suggested for side in sides):
        sentences.append("Verdicts on groups that a search found allow for the search.")
    if batch := analysis.record.recipe.batch:
        sentences.append(f"Markers use uncorrected values, with “{batch}” as a covariate.")
    return sentences
