"""The report's survival: of a group, of a score, and by what colours the plot."""

from typing import Any

from dash import html

from core.analysis.gradients import saved_scores
from core.analysis.sample_groups import SampleGroup
from core.analysis.survival import has_follow_up
from core.common.errors import InputError
from core.outcomes.reading import Outcome
from dashboard.export.report.draft import Draft, Section
from dashboard.results import survival_wording as wording
from dashboard.results.picture import Picture
from dashboard.results.settings import survival_columns
from dashboard.results.survival import by_colour, class_evidence, group_evidence
from dashboard.results.verdict import side_names
from dashboard.ui.widgets import notes


def of_group(draft: Draft, side: SampleGroup) -> list[Any]:
    if not (reading := _reading(draft)):
        return []
    try:
        found = draft.analysis.survival(side, None, reading)
    except InputError as error:
        return [notes([str(error)])]
    names = side_names(draft.analysis, side)
    _tell(draft, [wording.METHOD] if found.hazards else [])
    said = html.P(wording.group_conclusion(found, names))
    return [said, *group_evidence(found, names, "survival")]


def articles(draft: Draft) -> Section:
    """For the plot's gene or column, and each saved score."""
    if not (reading := _reading(draft)):
        return
    analysis, picture = draft.analysis, Picture.of(draft.view, draft.analysis)
    asked: list[tuple[str | None, int | None]] = [(n, None) for n in saved_scores(analysis)]
    # Of two classes, the article on one has said it all.
    told = picture.colour == analysis.label and len(analysis.classes.names) < 3
    asked += [(picture.colour, None)] * bool(picture.colour and not told)
    asked += [(None, picture.gene)] * (picture.gene is not None)
    for column, gene in dict.fromkeys(asked):
        try:
            name, found, styles = by_colour(analysis, column, gene, reading)
        except InputError as error:
            yield notes([f"Survival by {f'“{column}”' if column else 'the gene'}: {error}"])
            continue
        methods = [wording.METHOD, *[wording.NUMBER_METHOD] * (found.split is not None)]
        _tell(draft, methods if found.hazards else [])
        figures, remarks = class_evidence(found, styles, "survival-by")
        left = html.Div([html.P(wording.conclusion(found)), remarks], className="stack")
        yield html.Article([html.Header(html.H3(f"Survival by {name}")), html.Div([left, figures])])


def _reading(draft: Draft) -> Outcome | None:
    reading = draft.analysis.outcome(**survival_columns(draft.view))
    return reading if has_follow_up(reading) else None


def _tell(draft: Draft, sentences: list[str]) -> None:
    draft.methods += [sentence for sentence in sentences if sentence not in draft.methods]
