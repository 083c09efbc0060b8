"""Edits to the open study, which `assets/edits/queue.js` sends one at a time and in order.

They are not callbacks: Dash drops one that is superseded while it waits, and sends the others at
once, so that the earlier can be handled last.
"""

from collections.abc import Callable, Iterable
from typing import Any

import flask
import orjson
from dash import ClientsideFunction, Dash, Input, Output, dcc, html

from core.analysis.record import Record
from dashboard.services import Services
from dashboard.ui import state
from dashboard.ui.state import Props
from dashboard.ui.widgets import button

Handler = Callable[..., Props | None]

_UNDO, _REPLY = "how to undo", "reply"


def serve_edit(app: Dash, services: Services, name: str) -> Callable[[Handler], None]:
    """Decorates `handler(scope, **details)`, which saves the edit or raises `InputError`.

    A refusal shows in the element `NAME-refusal` if there is one, and else as a toast.
    """

    def serve(handler: Handler) -> None:
        @app.server.post(f"/edits/{name}", endpoint=f"edit {name}")
        def answer() -> Any:
            asked = flask.request.get_json()
            props = handler(asked["scope"], **asked["details"]) or {}
            return _answer(services, asked["scope"], props)

    return serve


def edit_button(
    text: str,
    name: str,
    details: dict[str, Any] | None = None,
    reads: dict[str, str] | None = None,
    **attributes: Any,
) -> html.Button:
    """Sends the edit `name`. `reads` gives further details as "id.property", read on the click."""
    edit = orjson.dumps({"name": name, "details": details or {}, "reads": reads or {}}).decode()
    return button(text, data_action="edit", data_edit=edit, data_once="", **attributes)


def reply(**values: Any) -> Props:
    """For a handler to return: `values` go to the script that sent the edit."""
    return {_REPLY: values}


def undoable(
    name: str,
    details: dict[str, Any],
    offer: Props | None = None,
    *,
    what: str = "the last change",
    topic: str | None = None,
    withdrawn: Props | None = None,
) -> Props:
    """For a handler to return: the edit `name`, with `details`, takes this one back.

    The page keeps these in one list. The header's Undo takes the last, and says `what` that is; an
    `undo_button` takes the last of its `topic`, which is `name` unless given. `offer` is set
    whenever this is the last of its topic, and `withdrawn` once it is undone.
    """
    shown = {"offer": offer, "withdrawn": withdrawn, "what": what}
    return {_UNDO: {"name": name, "details": details, "topic": topic or name, **shown}}


def undo_button(topic: str | None = None, **attributes: Any) -> html.Button:
    return button("Undo", data_action="undoEdit", data_topic=topic, data_once="", **attributes)


def header_undo() -> list[Any]:
    return [undo_button(id="undo", hidden=True), dcc.Store("saved-edit")]


def announce(services: Services, scope: dict[str, Any], props: Props) -> None:
    """From within a callback that changed the study: what `serve_edit` does with its `props`."""
    state.apply({"saved-edit": {"data": _answer(services, scope, props)}})


def register(app: Dash) -> None:
    app.clientside_callback(
        ClientsideFunction("edits", "saved"), Input("saved-edit", "data"), prevent_initial_call=True
    )


def _answer(services: Services, scope: dict[str, Any], props: Props) -> dict[str, Any]:
    return {
        "undo": props.get(_UNDO),
        "reply": props.get(_REPLY),
        "props": {id: each for id, each in props.items() if id not in (_UNDO, _REPLY)},
        "revision": services.store.entry(scope["study"]).revision,
    }


class Mirror:
    """Controls that show part of the record, as `props(record)` has it.

    A change is sent as the edit `name`, with `control` and `value`. Once no edit is waiting they
    show what is stored, be that a refusal's old value or another window's new one.
    """

    def __init__(
        self, tab: str, name: str, controls: Iterable[str], props: Callable[[Record], Props]
    ) -> None:
        self._tab, self._name, self._controls, self._props = tab, name, list(controls), props
        self._id = f"{tab}-{name}-stored"

    def layout(self, record: Record) -> dcc.Store:
        return dcc.Store(self._id, data=self._stored(record))

    def register(self, app: Dash, services: Services) -> None:
        @app.callback(Output(self._id, "data"), state.shared(self._tab), prevent_initial_call=True)
        def follow(scope: dict[str, Any]) -> dict[str, Any]:
            return self._stored(services.store.load(scope["study"]))

        app.clientside_callback(
            ClientsideFunction("edits", "mirror"),
            Input(self._id, "data"),
            *(Input(id, "value") for id in self._controls),
        )

    def _stored(self, record: Record) -> dict[str, Any]:
        return {"name": self._name, "revision": record.revision, "props": self._props(record)}
