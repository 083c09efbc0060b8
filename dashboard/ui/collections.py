"""Adding and removing the gene sets that all studies share."""

from typing import Any

from dash import Dash, Input, Output, html

from core.analysis.analysis import Analysis
from core.analysis.gene_sets import OWN, require_match
from core.common.wording import listed
from core.pathways.collections import title_of
from core.reading import read_gene_sets
from dashboard.services import Services
from dashboard.storage.isolation import isolated
from dashboard.ui import state
from dashboard.ui.edits import announce, edit_button, serve_edit, undoable
from dashboard.ui.undo import save
from dashboard.ui.widgets import upload_zone


def layout(name: str) -> html.Div:
    invitation = "Drop GMT files here to add your own gene sets. All your studies will have them."
    parts = [upload_zone(f"{name}-upload", invitation), html.Ul(id=f"{name}-kept")]
    return html.Div(parts, className="pathways-own")


def register(app: Dash, services: Services, name: str, scope: Input) -> None:
    @app.callback(Output(f"{name}-kept", "children"), scope)
    def list_kept(scope: dict[str, Any]) -> list[Any]:
        record = services.store.load(scope["study"])
        share = edit_button("Share with all studies", "share-gene-sets", kind="quiet")
        own = [_kept(OWN, "no-gene-sets", {}, share)] * bool(record.gene_sets)
        return own + [_kept(t, "remove-collections", {"titles": [t]}) for t in record.collections]

    @app.callback(Input(f"{name}-upload", "data"), state.scope_state(), prevent_initial_call=True)
    def keep(batch: str, scope: dict[str, Any]) -> None:
        try:
            files = services.uploads.files(batch)
            read = [(title_of(path), isolated(read_gene_sets, path)) for path in files]
        finally:
            services.uploads.discard(batch)
        announce(services, scope, _add(services, services.analysis(scope), read))


def serve_edits(app: Dash, services: Services) -> None:
    shared = services.store.collections

    @serve_edit(app, services, "no-gene-sets")
    def remove_own(scope: dict[str, Any]) -> state.Props:
        return save(services, scope, "removing the gene sets", lambda _: {"gene_sets": {}})

    @serve_edit(app, services, "share-gene-sets")
    def share(scope: dict[str, Any]) -> state.Props:
        record = services.store.load(scope["study"])
        title = record.gene_sets and shared.add(f"From {record.name}", record.gene_sets)
        if not title:
            return state.toast_props("All your studies have these gene sets already.")
        services.store.edit(record.id, lambda _: {"gene_sets": {}})
        return undoable("unshare-gene-sets", {"title": title}, what="sharing the gene sets")

    @serve_edit(app, services, "unshare-gene-sets")
    def unshare(scope: dict[str, Any], title: str) -> None:
        sets = dict(shared.get(title, {}))
        services.store.edit(scope["study"], lambda now: {"gene_sets": {**sets, **now.gene_sets}})
        shared.remove(title)

    @serve_edit(app, services, "remove-collections")
    def remove(scope: dict[str, Any], titles: list[str], undoing: bool = False) -> state.Props:
        details = {"tokens": list(map(shared.remove, titles))}
        _renew(services, scope["study"])
        what = f"removing {_quoted(titles)} from all studies"
        return {} if undoing else undoable("restore-collections", details, what=what)

    @serve_edit(app, services, "restore-collections")
    def restore(scope: dict[str, Any], tokens: list[str]) -> None:
        for token in tokens:
            shared.restore(token)
        _renew(services, scope["study"])


def _add(services: Services, analysis: Analysis, read: list[tuple[str, Any]]) -> state.Props:
    """Nothing is kept if a file names none of the genes: it is most likely the wrong file."""
    for _, sets in read:
        require_match(analysis, sets)
    titles = list(filter(None, (services.store.collections.add(*each) for each in read)))
    if not titles:
        return state.toast_props("You have added these gene sets before.")
    _renew(services, analysis.record.id)
    details = {"titles": titles, "undoing": True}
    return undoable("remove-collections", details, what=f"adding {_quoted(titles)}")


def _renew(services: Services, study: str) -> None:
    """An edit that changes nothing, since a new revision is what makes pages ask again."""
    services.store.edit(study, lambda _: {})


def _kept(title: str, edit: str, details: dict[str, Any], *more: Any) -> html.Li:
    remove = edit_button("Remove", edit, details, kind="quiet", aria_label=f"Remove {title}")
    return html.Li([html.Span(title), *more, remove])


def _quoted(titles: list[str]) -> str:
    return listed(f"“{title}”" for title in titles)
