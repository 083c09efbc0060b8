"""The report's test of another study's classifier, if the Predict tab has one chosen."""

from typing import Any

from dash import html

from dashboard.export.report.draft import Draft, Section
from dashboard.results import replication_exhibits as exhibits
from dashboard.results import survival_wording
from dashboard.results.replication import applied_classifier, trial
from dashboard.results.subtype_figures import Exhibit


def section(draft: Draft) -> Section:
    if (kept := applied_classifier(draft.analysis, draft.view)) is None:
        return
    shown = trial(draft.analysis, kept)
    assert shown.found
    draft.findings.append(f"The classifier “{kept.title}”: {shown.found.headline}")
    draft.methods.append(exhibits.METHOD)
    if shown.with_curves and survival_wording.METHOD not in draft.methods:
        draft.methods.append(survival_wording.METHOD)
    yield html.P(shown.found.headline, className="report-headline")
    yield from exhibits.summary(shown)
    if exhibits.is_tested(shown):
        yield from exhibits.evidence(shown, shown.found).body
    curves = [exhibits.survival(shown, group) for group in shown.with_curves]
    for exhibit in filter(
        None, [*curves, exhibits.eigenplot(shown), exhibits.confusion(shown.found)]
    ):
        yield from _parts(exhibit)


def _parts(exhibit: Exhibit) -> list[Any]:
    return [html.H3(exhibit.title), html.P(exhibit.lead), *exhibit.body]
