"""Making a score from a gene set, a pasted signature or an axis. It needs no selection."""

from typing import Any

import orjson
from dash import Dash, Input, Output, State, dcc, html, no_update

from core.analysis.analysis import Analysis
from core.analysis.gene_sets import collection, collection_titles
from core.analysis.gradients import Score
from core.analysis.score_sources import SignatureScore
from core.common.errors import InputError
from core.common.wording import counted
from core.embeddings import METHODS
from dashboard.address import View
from dashboard.export.coordinates import picture_axes
from dashboard.figures.class_styles import class_styles
from dashboard.figures.gene_values import gene_values_figure
from dashboard.figures.theme import text
from dashboard.results.picture import Picture
from dashboard.services import Services
from dashboard.tabs.explore.selection.scores import keep_score
from dashboard.ui import state
from dashboard.ui.edits import edit_button, serve_edit
from dashboard.ui.state import Props
from dashboard.ui.widgets import dropdown, field, graph, message, notes, options, segmented

TITLE = "Make a score"
SOURCES = {"set": "Gene set", "pasted": "Pasted genes", "axis": "Axis"}
MOST_MATCHES = 60
_READ = {name: f"new-score-{name}" for name in ("source", "set", "up", "down", "axis")}
_ABOUT = (
    "A score gives each sample one number. It becomes a column of the sample sheet, which can "
    "colour the plot, be tested against survival, and show which genes follow it."
)


def layout(analysis: Analysis, view: View) -> Any:
    search = {"searchable": True, "placeholder": "Search all gene sets", "search_order": "original"}
    sets = dropdown(_READ["set"], _sets(analysis, ""), None, **search)
    lists = {"up": "Genes that are high", "down": "Genes that are low (optional)"}
    hint = "One to a line, or with commas or spaces"
    pasted = [
        field(t, dcc.Textarea(id=_READ[n], rows=5, placeholder=hint)) for n, t in lists.items()
    ]
    axes = _axes(Picture.of(view, analysis))
    axis = field("Axis of the plot", dropdown(_READ["axis"], axes, next(iter(axes))))
    parts: dict[str, Any] = {"set": field("Gene set", sets), "pasted": pasted, "axis": axis}
    reads = {name: f"{id}.value" for name, id in (_READ | {"name": "new-score-name"}).items()}
    form = [
        field("Make it from", segmented(_READ["source"], SOURCES, "set")),
        *(
            html.Div(part, id=f"new-score-from-{name}", className="stack", hidden=name != "set")
            for name, part in parts.items()
        ),
        field("Name of the column", dcc.Input("", id="new-score-name")),
        edit_button(
            "Add to the sample sheet",
            "score",
            reads=reads,
            kind="primary",
            id="new-score-save",
            disabled=True,
        ),
    ]
    top = html.Header(
        [html.Div(html.H2(TITLE), className="tools"), html.P(_ABOUT, className="lead")]
    )
    both = [html.Div(form, className="stack"), html.Div(id="new-score-page", className="stack")]
    return html.Div([top, html.Div(both, id="new-score")])


def register(app: Dash, services: Services) -> None:
    @app.callback(
        *(Output(f"new-score-from-{name}", "hidden") for name in SOURCES),
        Input(_READ["source"], "value"),
        prevent_initial_call=True,
    )
    def arrange(source: str) -> list[bool]:
        return [name != source for name in SOURCES]

    @app.callback(
        Output(_READ["set"], "options"),
        Input(_READ["set"], "search_value"),
        State(_READ["set"], "value"),
        state.scope_state(),
        prevent_initial_call=True,
    )
    def search(typed: str | None, chosen: str | None, scope: dict[str, Any]) -> Any:
        if typed is None:
            return no_update
        kept = dict([_set_option(*orjson.loads(chosen))]) if chosen else {}
        return options(_sets(services.analysis(scope), typed) | kept)

    @app.callback(
        Output("new-score-page", "children"),
        Output("new-score-name", "placeholder"),
        Output("new-score-save", "disabled"),
        *(Input(id, "value") for id in _READ.values()),
        # Not an input: saving changes the study just as it closes this page.
        state.scope_state(),
    )
    def preview(*given: Any) -> Any:
        *values, scope = given
        analysis = services.analysis(scope)
        try:
            name, score = _score(analysis, dict(zip(_READ, values, strict=True)))
        except InputError as error:
            return message(str(error), "empty"), "", True
        return _preview(analysis, name, score), name, False

    @serve_edit(app, services, "score")
    def keep(scope: dict[str, Any], name: str | None, **form: Any) -> Props:
        analysis = services.analysis(scope)
        usual, score = _score(analysis, form)
        kept = keep_score(services, analysis, score, (name or "").strip() or usual)
        return kept | {"selection-page": {"data": None}}


def _score(analysis: Analysis, form: dict[str, Any]) -> tuple[str, Score]:
    """With the name that it gets unless the user gives one."""
    if form["source"] == "pasted":
        return "Signature score", analysis.signature_score(form["up"] or "", form["down"] or "")
    if form["source"] == "axis":
        method, axis, kappa, flipped = orjson.loads(form["axis"])
        name = f"{METHODS[method].short_title} axis {axis}"
        return name, analysis.axis_score(method, axis, kappa, flipped)
    if not form["set"]:
        raise InputError("Choose a gene set. Type a word, such as “hypoxia”, to search them all.")
    title, name = orjson.loads(form["set"])
    return f"{name} score", analysis.gene_set_score(name, title)


def _preview(analysis: Analysis, name: str, score: Score) -> list[Any]:
    found, remarks = [], [score.derivation.description]
    if isinstance(score, SignatureScore):
        said = f"Found {score.matched:,} of {counted(score.listed, 'gene')} in this study."
        found, remarks = [html.H3(said)], [*score.notes, *remarks]
    styles = class_styles(analysis, analysis.label) if analysis.label else {}
    values = score.values.to_numpy()
    figure = gene_values_figure(values, analysis.classes, styles, analysis.names, text(name))
    return [*found, notes(remarks), graph("score-by-class", 340, figure)]


def _sets(analysis: Analysis, typed: str) -> dict[str, str]:
    """Those with every typed word, the first collections first."""
    found: dict[str, str] = {}
    for title in collection_titles(analysis):
        names = collection(analysis, title).names
        for word in typed.lower().split():
            names = names[names.str.lower().str.contains(word, regex=False)]
        best = sorted(names, key=len) if typed else names
        found |= dict(_set_option(title, name) for name in best[: MOST_MATCHES - len(found)])
        if len(found) >= MOST_MATCHES or (found and not typed):
            break
    return found


def _set_option(title: str, name: str) -> tuple[str, str]:
    return orjson.dumps([title, name]).decode(), f"{name} · {title}"


def _axes(picture: Picture) -> dict[str, str]:
    def value(axis: int) -> str:
        return orjson.dumps([picture.method, axis, picture.kappa, axis in picture.flip]).decode()

    title, axes = METHODS[picture.method].short_title, range(1, picture_axes(picture.method) + 1)
    return {value(axis): f"{title} axis {axis}" for axis in axes}
