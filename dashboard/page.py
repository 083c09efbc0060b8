"""How a callback reads and changes the state that all tabs share."""

from typing import Any

from dash import ClientsideFunction, Dash, Input, State, set_props

from dashboard.analysis import Analysis
from dashboard.services import Services
from dashboard.storage.store import Change

SHARED = {"scope": "data", "kappa": "value", "selection": "data"}


def shared(tab: str, name: str = "scope") -> Input:
    """One of `SHARED`, passed on only while `tab` shows, so that hidden tabs do no work."""
    return Input(f"{tab}-{name}", "data")


def remember(app: Dash, *ids: str, prop: str = "value") -> None:
    """Keep these controls in the address bar and the store. Lay them out with `view.get(id)`."""
    app.clientside_callback(
        ClientsideFunction("view", "remember"),
        *(Input(id, prop) for id in ids),
        prevent_initial_call=True,
    )


def scope_state() -> State:
    return State("scope", "data")


def edit_study(services: Services, scope: dict[str, Any], change: Change) -> None:
    """Save a change to the study; the page then follows it."""
    set_props("revision", {"data": services.store.edit(scope["study"], change)})


def open_study(study_id: str, tab: str | None = None) -> None:
    """Load the page afresh on a study, so that nothing of the last one lingers."""
    set_props("go-to", {"data": {"study": study_id, "tab": tab}})


def show_tab(tab: str) -> None:
    set_props("tab", {"data": tab})


def select(mask: str, origin: list[str] | None = None) -> None:
    """Select samples (see `Analysis.mask_text`). `origin` is the column and value they share."""
    set_props("select", {"data": {"mask": mask, "origin": origin}})


def set_kappa(kappa: int) -> None:
    set_props("kappa", {"value": kappa})


def set_method(method: str) -> None:
    set_props("method", {"value": method})


def set_label(column: str | None) -> None:
    set_props("label-column", {"data": column})


def set_subset(subset: list[str] | None) -> None:
    """Re-embed the samples that have one value in one column; None goes back to all."""
    set_props("subset", {"data": subset})


def set_panel(panel: str | None) -> None:
    """Embed with the genes of `record.panels[panel]`; None goes back to the recipe's."""
    set_props("panel", {"data": panel})


def gene_option(analysis: Analysis, gene: int) -> dict[str, Any]:
    """A row of `analysis.genes` in the gene search. Its value is its position in the study."""
    row = analysis.genes.iloc[gene]
    detail = row["description"] or (row["id"] if row["id"] != row["name"] else "")
    label = f"{row['name']} · {detail}" if detail else row["name"]
    position = int(analysis.prepared.genes[gene])
    return {"label": label, "value": position, "search": f"{label} {row['id']}"}


def colour_by_gene(analysis: Analysis, gene: int) -> None:
    option = gene_option(analysis, gene)
    set_props("gene", {"options": [option], "value": option["value"]})


def toast(text: str, kind: str = "info") -> None:
    """A passing message; `kind` is "info" or "error". Errors stay until they are closed."""
    set_props("toast", {"data": {"text": text, "kind": kind}})
