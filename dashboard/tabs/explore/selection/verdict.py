"""The top of the panel: the verdict, the picture behind it and the evidence."""

from typing import Any

from dash import Dash, Output, html, no_update

from core.analysis.job import Job
from core.analysis.provenance import pool
from core.analysis.sample_groups import enclosing_class, other_samples
from core.analysis.verdicts import cohesion_job
from core.common.errors import InputError
from core.common.wording import counted
from core.groups import Verdict
from core.groups.cohesion import Cohesion
from core.groups.results import FEWEST, Evidence
from core.groups.sentences import EVERYTHING
from dashboard.results.selection import verdict_picture
from dashboard.results.verdict import class_name, composition, verdict_badge, within_name
from dashboard.results.wording import badge, unbroken
from dashboard.services import Services
from dashboard.tabs.explore.selection.parts import SELECTION, Question, request_button, section
from dashboard.ui import state
from dashboard.ui.edits import Handler
from dashboard.ui.following import follow, job_status
from dashboard.ui.state import Props
from dashboard.ui.widgets import graph, message, notes, term


def layout() -> list[Any]:
    return [
        html.Div(id="selection-verdict", role="status"),
        html.Div(graph("separation", 104), id="selection-picture", hidden=True),
        html.Div(id="selection-offer"),
    ]


def evidence_layout() -> Any:
    parts = [
        html.Div(id="selection-evidence"),
        html.Div(id="selection-cohesion"),
        job_status("cohesion"),
    ]
    return section("Evidence", *parts, id="selection-why")


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Output("selection-verdict", "children"),
        Output("selection-offer", "children"),
        Output("selection-evidence", "children"),
        Output("selection-picture", "hidden"),
        Output("separation", "figure"),
        *SELECTION,
        prevent_initial_call=True,
    )
    def judge(scope: dict[str, Any], selection: Any) -> Any:
        try:
            return _answer(Question.of(services, scope, selection))
        except InputError as error:
            return message(str(error), "warning"), None, None, True, no_update

    def start(scope: dict[str, Any], selection: Any) -> Job | None:
        question = Question.of(services, scope, selection)
        analysis, side = question.analysis, question.side
        if not FEWEST <= side.size <= len(side.members) - FEWEST:
            return None
        return cohesion_job(analysis, side.members, pool(analysis, side.source))

    def show(cohesion: Cohesion | None, scope: dict[str, Any], selection: Any) -> list[Any]:
        if cohesion is None:
            return [None]
        question = Question.of(services, scope, selection)
        return [_evidence(cohesion.beside(question.analysis.verdict(question.side)))]

    outputs = [Output("selection-cohesion", "children")]
    follow(app, services, "cohesion", inputs=SELECTION, outputs=outputs, start=start, show=show)


def _answer(question: Question) -> tuple[Any, ...]:
    analysis, side = question.analysis, question.side
    if not question.answerable:
        plain = [_heading(question), message(EVERYTHING)] if side.size else None
        return plain, None, None, True, no_update
    verdict, picture = analysis.verdict(side), verdict_picture(analysis, side)
    top = [_heading(question), _statement(verdict)]
    evidence = [*map(_evidence, verdict.evidence), notes(verdict.notes)]
    return top, _offer(question), evidence, picture is None, picture or no_update


def _heading(question: Question) -> html.Header:
    analysis, side = question.analysis, question.side
    size = counted(side.size, "sample")
    title = f"{question.names[0]}: {size}" if side.origin else size
    if side.size == 1:
        title = str(analysis.names[side.members][0])
    in_class = side.within in analysis.classes.names
    own_label = in_class or (side.origin and side.origin[0] == analysis.label)
    parts: list[Any] = [html.H2(title)]
    if question.answerable:
        rest = f"against the other {other_samples(analysis, side).sum():,}"
        within = within_name(analysis, side)
        parts.append(html.Span(f"{rest} in {within}" if within else rest, className="muted"))
    if not own_label:
        parts.append(html.P(composition(analysis, side.members), className="muted"))
    return html.Header(parts)


def _statement(verdict: Verdict) -> html.Div:
    parts = [verdict_badge(verdict), html.P(unbroken(verdict.headline), id="selection-headline")]
    return html.Div(parts, className=f"selection-statement {badge(verdict)[1]}")


def _offer(question: Question) -> Any:
    name = enclosing_class(question.analysis, question.side)
    if name is None or question.side.size < FEWEST:
        return None
    title = class_name(question.analysis.label, name)
    sentence = f"All of them belong to {title}, and that may be what sets them apart. "
    offer = f"Compare them with the rest of {title}"
    if question.side.within == name:
        sentence = "The other classes may hide this group in the plot. "
        offer = f"Plot only the samples of {title}"
    return html.P(
        [sentence, request_button(offer, "within", name, kind="link", id="selection-within")]
    )


def _evidence(evidence: Evidence) -> html.P:
    title = html.B(term(evidence.title, evidence.definition))
    return html.P([title, " ", unbroken(evidence.sentence)], className="selection-finding")


def _compare_within(services: Services, question: Question, name: str) -> Props:
    return state.subset_props([question.analysis.label or "", name])


HANDLERS: dict[str, Handler] = {"within": _compare_within}
