"""Ways to select without drawing: suggested subclusters, pasted names, a class or a group."""

from typing import Any

import orjson
from dash import Dash, Input, Output, dcc, html

from core.analysis.analysis import Analysis
from core.analysis.job import Job
from core.analysis.sample_groups import class_group, suggestion_origin
from core.analysis.suggestions import search_job, suggestions_job
from core.common.wording import counted, listed
from core.groups.suggestions import Suggestion
from core.reading.sample_lists import match_names
from dashboard.results.verdict import class_name, composition, verdict_badge
from dashboard.services import Services
from dashboard.tabs.explore.selection.parts import (
    AFTER_PLOT,
    Question,
    request_button,
    section,
    selection_props,
)
from dashboard.ui import state
from dashboard.ui.edits import Handler
from dashboard.ui.following import follow, job_status
from dashboard.ui.state import Props
from dashboard.ui.widgets import button

SHOWN_AT_FIRST = 4
SUGGESTIONS = (
    "The best groups from the search of the Subtypes tab, in the whole study or within one class. "
    "Each is judged more strictly than a group you pick, because the search tried many."
)


def invitation() -> html.Div:
    lasso = button("Lasso some samples", kind="link", data_action="chooseTool", data_tool="lasso")
    upload = button("upload your data", kind="link", data_action="showTab", data_tab="data")
    line = html.P(
        [lasso, " to see if they are a real group, or ", upload, "."],
        id="selection-invitation",
    )
    found = html.Div(id="selection-suggested", className="stack")
    suggested = section(
        "Suggested groups",
        found,
        job_status("search"),
        job_status("suggestions"),
        id="selection-suggestions",
        tip=SUGGESTIONS,
    )
    return html.Div([line, suggested], id="selection-start")


def pasting() -> html.Details:
    box = dcc.Textarea(id="selection-pasted", rows=3, placeholder="One to a line, or with commas")
    label = html.Label("Sample names", htmlFor="selection-pasted", className="selection-unseen")
    confirm = request_button("Select these", "paste", kind="", id="selection-paste")
    outcome = html.P(id="selection-paste-outcome", className="muted", role="status")
    form = html.Div([label, box, confirm, outcome], className="selection-form")
    return html.Details([html.Summary("Select by sample names"), form], id="selection-by-names")


def register(app: Dash, services: Services) -> None:
    # A job of its own, so that the Subtypes tab can take it over half done.
    def search(scope: dict[str, Any], painted: bool | None) -> Job | None:
        return search_job(services.analysis(scope)) if painted else None

    def start(scope: dict[str, Any], painted: bool | None, searching: Any) -> Job | None:
        ready = painted and searching and searching["done"]
        return suggestions_job(services.analysis(scope)) if ready else None

    def show(found: tuple[Suggestion, ...] | None, scope: dict[str, Any], *_: Any) -> list[Any]:
        if found is None:
            return [None]
        analysis = services.analysis(scope)
        cards = [_card(analysis, suggestion) for suggestion in found]
        if more := cards[SHOWN_AT_FIRST:]:
            folded = [html.Summary(f"{len(more)} more"), html.Div(more, className="stack")]
            return [[*cards[:SHOWN_AT_FIRST], html.Details(folded)]]
        return [cards or html.P("The search found no group to suggest.", className="muted")]

    outputs = [Output("selection-suggested", "children")]
    inputs = [state.shared("explore"), Input("worker-free", "data")]
    follow(app, services, "search", inputs=inputs, outputs=[], start=search, show=lambda *_: [])
    inputs = [*AFTER_PLOT, Input("search-shown", "data")]
    follow(app, services, "suggestions", inputs=inputs, outputs=outputs, start=start, show=show)


def _card(analysis: Analysis, suggestion: Suggestion) -> html.Button:
    verdict, size = suggestion.verdict, counted(int(suggestion.members.sum()), "sample")
    within = suggestion.within
    parts = [
        html.Span([html.B(size), verdict_badge(verdict)]),
        html.Span(
            f"Within {class_name(analysis.label, within)}"
            if within
            else composition(analysis, suggestion.members),
            className="muted",
        ),
    ]
    # The badge says all there is to say about shape; any other finding needs its sentence.
    if verdict.lead != "shape" or verdict.caution:
        parts.append(html.Span(verdict.headline))
    mask = analysis.mask_text(suggestion.members)
    pick = orjson.dumps({"mask": mask, "origin": suggestion_origin(analysis)})
    return button(
        parts,
        kind="selection-suggestion",
        title=verdict.headline,
        data_action="selectionPick",
        data_pick=pick.decode(),
    )


def _paste(services: Services, question: Question, text: str) -> Props:
    analysis = question.analysis
    named = match_names(text, analysis.record.study.obs_names)
    members = named.members[analysis.samples]
    sentences = [f"Found {counted(int(members.sum()), 'sample')}."]
    if hidden := int(named.members.sum() - members.sum()):
        sentences.append(f"Excluded, or not among the samples plotted: {hidden:,}.")
    if named.unknown:
        sentences.append(f"Not in this study: {listed(named.unknown)}.")
    if not members.any():
        sentences.append(f"Names here look like {listed(analysis.names[:2])}.")
    props: Props = {"selection-paste-outcome": {"children": " ".join(sentences)}}
    if members.any():
        props |= selection_props(analysis.mask_text(members))
        if len(sentences) > 1:
            props |= state.toast_props(" ".join(sentences))
    return props


def _select_class(services: Services, question: Question, column: str, value: str) -> Props:
    side = class_group(question.analysis, column, value)
    return selection_props(question.analysis.mask_text(side.members), side.origin)


HANDLERS: dict[str, Handler] = {"paste": _paste, "select class": _select_class}
