"""The genes that the plots use, and how they differ from those that were asked for."""

from typing import Any

from dash import html

from core.analysis.analysis import Analysis
from core.analysis.record import Panel


def panel_genes(analysis: Analysis, panel: Panel) -> html.Details:
    """Genes that stand in for others are bold."""
    genes = analysis.genes.set_axis(analysis.prepared.genes)
    used = genes.loc[[gene for gene in panel.genes if gene in genes.index]]
    names = dict(zip(genes["id"], genes["name"], strict=True))
    dropped = [names.get(gene, gene) for gene in panel.asked if gene not in set(used["id"])]
    parts: list[Any] = []
    for gene, name in zip(used["id"], used["name"], strict=True):
        parts += [html.B(name) if dropped and gene not in panel.asked else name, ", "]
    summary, lines = "Genes in use", [html.P(parts[:-1])]
    if dropped:
        summary += (
            f": {len(dropped):,} of the {len(panel.asked):,} that you asked for are replaced by "
            "those in bold. Genes picked with every label would separate these samples even in "
            "random data."
        )
        lines.append(html.P(f"Replaced: {', '.join(dropped)}", className="muted"))
    return html.Details([html.Summary(summary), html.Div(lines)], id="panel-genes", open=True)
