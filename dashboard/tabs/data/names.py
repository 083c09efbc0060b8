"""What the genes were recognised as, and the platform tables that are kept for later studies."""

from typing import Any

from dash import Dash, Input, Output, dcc, html

from core.analysis.analysis import Analysis
from core.analysis.gene_names import naming_sentences, study_names
from core.common.errors import InputError
from core.common.wording import counted
from dashboard.address import View
from dashboard.services import Services
from dashboard.storage import platforms
from dashboard.storage.platforms import Platform
from dashboard.tabs.data.exclusions import with_actions
from dashboard.ui import state
from dashboard.ui.edits import edit_button, serve_edit
from dashboard.ui.undo import save
from dashboard.ui.widgets import card, term

ADVICE = (
    "To name them, drop a table with a column of these identifiers and a column of gene symbols "
    "on the Sample sheet card."
)
KEPT = (
    "A table of probes and symbols names every later study with the same probes. It is kept until "
    "you remove it, or delete the last study that brought or uses it."
)


def layout(analysis: Analysis, view: View) -> Any:
    return card(
        "Gene names",
        html.Div(id="data-platforms", className="stack"),
        dcc.Store("data-platform-removed"),
        lead=html.Span("Recognising the genes…", id="data-naming"),
    )


def register(app: Dash, services: Services) -> None:
    store = services.store

    @app.callback(
        Output("data-naming", "children"),
        Output("data-platforms", "children"),
        state.shared("data"),
        Input("data-platform-removed", "data"),
    )
    def follow(scope: dict[str, Any], _: Any) -> tuple[str, list[Any]]:
        analysis, kept = services.analysis(scope), platforms.kept_platforms(store)
        sentences, offer = naming_sentences(analysis), _offer(analysis, kept)
        if not (offer or study_names(analysis).n_named):
            sentences.append(ADVICE)
        return " ".join(sentences), [*offer, *_listing(kept)]

    @serve_edit(app, services, "use-platform")
    def use(scope: dict[str, Any], key: str) -> state.Props:
        platform = next((each for each in platforms.kept_platforms(store) if each.key == key), None)
        if platform is None:
            raise InputError("That table has been removed. Upload it again.")
        platforms.keep(store, scope["study"], platform)
        what = f"naming the genes by {platform.name}"
        return save(services, scope, what, lambda now: platforms.named_by(platform, now.study))

    @serve_edit(app, services, "unuse-platform")
    def unuse(scope: dict[str, Any]) -> state.Props:
        return save(services, scope, "taking the gene names off", platforms.without_kept_names)

    @serve_edit(app, services, "remove-platform")
    def remove(scope: dict[str, Any], key: str, uploaded: float) -> state.Props:
        platforms.remove_platform(store, key)
        said = state.toast_props("Removed the table. Studies that it has named keep their names.")
        return said | {"data-platform-removed": {"data": [key, uploaded]}}


def _offer(analysis: Analysis, kept: list[Platform]) -> list[Any]:
    study = analysis.record.study
    if named_by := study.uns["reading"].get("named_by"):
        sentence = f"You uploaded {named_by['table']} with another study that has the same probes."
        return [with_actions(sentence, "info", edit_button("Do not use it here", "unuse-platform"))]
    if platform := platforms.fitting_platform(kept, study):
        use = edit_button("Use it here", "use-platform", {"key": platform.key}, kind="primary")
        return [with_actions(f"{platform.name} lists this study’s probes.", "info", use)]
    return []


def _listing(kept: list[Platform]) -> list[Any]:
    if not kept:
        return []
    return [html.H3(term("Tables kept for later studies", KEPT)), html.Div([*map(_line, kept)])]


def _line(platform: Platform) -> html.Div:
    named = platform.table.query("symbol != ''").index
    about = f"Symbols for {counted(len(named), 'probe')}"
    remove = edit_button(
        "Remove",
        "remove-platform",
        {"key": platform.key, "uploaded": platform.uploaded},
        aria_label=f"Remove {platform.name}",
    )
    title = html.Div([html.Strong(platform.name), html.Span(about)], title=platform.name)
    return html.Div([title, remove], className="data-role")
