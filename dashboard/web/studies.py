"""The list of stored studies, where they are reopened, renamed and deleted."""

from datetime import datetime
from typing import Any

import flask
from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update, set_props
from plotly.io.json import to_json_plotly

from core.common.errors import InputError
from core.common.wording import counted
from dashboard.jobs.erasing import UNDO_SECONDS
from dashboard.services import EXAMPLE_IDS, Services
from dashboard.storage.store import Entry
from dashboard.ui.widgets import button, message, options

LONGEST_NAME = 200
_HELD_UP = (
    "A deleted study is not fully erased yet, because one of its files is in use or the disk is "
    "full. Eigenscope keeps trying."
)


def opener() -> html.Button:
    tip = "Reopen, rename or delete your studies"
    return button("Manage", "studies-open", "quiet", title=tip, data_action="showStudies")


def dialog(services: Services) -> html.Dialog:
    close = button("Close", data_action="closeDialog")
    kept = f"Saved as they change, for your account alone, in {services.store.home.absolute()}"
    parts = [
        html.Header([html.H2("Your studies", id="studies-title"), close]),
        html.Div(id="studies-list"),
        html.Div(id="studies-undo"),
        html.Div(id="studies-status", role="status"),
        html.P(kept, className="muted"),
    ]
    named: dict[str, Any] = {"aria-labelledby": "studies-title"}
    return html.Dialog(parts, id="studies", className="dialog", **named)


def unopenable(services: Services, error: InputError) -> html.Div:
    """The whole page, when the study asked for cannot be shown: the way to the others stays."""
    actions = [*(_link(id, name) for id, name in services.study_names().items()), opener()]
    parts = [html.H2("This study cannot be opened"), message(str(error), "error")]
    stores = [dcc.Store(name) for name in ("toast", "studies-current")]
    parts += [html.P("Open another study:"), html.Div(actions), *stores]
    return html.Div([*parts, dialog(services)], id="unopenable", className="card")


def register(app: Dash, services: Services) -> None:
    @app.callback(
        Output("studies-list", "children"),
        Input("studies-open", "n_clicks"),
        State("studies-current", "data"),
        prevent_initial_call=True,
    )
    def show(_: int, current: str | None) -> Any:
        return _list(services, current)

    @app.callback(
        Output("studies-status", "children"),
        Input({"rename-study": ALL}, "value"),
        State("studies-current", "data"),
        prevent_initial_call=True,
    )
    def rename(_: list[str], current: str | None) -> Any:
        # Laying the list out triggers nothing; only the box that was typed in counts.
        if not ctx.triggered_id or len(ctx.triggered) > 1:
            return no_update
        try:
            return _rename(services, ctx.triggered_id["rename-study"], ctx.triggered[0]["value"])
        except InputError as error:
            return message(str(error), "error")
        finally:
            _update_header(services, current)

    # Not callbacks: Dash would drop one deletion for the next.
    @app.server.post("/studies/delete")
    def delete() -> Any:
        entry = services.delete(flask.request.get_json()["study"])
        is_example = entry.id in EXAMPLE_IDS
        said = f"“{entry.name}” was {'reset' if is_example else 'deleted'}."
        offer = {"folder": entry.folder, "said": said, "seconds": UNDO_SECONDS}
        row = [html.Td(said, colSpan=4, className="study-gone")]
        return _answer(services, entry, row, offer=offer, is_example=is_example)

    @app.server.post("/studies/undo")
    def undo() -> Any:
        entry = services.undo_delete(flask.request.get_json()["folder"])
        return _answer(services, entry, _cells(services, entry, is_open=False))


def _answer(services: Services, entry: Entry, row: list[html.Td], **more: Any) -> flask.Response:
    """Only the study's own row changes, so that no other moves under the pointer."""
    props = {
        _row_id(entry): {"children": row},
        "study": {"options": options(services.study_names())},
    }
    answer = {"study": entry.id, "props": props, **more}
    return flask.Response(to_json_plotly(answer), mimetype="application/json")


def _rename(services: Services, study: str, typed: str | None) -> Any:
    name = " ".join((typed or "").split())[:LONGEST_NAME]
    if not name:
        raise InputError("A study needs a name, so it keeps the one it had.")
    if (study, name) in {(entry.id, entry.name) for entry in services.store.entries()}:
        return no_update
    services.store.edit(study, lambda _: {"name": name})
    return message(f"Saved as “{name}”.")


def _update_header(services: Services, current: str | None) -> None:
    if current is not None:
        set_props("study", {"options": options(services.study_names())})


def _list(services: Services, current: str | None) -> Any:
    titles = ["Name (click to change)", "Samples × genes", "Last used", ""]
    head = html.Thead(html.Tr([html.Th(title, scope="col") for title in titles]))
    entries = services.store.entries()
    rows = [html.Tr(_cells(services, e, e.id == current), id=_row_id(e)) for e in entries]
    listed = html.Div(html.Table([head, html.Tbody(rows)]), className="table")
    return [listed, message(_HELD_UP, "warning")] if services.eraser.held_up else listed


def _row_id(entry: Entry) -> str:
    return f"study-row-{entry.id}"


def _cells(services: Services, entry: Entry, is_open: bool) -> list[html.Td]:
    name = dcc.Input(entry.name, id={"rename-study": entry.id}, debounce=True)
    word = "Reset" if entry.id in EXAMPLE_IDS else "Delete"
    offer = [
        html.Span("On screen", className="muted") if is_open else _link(entry.id, "Open"),
        button(word, kind="quiet", data_action="askToDelete"),
    ]
    loss = "Its groups and edits will be erased." if word == "Reset" else "Its groups go with it."
    if frozen := sum(k.source == entry.id for k in services.store.classifiers.listed().values()):
        loss = f"Its groups, edits and {counted(frozen, 'frozen classifier')} will be erased."
    question = [
        html.Span([f"{word} “", html.B(), f"”? {loss}"]),
        button(word, kind="danger", data_action="deleteStudy", data_study=entry.id, data_once=""),
        button("Keep", data_action="stopAsking", data_once=""),
    ]
    about = _about(entry.id)
    label = html.Label([html.Span("Name", className="unseen"), name])
    actions = [html.Div(offer), html.Div(question, className="study-question", hidden=True)]
    return [
        html.Td([label, about and html.Small(about)]),
        html.Td(f"{entry.n_samples:,} × {entry.n_genes:,}"),
        html.Td(datetime.fromtimestamp(entry.opened).strftime("%Y-%m-%d %H:%M")),
        html.Td(actions, className="study-actions"),
    ]


def _link(study: str, text: str) -> html.A:
    return html.A(text, href=f"?study={study}", title=_about(study))


def _about(study: str) -> str | None:
    example = EXAMPLE_IDS.get(study)
    return None if example is None else f"{example.shows}. Data: {example.credit}."
