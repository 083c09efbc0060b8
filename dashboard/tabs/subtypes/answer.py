"""The top of the tab: the answer, what else may explain it, and keeping it as a column."""

from typing import Any

from dash import dcc, html

from core.analysis.analysis import Analysis
from core.analysis.columns import free_column
from core.analysis.partition import Partition
from core.analysis.subtypes import cause_name, kept_columns, searched_though_failed, subtype_choices
from core.common.wording import counted
from core.subtypes.causes import QUALITY
from dashboard.tabs.subtypes.editing import action_button
from dashboard.ui.widgets import message, notes

_NAME = "subtypes-column-name"


def statement(partition: Partition | None, done: bool) -> list[Any]:
    if not done:
        so_far = len(partition.subtypes) if partition else 0
        early = f"{counted(so_far, 'group')} so far. They may change until the search ends."
        lead = early if so_far else "The search uses expression alone, and none of your labels."
        return [html.H2("Looking for subtypes…"), html.P(lead, className="lead")]
    if partition is None:
        return [html.H2("These samples could not be searched for subtypes.")]
    detail = html.P(partition.detail, className="lead")
    return [html.H2(partition.headline), detail, notes(partition.notes)]


def causes(analysis: Analysis, partition: Partition | None) -> list[Any]:
    """What is set aside shows even if the search failed, since that may be the reason."""
    aside, lines = subtype_choices(analysis).set_aside, []
    if partition and partition.causes:
        names = " or ".join(map(cause_name, partition.causes))
        sentence = f"A split that follows {names} may be no subtype, and may hide real ones."
        again = [
            action_button(
                f"Search again with {cause_name(each)} set aside", "set aside", cause=each
            )
            for each in partition.causes
            if each not in aside
        ]
        lines.append(message([html.Span(sentence), *again], "warning"))
    if partition and (failed := searched_though_failed(analysis, partition)):
        verb, them = ("fails", "it") if failed == 1 else ("fail", "them")
        sentence = f"{counted(failed, 'sample')} {verb} the quality checks, and may hide a split."
        without = action_button(f"Search again without {them}", "set aside", cause=QUALITY)
        lines.append(message([html.Span(sentence), without]))
    for cause in aside:
        sentence = f"Differences that go with {cause_name(cause)} are set aside in this search."
        if cause == QUALITY:
            sentence = "Samples that fail the quality checks are left out of this search."
        back = action_button("Put them back", "put back", cause=cause)
        lines.append(message([html.Span(sentence), back]))
    return lines


def keeping(analysis: Analysis, partition: Partition | None) -> list[Any]:
    if partition is None or not partition.subtypes:
        return []
    kept = kept_columns(analysis, partition)
    if column := next((name for name, current in kept.items() if current), None):
        said = html.Span(f"Kept as the column “{column}”.", className="subtypes-kept")
        use = action_button("Use as labels in every tab", "label", column=column)
        return [said, None if column == analysis.label else use]
    stem = f"Subtype in {analysis.subset[1]}" if analysis.subset else "Subtype"
    name = dcc.Input(free_column(analysis.record, stem), id=_NAME, autoComplete="off")
    label = html.Label("Name of the column", htmlFor=_NAME, className="selection-unseen")
    reads = {"typed": f"{_NAME}.value"}
    keep = action_button("Keep as a column", "keep", reads, kind="primary")
    update = [action_button(f"Update “{old}”", "update", column=old) for old in list(kept)[-1:]]
    return [label, name, keep, *update]
