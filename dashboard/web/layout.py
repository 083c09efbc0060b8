"""The page around the tabs, and the state that they share."""

import secrets
from dataclasses import asdict
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

import flask
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html

from core.common.errors import InputError
from dashboard.address import View
from dashboard.results.picture import initial_kappa
from dashboard.services import Services
from dashboard.tabs import TITLES
from dashboard.ui.state import SHARED
from dashboard.web import header, studies
from dashboard.web.opening import requested

TABS = {name: import_module(f"dashboard.tabs.{name}.tab") for name in TITLES}
# This tab holds the shared controls, so it is always there; the others are laid out when shown.
_FIRST_TAB = "explore"


def register(app: Dash, services: Services) -> None:
    app.layout = lambda: _layout(services)
    header.register(app, services)
    app.clientside_callback(
        ClientsideFunction("shell", "scope"),
        Output("scope", "data"),
        *(Input(name, "data") for name in ("label-column", "subset", "panel", "revision")),
        Input("metric", "value"),
        State("scope", "data"),
        prevent_initial_call=True,
    )
    app.clientside_callback(
        ClientsideFunction("shell", "passOn"),
        Input("tab", "data"),
        *(Input(name, prop) for name, prop in SHARED.items()),
        State("view", "data"),
    )
    for store, action in {"go-to": "goTo", "toast": "toast"}.items():
        app.clientside_callback(
            ClientsideFunction("shell", action), Input(store, "data"), prevent_initial_call=True
        )
    for name, tab in TABS.items():
        tab.register(app, services)
        if name != _FIRST_TAB:
            _mount_when_shown(app, services, name)


def _mount_when_shown(app: Dash, services: Services, name: str) -> None:
    @app.callback(
        Output(f"{name}-tab", "children"),
        Input(f"{name}-mount", "data"),
        State("scope", "data"),
        prevent_initial_call=True,
    )
    def mount(view: dict[str, Any], scope: dict[str, Any]) -> Any:
        return TABS[name].layout(services.analysis(scope), View(view))


def _layout(services: Services) -> html.Div:
    if flask.request.path != "/_dash-layout":
        # Dash also calls this to check ids, where no study need be opened.
        return html.Div()
    try:
        return _page(services)
    except InputError as error:
        return studies.unopenable(services, error)


def _page(services: Services) -> html.Div:
    analysis, view = requested(services, urlsplit(flask.request.referrer or "").query)
    scope = asdict(analysis.scope)
    shared = {"scope": scope, "kappa": initial_kappa(view), "selection": None}
    stores = {
        "page": secrets.token_hex(8),
        "view": view.settings | {"study": analysis.record.id},
        "tab": view.get("tab", _FIRST_TAB, TABS),
        "scope": scope,
        "label-column": analysis.label,
        **{name: scope[name] for name in ("subset", "panel", "revision")},
        **dict.fromkeys(("selection", "go-to", "toast", "renamed")),
        **{f"{tab}-mount": None for tab in TABS},
        **{f"{tab}-{name}": value for tab in TABS for name, value in shared.items()},
    }
    first = TABS[_FIRST_TAB].layout(analysis, view)
    panes = [
        html.Main(first if name == _FIRST_TAB else None, id=f"{name}-tab", role="tabpanel")
        for name in TABS
    ]
    # A store given None would fire its callbacks as the page loads.
    kept = [dcc.Store(name) if v is None else dcc.Store(name, data=v) for name, v in stores.items()]
    return html.Div([*header.layout(analysis, services), *panes, *kept], id="app")
