"""What is said and drawn of a classifier in another study, on the tab and in the report."""

from typing import Any

import numpy as np
from dash import html

from core.common.wording import counted, listed
from core.prediction.transfer import results
from core.prediction.transfer.results import Evidence, GroupReplication, Replication
from dashboard.figures import theme
from dashboard.figures.placement import MOST_POINTS, confidence_text, placement
from dashboard.results.replication import Trial
from dashboard.results.subtype_figures import MOST_TABLE_CLASSES, Exhibit, count_cell
from dashboard.results.survival import group_evidence
from dashboard.results.survival_wording import group_conclusion
from dashboard.ui.widgets import graph, notes, table, term

METHOD = (
    "A classifier frozen in another study assigned each sample from the ranks of its own genes, "
    "matched by symbol. Each class was then tested for its presence, for the agreement of its "
    "markers and, given follow-up, for its difference in survival. Samples found in both studies "
    "were left out of these tests."
)
_BADGES = {
    results.REPLICATED: ("Replicates", "good"),
    results.PARTLY: ("Replicates in part", "warn"),
    results.NOT_REPLICATED: ("Does not replicate", "bad"),
    results.CANNOT_TELL: ("Cannot be tested", "plain"),
}
# Each question, and what is said if its evidence does not hold. That seldom proves the opposite.
_QUESTIONS = {
    "Is it present as a group?": "Not shown",
    "Do its markers move together?": "No",
    "Does its survival difference hold?": "Not confirmed",
}
_BALANCED = (
    "The share of a class’s samples that are predicted rightly, averaged over the classes that "
    "both studies name alike."
)


def headline(trial: Trial) -> str:
    if trial.found:
        return trial.found.headline
    if len(trial.predictions) > 1:
        return _shares(trial)
    (name, label, sure, familiar), *_ = trial.predictions.iloc[:, :3].itertuples()
    if not familiar:
        return f"“{name}” is like none of this classifier’s classes."
    return f"“{name}” is most like “{trial.title(label)}”, with {confidence_text(sure)} confidence."


def summary(trial: Trial) -> list[Any]:
    """What was applied, what it gave, how the genes matched, and what was left out."""
    counts, origin = trial.predictions.attrs, trial.model.origin
    found, missing = counts["genes_found"], counts["genes_missing"]
    matched = f"{found:,}" if missing else "all"
    genes = f"Of its {counted(found + missing, 'marker gene')}, {matched} matched."
    learnt = counted(sum(group.size for group in trial.model.groups), "sample")
    source = f"“{trial.kept.title}” was learnt from {learnt}"
    source += "." if origin.study in trial.kept.title else f" of “{origin.study}”."
    said = [source, genes]
    if trial.found:
        said += [_shares(trial)]
    remarks = trial.found.notes if trial.found else counts["notes"]
    return [html.P(" ".join(said)), *(html.P(each, className="muted") for each in remarks)]


def is_tested(trial: Trial) -> bool:
    return bool(trial.found and any(group.genes is not None for group in trial.found.groups))


def evidence(trial: Trial, found: Replication) -> Exhibit:
    several, styles = len(found.groups) > 1, trial.styles
    rows = []
    for group in found.groups:
        swatch = html.Span("■ ", style={"color": styles[group.name].colour})
        about = [html.B([swatch, trial.title(group.name)]), _badge(*_BADGES[group.status])]
        why = [html.P(group.headline, className="muted")] * several
        answers = map(_answer, (group.present, group.markers, group.survival), _QUESTIONS.values())
        rows.append([[html.Div(about), *why], *answers])
    grid = html.Div(table(["Class", *_QUESTIONS], rows), className="other-evidence")
    return Exhibit("The evidence", None, [grid])


def survival(trial: Trial, group: GroupReplication) -> Exhibit:
    assert group.curves
    others = [name for name in trial.model.classes if name != group.name]
    one = len(others) == 1 and trial.model.origin.rest is None
    names = trial.title(group.name), trial.title(others[0]) if one else "the rest"
    styles = trial.styles
    colours = styles[group.name].colour, styles[others[0]].colour if one else theme.MUTED
    body = group_evidence(group.curves, names, "replication-survival", colours)
    return Exhibit(f"Survival of “{names[0]}” here", group_conclusion(group.curves, names), body)


def eigenplot(trial: Trial) -> Exhibit:
    title = "In the first study’s eigenplot"
    if isinstance(trial.places, str):
        return Exhibit(title, trial.places, [])
    new = trial.places.join(trial.predictions[["label", "confidence", "familiar"]])
    lead = f"Pale points are the samples of “{trial.model.origin.study}”. "
    lead += "Grey ones had no class. " * bool(trial.model.eigenplot["label"].isna().any())
    lead += "The bold one is new." if len(new) == 1 else "Bold ones are new, coloured as predicted."
    lead += " A hollow point is like none of the classes." * (not new["familiar"].all())
    lead += f" {MOST_POINTS:,} of the new ones are drawn." * (len(new) > MOST_POINTS)
    figure = placement(trial.model.eigenplot, new, trial.styles)
    return Exhibit(title, lead, [graph("replication-eigenplot", 380, figure)])


def confusion(found: Replication) -> Exhibit | None:
    if (counts := found.confusion) is None:
        return None
    remarks = []
    if len(counts) > MOST_TABLE_CLASSES:
        largest = np.argsort(-counts.sum(axis=1).to_numpy(), kind="stable")[:MOST_TABLE_CLASSES]
        remarks.append(f"The {len(largest)} largest of {len(counts):,} classes are shown.")
        counts = counts.iloc[np.sort(largest)]
    rows = [
        [name, *(count_cell(count, row.sum()) for count in row), f"{row.sum():,}"]
        for name, row in counts.iterrows()
    ]
    lead: Any = f"Rows are the classes of “{found.column}”, and columns the predicted ones. "
    if found.accuracy is None:
        lead += "They have other names, so no accuracy is given."
    else:
        accuracy = term("balanced accuracy", _BALANCED)
        lead = [lead, "The ", accuracy, f" is {found.accuracy_text}."]
    grid = html.Div(table([found.column, *counts.columns, "All"], rows), className="cross-table")
    return Exhibit(f"Predictions against “{found.column}”", lead, [grid, notes(remarks)])


def _shares(trial: Trial) -> str:
    """An unfamiliar sample's nearest class is a guess, so it is counted apart."""
    counts, total = trial.column.value_counts(), len(trial.predictions)
    parts = [f"{count:,} to “{trial.title(str(name))}”" for name, count in counts.items()]
    if not parts:
        return f"None of the {total:,} samples is like one of the classes."
    some = f"{counts.sum():,} of the" if counts.sum() < total else "All"
    verb = "was" if counts.sum() == 1 else "were"
    return f"{some} {counted(total, 'sample')} {verb} assigned: {listed(parts, 6)}."


def _badge(words: str, tone: str) -> html.Span:
    return html.Span(words, className=f"selection-badge {tone}")


def _answer(found: Evidence, denial: str) -> list[Any]:
    marks = {True: ("Yes", "good"), False: (denial, "bad"), None: ("Cannot tell", "plain")}
    return [html.Div(_badge(*marks[found.holds])), html.P(found.text)]
