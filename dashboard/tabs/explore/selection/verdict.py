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
from dashboard.results.verdict import composition, verdict_badge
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

    outputs = [Output("selection-cohesion", "children")]
    follow(
        app, services, "cohesion", inputs=SELECTION, outputs=outputs, start=start, show=_cohesion
    )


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
    title = f"{side.name}: {size}" if side.origin else size
    if side.size == 1:
        title = str(analysis.names[side.members][0])
    in_class = side.within in analysis.classes.names
    own_label = in_class or (side.origin and side.origin[0] == analysis.label)
    parts: list[Any] = [html.H2(title)]
    if question.answerable:
        rest = f"against the other {other_samples(analysis, side).sum():,}"
        within = side.within or (analysis.subset and analysis.subset[1])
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
    sentence, offer = f"All are {name}, which alone may set them apart. ", f"Compare within {name}"
    if question.side.within == name:
        sentence, offer = "This plot of all classes may hide it. ", f"Re-embed {name} alone"
    return html.P(
        [sentence, request_button(offer, "within", name, kind="link", id="selection-within")]
    )


def _evidence(evidence: Evidence) -> html.P:
    title = html.B(term(evidence.title, evidence.definition))
    return html.P([title, " ", unbroken(evidence.sentence)], className="selection-finding")


def _cohesion(cohesion: Cohesion | None, *_: Any) -> list[Any]:
    return [None if cohesion is None else _evidence(cohesion.evidence)]


def _compare_within(services: Services, question: Question, name: str) -> Props:
    return state.subset_props([question.analysis.label or "", name])


HANDLERS: dict[str, Handler] = {"within": _compare_within}
