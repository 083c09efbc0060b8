"""A clustered heatmap of a few genes, with annotation bars above the samples."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from core.common.arrays import dense
from core.reading.matrix import clipped
from core.samples.labels import encode_labels
from core.stats.scaling import z_scores
from dashboard.figures import theme
from dashboard.figures.heatmap_parts import (
    LONGEST_NAME,
    MOST_NAMED_SAMPLES,
    Bar,
    bar_keys,
    bar_strip,
    cell_traces,
    cluster,
    distinct,
    thin,
)
from dashboard.figures.theme import Figure, text, typed

MOST_NAMED_GENES = 60
MOST_LEGEND_CLASSES = 12
_TREE, _BAR = 0.06, 0.028


def heatmap(
    values: Any, samples: Sequence[str], genes: Sequence[str], bars: Sequence[Bar] = ()
) -> Figure:
    """`values` is samples x genes, unscaled; it may be sparse or have gaps.

    Samples are split by the first bar and clustered within its classes. Give it about 14 px a gene.
    """
    bars = [replace(bar, labels=encode_labels(bar.labels, len(samples))) for bar in bars]
    split = bars[0].labels.codes if bars else np.zeros(len(samples), dtype=int)
    shown = thin(split)
    scores = z_scores(dense(values[shown]))
    gene_order, gene_tree = cluster(scores.T, np.zeros(len(genes), dtype=int))
    order, sample_tree = cluster(scores, split[shown])
    x, y = distinct(np.asarray(samples)[shown[order]]), distinct(np.asarray(genes)[gene_order])
    ordered = scores[np.ix_(order, gene_order)].T
    place = {"len": 0.4, "xref": "container", "x": 1, "xanchor": "right"}
    cells, *gaps = cell_traces(ordered, np.isnan(ordered), x, y, place)
    traces = [cells, _tree(gene_tree[::-1], "x2", "y3"), _tree(sample_tree, "x3", "y4"), *gaps]
    for row, bar in enumerate(bars):
        # Bars share a palette, so all but the first say whose classes these are.
        keys = bar_keys(bar, shown, f"{text(bar.name)}: " if row else "")
        traces.append(bar_strip(bar, row, shown[order], x))
        traces += keys if len(keys) <= MOST_LEGEND_CLASSES else []
    layout = _layout(len(shown), len(genes), [text(bar.name) for bar in bars])
    ticks = [text(clipped(name, LONGEST_NAME)) for name in np.asarray(genes)[gene_order]]
    layout["yaxis"] |= {"tickmode": "array", "tickvals": y, "ticktext": ticks}
    if len(shown) < len(samples):
        layout["xaxis"]["title"]["text"] = f"{len(shown):,} of {len(samples):,} samples, at random"
    return theme.figure(traces, **layout)


def _tree(points: np.ndarray, xaxis: str, yaxis: str) -> dict[str, Any]:
    trace = {"type": "scatter", "mode": "lines", "x": typed(points[0]), "y": typed(points[1])}
    look = {"line": {"color": theme.MUTED, "width": 0.7}, "hoverinfo": "skip", "showlegend": False}
    return trace | look | {"xaxis": xaxis, "yaxis": yaxis}


def _layout(n_samples: int, n_genes: int, bars: list[str]) -> dict[str, Any]:
    top = 1 - _TREE - len(bars) * _BAR
    named = theme.axis(type="category", showgrid=False, fixedrange=True, ticks="", dtick=1)
    beside = named | {"side": "right", "autorange": "reversed", "anchor": "x"}
    bar_ticks = {"type": "linear", "tickvals": list(range(len(bars))), "ticktext": bars}
    hidden = {"visible": False, "fixedrange": True}
    return {
        "xaxis": named | {"domain": [_TREE, 1], "showticklabels": n_samples <= MOST_NAMED_SAMPLES},
        "yaxis": beside
        | {"domain": [0, top - 0.008], "showticklabels": n_genes <= MOST_NAMED_GENES},
        "yaxis2": beside | {"domain": [top, 1 - _TREE + 1e-6], "visible": bool(bars)} | bar_ticks,
        "xaxis2": hidden | {"domain": [0, _TREE], "autorange": "reversed"},
        "yaxis3": hidden | {"domain": [0, top - 0.008], "range": [n_genes - 0.5, -0.5]},
        "xaxis3": hidden | {"domain": [_TREE, 1], "range": [-0.5, n_samples - 0.5]},
        "yaxis4": hidden | {"domain": [1 - _TREE, 1], "rangemode": "tozero"},
        "margin": {"l": 4, "r": 170, "t": 30, "b": 16},
        "legend": {"orientation": "h", "x": _TREE, "y": 1.005, "yanchor": "bottom"}
        | {"itemclick": False, "itemdoubleclick": False},
    }
