"""“Embed with these genes”: a gene panel for Explore and Compare, under the rule on labels."""

from typing import Any

import numpy as np
from dash import Dash

from core.errors import InputError
from core.folds import stratified_split
from core.ranking import RANKINGS, gene_order
from core.wording import counted
from dashboard.analysis import Analysis
from dashboard.edits import serve_edit
from dashboard.genes import ranked
from dashboard.genes.answers import asked, pasted_genes
from dashboard.genes.choice import Choice
from dashboard.page import Props
from dashboard.services import Services
from dashboard.storage.record import Panel, fingerprint

# At most this share of the samples may choose the genes; the others show whether they work.
CHOOSING_SHARE = 0.5


def register(app: Dash, services: Services) -> None:
    @serve_edit(app, services, "panel")
    def embed(scope: dict[str, Any], question: dict[str, Any], pasted: str | None) -> Props:
        analysis, choice = asked(services, question | {"scope": scope})
        own_list = (pasted or "").strip()
        panel = pasted_panel(analysis, own_list) if own_list else ranked_panel(analysis, choice)
        key = fingerprint(panel)[:12]
        services.store.edit(scope["study"], lambda now: {"panels": now.panels | {key: panel}})
        return {"panel": {"data": key}, "tab": {"data": "explore"}}


def pasted_panel(analysis: Analysis, pasted: str) -> Panel:
    rows, _ = pasted_genes(analysis, pasted)
    if len(rows) < 2:
        raise InputError("Fewer than two of the pasted genes are in this study. Check the list.")
    return _panel(analysis, counted(len(rows), "pasted gene"), rows, None)


def ranked_panel(analysis: Analysis, choice: Choice) -> Panel:
    """The table's top genes, unless most samples chose them: then half choose them afresh."""
    rows = ranked.top_genes(ranked.ranking(analysis, choice), choice.top)
    title = f"the top {counted(len(rows), 'gene')} by {RANKINGS[choice.method].title}"
    if not ranked.reads_labels(analysis, choice):
        return _panel(analysis, title, rows, None)
    classes = ranked.revealed(analysis, choice)
    units = analysis.geometry.units(analysis.subjects)
    if np.isin(units, units[classes.labelled]).mean() > CHOOSING_SHARE:
        half, _ = stratified_split(classes.codes, units, CHOOSING_SHARE, np.random.default_rng(0))
        classes = classes.among(half)
        order = gene_order(ranked.evidence(analysis, classes), choice.method, choice.settings)
        rows, title = order[: choice.top], f"{title}, chosen afresh on half of the labels"
    return _panel(analysis, title, rows, np.isin(units, units[classes.labelled]))


def _panel(analysis: Analysis, title: str, rows: np.ndarray, choosers: np.ndarray | None) -> Panel:
    names = [] if choosers is None else analysis.names[choosers].tolist()
    return Panel(title, analysis.prepared.genes[rows].tolist(), names)
