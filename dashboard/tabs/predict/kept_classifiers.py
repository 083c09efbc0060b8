"""The workspace's classifiers: choosing, renaming, removing, saving and uploading them."""

import re
from pathlib import Path
from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update

from core.analysis.analysis import Analysis
from core.common.errors import InputError
from core.prediction.transfer.classifier import load_classifier
from dashboard.address import View
from dashboard.results.replication import CHOSEN, chosen_classifier
from dashboard.services import Services
from dashboard.storage.classifiers import Kept
from dashboard.ui import state
from dashboard.ui.edits import announce, edit_button, serve_edit, undoable
from dashboard.ui.widgets import button, dropdown, field, options, upload_zone

_UPLOAD, _NAME = "other-upload", "other-name"
_NO_CHOICE = "Choose a classifier"


def layout(analysis: Analysis, view: View) -> list[Any]:
    listed, kept = analysis.record.classifiers.listed(), chosen_classifier(analysis, view)
    menu = dropdown(CHOSEN, _titles(listed), kept and kept.id, placeholder=_NO_CHOICE)
    chosen = [field("Kept for all your studies", menu), html.Div(id="other-tools")]
    return [
        html.H2("Classifier"),
        html.Div(chosen, id="other-kept", hidden=not listed),
        upload_zone(_UPLOAD, "Add one from its .json file."),
        dcc.Download("other-download"),
    ]


def register(app: Dash, services: Services) -> None:
    shared = services.store.classifiers
    state.remember(app, CHOSEN)

    @app.callback(
        Output("other-tools", "children"), state.shared("predict"), Input(CHOSEN, "value")
    )
    def show_tools(_: dict[str, Any], id: str | None) -> list[Any]:
        state.apply(_listing(services))
        return _tools(kept) if (kept := shared.get(id or "")) else []

    @app.callback(Input(_UPLOAD, "data"), state.scope_state(), prevent_initial_call=True)
    def upload(batch: str, scope: dict[str, Any]) -> None:
        try:
            add_files(services, scope, services.uploads.files(batch))
        finally:
            services.uploads.discard(batch)

    @app.callback(
        Output("other-download", "data"),
        Input({"other-save": ALL}, "n_clicks"),
        prevent_initial_call=True,
    )
    def download(clicks: list[int | None]) -> Any:
        if not any(clicks):
            return no_update
        kept = shared.named(ctx.triggered_id["other-save"])
        stem = "-".join(re.findall(r"\w+", kept.title))[:80] or "classifier"
        return dcc.send_bytes(shared.file(kept), f"{stem}.json")

    @app.callback(Input({_NAME: ALL}, "value"), State("scope", "data"), prevent_initial_call=True)
    def rename(typed: list[str | None], scope: dict[str, Any]) -> None:
        kept = shared.get(ctx.triggered_id[_NAME]) if ctx.triggered_id else None
        if kept and typed and typed[0] != kept.title:
            shared.rename(kept.id, typed[0] or "")
            details = {"id": kept.id, "title": kept.title}
            back = undoable("rename-classifier", details, what=f"renaming “{kept.title}”")
            announce(services, scope, _changed(services, scope) | back)

    @serve_edit(app, services, "rename-classifier")
    def rename_back(scope: dict[str, Any], id: str, title: str) -> state.Props:
        if id in shared:
            shared.rename(id, title)
        return _changed(services, scope)

    @serve_edit(app, services, "remove-classifier")
    def remove(scope: dict[str, Any], id: str, undoing: bool = False) -> state.Props:
        if (kept := shared.get(id)) is None:
            return _changed(services, scope)
        shared.remove(id)
        if undoing:
            return _changed(services, scope)
        back = undoable("restore-classifier", {"id": id}, what=f"removing “{kept.title}”")
        said = state.toast_props(f"Removed “{kept.title}”. Undo brings it back.")
        return _changed(services, scope) | back | said

    @serve_edit(app, services, "restore-classifier")
    def restore(scope: dict[str, Any], id: str) -> state.Props:
        shared.restore(id)
        if id in shared:
            return _changed(services, scope, id)
        return state.toast_props("It is too late: this classifier has been erased.", "error")


def add_files(services: Services, scope: dict[str, Any], paths: list[Path]) -> None:
    """From within a callback. All are read before any is kept, so a refusal changes nothing."""
    if not paths:
        raise InputError("No file arrived. Choose the .json file that Eigenscope saved.")
    models = [(path.stem.strip() or "Classifier", load_classifier(path)) for path in paths]
    for title, model in models:
        props = added(services, scope, *services.store.classifiers.add(title, model), "adding")
    announce(services, scope, props)


def added(
    services: Services, scope: dict[str, Any], kept: Kept, was: Kept | None, doing: str
) -> state.Props:
    """Chooses the classifier that `SharedClassifiers.add` returned, and offers Undo."""
    props = _changed(services, scope, kept.id)
    if was is None:
        details = {"id": kept.id, "undoing": True}
        return props | undoable("remove-classifier", details, what=f"{doing} “{kept.title}”")
    freed = " It will now stay if its study is deleted." * (kept.source != was.source)
    return props | state.toast_props(f"You have this classifier already, as “{was.title}”.{freed}")


def _changed(services: Services, scope: dict[str, Any], choose: str | None = None) -> state.Props:
    """The empty edit makes a new revision, so that pages and exports ask again."""
    services.store.edit(scope["study"], lambda _: {})
    props = _listing(services)
    props[CHOSEN] |= {"value": choose} if choose else {}
    return props


def _listing(services: Services) -> state.Props:
    listed = services.store.classifiers.listed()
    return {CHOSEN: {"options": options(_titles(listed))}, "other-kept": {"hidden": not listed}}


def _titles(listed: dict[str, Kept]) -> dict[str, str]:
    return {id: kept.title for id, kept in listed.items()}


def _tools(kept: Kept) -> list[Any]:
    box = dcc.Input(kept.title, id={_NAME: kept.id}, debounce=True, autoComplete="off")
    name = html.Label([html.Span("Name of the classifier", className="unseen"), box])
    return [
        button("Save as a file", {"other-save": kept.id}, "quiet", data_once=""),
        edit_button("Remove", "remove-classifier", {"id": kept.id}, kind="quiet"),
        html.Details([html.Summary("Rename"), name]),
    ]
