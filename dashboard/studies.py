"""The list of stored studies, where they are reopened, renamed and deleted."""

from datetime import datetime
from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update, set_props

from core.errors import InputError
from dashboard.page import open_study
from dashboard.services import EXAMPLE_IDS, Services
from dashboard.storage.store import Entry
from dashboard.widgets import button, message, options, table

LONGEST_NAME = 200


def opener() -> html.Button:
    tip = "Reopen, rename or delete your studies"
    return button("Manage", "studies-open", "quiet", title=tip, data_action="showStudies")


def dialog(services: Services) -> html.Dialog:
    close = button("Close", data_action="closeDialog")
    kept = f"Saved as they change, for your account alone, in {services.store.home.absolute()}"
    parts = [
        html.Header([html.H2("Your studies", id="studies-title"), close]),
        html.Div(id="studies-list"),
        html.Div(id="studies-status", role="status"),
        html.P(kept, className="muted"),
    ]
    named: dict[str, Any] = {"aria-labelledby": "studies-title"}
    return html.Dialog(parts, id="studies", className="dialog", **named)


def unopenable(services: Services, error: InputError) -> html.Div:
    """The whole page, when the study asked for cannot be shown: the way to the others stays."""
    actions = [*(_link(id, name) for id, name in services.study_names().items()), opener()]
    parts = [html.H2("This study cannot be opened"), message(str(error), "error")]
    stores = [dcc.Store(name) for name in ("go-to", "toast", "studies-current")]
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

    @app.callback(
        Input({"delete-study": ALL}, "n_clicks"),
        State("studies-current", "data"),
        prevent_initial_call=True,
    )
    def delete(_: list[int], current: str | None) -> None:
        if not ctx.triggered_id or not ctx.triggered[0]["value"]:
            return
        study = ctx.triggered_id["delete-study"]
        try:
            services.delete(study)
        except InputError as error:
            set_props("studies-status", {"children": message(str(error), "error")})
            return
        if current in (study, None):
            open_study(services.entry(None).id)
        set_props("studies-list", {"children": _list(services, current)})
        set_props("studies-status", {"children": message("Deleted, with all that was computed.")})
        _update_header(services, current)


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
    rows = [_row(entry, entry.id == current) for entry in services.store.entries()]
    return table(["Name (click to change)", "Samples × genes", "Last used", ""], rows)


def _row(entry: Entry, is_open: bool) -> list[Any]:
    name = dcc.Input(entry.name, id={"rename-study": entry.id}, debounce=True)
    word = "Reset" if entry.id in EXAMPLE_IDS else "Delete"
    offer = [
        html.Span("On screen", className="muted") if is_open else _link(entry.id, "Open"),
        button(word, kind="quiet", data_action="askToDelete"),
    ]
    confirmation = [
        button(
            f"{word}, with its groups",
            {"delete-study": entry.id},
            "danger",
            data_action="stopAsking",
            data_once="",
        ),
        button("Keep", data_action="stopAsking", data_once=""),
    ]
    about = _about(entry.id)
    used = datetime.fromtimestamp(entry.opened).strftime("%Y-%m-%d %H:%M")
    return [
        [html.Label([html.Span("Name", className="unseen"), name]), about and html.Small(about)],
        f"{entry.n_samples:,} × {entry.n_genes:,}",
        used,
        html.Td([html.Div(offer), html.Div(confirmation, hidden=True)], className="study-actions"),
    ]


def _link(study: str, text: str) -> html.A:
    return html.A(text, href=f"?study={study}", title=_about(study))


def _about(study: str) -> str | None:
    example = EXAMPLE_IDS.get(study)
    return None if example is None else f"{example.shows}. Data: {example.credit}."
