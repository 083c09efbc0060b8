"""How a callback reads and changes the state that all tabs share."""

from typing import Any

from dash import ClientsideFunction, Dash, Input, State, set_props

from core.analysis.analysis import Analysis

# Properties to set in the page, by component id.
Props = dict[str, dict[str, Any]]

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


def open_study(study_id: str, tab: str | None = None) -> None:
    """Load the page afresh on a study, so that nothing of the last one lingers."""
    set_props("go-to", {"data": {"study": study_id, "tab": tab}})


def gene_option(analysis: Analysis, gene: int) -> dict[str, Any]:
    """A row of `analysis.genes` in the gene search. Its value is its position in the study."""
    row = analysis.genes.iloc[gene]
    detail = row["description"] or (row["id"] if row["id"] != row["name"] else "")
    label = f"{row['name']} · {detail}" if detail else row["name"]
    position = int(analysis.prepared.genes[gene])
    return {"label": label, "value": position, "search": f"{label} {row['id']}"}


def gene_colour_props(analysis: Analysis, gene: int) -> Props:
    option = gene_option(analysis, gene)
    return {"gene": {"options": [option], "value": option["value"]}}


def label_props(column: str | None) -> Props:
    return {"label-column": {"data": column}}


def subset_props(subset: list[str] | None) -> Props:
    """Re-embed the samples that have one value in one column; None goes back to all."""
    return {"subset": {"data": subset}}


def toast_props(text: str, kind: str = "info") -> Props:
    """A passing message; `kind` is "info" or "error". Errors stay until they are closed."""
    return {"toast": {"data": {"text": text, "kind": kind}}}


def apply(props: Props) -> None:
    """From within a callback. An edit returns its `Props` instead."""
    for id, changed in props.items():
        set_props(id, changed)


def toast(text: str, kind: str = "info") -> None:
    apply(toast_props(text, kind))
