"""A clustered heatmap of a few genes, with annotation bars above the samples."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from core.common.arrays import dense
from core.reading.matrix import clipped
from core.samples.labels import UNLABELLED, Classes, encode_labels
from core.stats.scaling import standardised
from dashboard.figures import theme
from dashboard.figures.theme import Figure, Style, text, typed

MOST_SAMPLES = 400
MOST_NAMED_GENES = 60
MOST_NAMED_SAMPLES = 40
MOST_LEGEND_CLASSES = 12
LONGEST_NAME = 18
COLOUR_LIMIT = 2.5
GAP_COLOUR = "#a8a29e"
_KEY: dict[str, Any] = {"type": "scatter", "mode": "markers", "x": [None], "y": [None]}
_KEY |= {"xaxis": "x3", "yaxis": "y4"}
_TREE, _BAR = 0.06, 0.028


@dataclass(frozen=True)
class Bar:
    """A label per sample (None or NaN for none), and the colours of `Analysis.styles`."""

    name: str
    labels: Any
    styles: dict[str, Style]


def heatmap(
    values: Any, samples: Sequence[str], genes: Sequence[str], bars: Sequence[Bar] = ()
) -> Figure:
    """`values` is samples x genes, unscaled; it may be sparse or have gaps.

    Samples are split by the first bar and clustered within its classes. Give it about 14 px a gene.
    """
    bars = [replace(bar, labels=encode_labels(bar.labels, len(samples))) for bar in bars]
    split = bars[0].labels.codes if bars else np.zeros(len(samples), dtype=int)
    shown = _thin(split)
    scores = _z_scores(dense(values[shown]))
    gene_order, gene_tree = _cluster(scores.T, np.zeros(len(genes), dtype=int))
    order, sample_tree = _cluster(scores, split[shown])
    x = _distinct(np.asarray(samples)[shown[order]])
    cells = {
        "type": "heatmap",
        "z": typed(scores[np.ix_(order, gene_order)].T),
        "x": x,
        "y": _distinct(np.asarray(genes)[gene_order]),
        "colorscale": theme.DIVERGING,
        "hoverongaps": False,
        "zmin": -COLOUR_LIMIT,
        "zmax": COLOUR_LIMIT,
        "hovertemplate": "%{y}<br>%{x}<br>%{z:.2f} SD from the gene’s mean<extra></extra>",
        "colorbar": {"title": {"text": "SD from the gene’s mean", "side": "right"}, "len": 0.4}
        | {"thickness": 10, "outlinewidth": 0, "xref": "container", "x": 1, "xanchor": "right"},
    }
    traces = [cells, _tree(gene_tree[::-1], "x2", "y3"), _tree(sample_tree, "x3", "y4")]
    if (gaps := np.isnan(scores[np.ix_(order, gene_order)].T)).any():
        traces += _gap_traces(gaps, x, cells["y"])
    for place, bar in enumerate(bars):
        traces += _bar_traces(bar, place, shown[order], x)
    layout = _layout(len(shown), len(genes), [text(bar.name) for bar in bars])
    ticks = [text(clipped(name, LONGEST_NAME)) for name in np.asarray(genes)[gene_order]]
    layout["yaxis"] |= {"tickmode": "array", "tickvals": cells["y"], "ticktext": ticks}
    if len(shown) < len(samples):
        layout["xaxis"]["title"]["text"] = f"{len(shown):,} of {len(samples):,} samples, at random"
    return theme.figure(traces, **layout)


def _thin(split: np.ndarray) -> np.ndarray:
    """At most `MOST_SAMPLES`, drawn from the classes in turn so that small ones stay whole."""
    shuffled = np.random.default_rng(0).permutation(len(split))
    turn = pd.Series(shuffled).groupby(split[shuffled]).cumcount().to_numpy()
    return np.sort(shuffled[np.argsort(turn, kind="stable")[:MOST_SAMPLES]])


def _z_scores(values: np.ndarray) -> np.ndarray:
    """In sample standard deviations of each gene's measured values; gaps stay gaps."""
    seen = ~np.isnan(values)
    unbiased = np.sqrt(np.maximum(seen.sum(axis=0) - 1, 0) / len(values))
    return np.where(seen, standardised(values) * unbiased, np.nan)


def _cluster(rows: np.ndarray, split: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows in order, by Ward's method within each class; and the trees as (place, height)."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    order: list[int] = []
    branches = []
    for code in sorted(set(split.tolist()), key=lambda code: (code == UNLABELLED, code)):
        members = np.flatnonzero(split == code)
        if len(members) > 1:
            merges = linkage(np.nan_to_num(rows[members]), "ward")
            leaves = leaves_list(merges)
            nodes = [(place + len(order), 0.0) for place in np.argsort(leaves)]
            for left, right, height, _ in merges:
                a, b = nodes[int(left)], nodes[int(right)]
                branches += [a, (a[0], height), (b[0], height), b, (np.nan, np.nan)]
                nodes.append(((a[0] + b[0]) / 2, height))
            members = members[leaves]
        order += members.tolist()
    return np.array(order), np.reshape(branches, (-1, 2)).T


def _distinct(names: Any) -> list[str]:
    """Plotly merges equal labels, so repeats get invisible spaces."""
    seen: Counter[str] = Counter()
    labels = []
    for name in map(text, names):
        labels.append(name + "\u200b" * seen[name])
        seen[name] += 1
    return labels


def _tree(points: np.ndarray, xaxis: str, yaxis: str) -> dict[str, Any]:
    trace = {"type": "scatter", "mode": "lines", "x": typed(points[0]), "y": typed(points[1])}
    look = {"line": {"color": theme.MUTED, "width": 0.7}, "hoverinfo": "skip", "showlegend": False}
    return trace | look | {"xaxis": xaxis, "yaxis": yaxis}


def _gap_traces(gaps: np.ndarray, x: list[str], y: Any) -> list[dict[str, Any]]:
    """A colour of their own: left blank, gaps would look like the white of an average value."""
    cells = {
        "type": "heatmap",
        "z": typed(np.where(gaps, 1, np.nan)),
        "x": x,
        "y": y,
        "colorscale": [[0, GAP_COLOUR], [1, GAP_COLOUR]],
        "showscale": False,
        "hoverongaps": False,
        "hovertemplate": "%{y}<br>%{x}<br>Not detected<extra></extra>",
    }
    return [cells, _KEY | {"name": "Not detected", "marker": _swatch(GAP_COLOUR)}]


def _bar_traces(bar: Bar, place: int, rows: np.ndarray, x: list[str]) -> list[dict[str, Any]]:
    classes: Classes = bar.labels
    names = [*map(text, classes.names), "unlabelled"]
    colours = [*(bar.styles[label].colour for label in classes.names), theme.UNLABELLED_COLOUR]
    codes, count = classes.codes[rows] % len(names), len(names)
    strip = {
        "type": "heatmap",
        "z": typed(codes[None] + 0.5),
        "x": x,
        "y": [place - 0.42, place + 0.42],
        "yaxis": "y2",
        "zmin": 0,
        "zmax": count,
        "colorscale": [[(i + end) / count, c] for i, c in enumerate(colours) for end in (0, 1)],
        "showscale": False,
        "text": [[names[code] for code in codes]],
        "hovertemplate": f"%{{x}}<br>{text(bar.name)}: %{{text}}<extra></extra>",
    }
    present = np.unique(codes)
    # Bars share a palette, so all but the first say whose classes these are.
    owner = f"{text(bar.name)}: " if place else ""
    keys = [
        _KEY | {"name": owner + names[code], "marker": _swatch(colours[code])}
        for code in (present if len(present) <= MOST_LEGEND_CLASSES else ())
    ]
    return [strip, *keys]


def _swatch(colour: str) -> dict[str, Any]:
    return {"color": colour, "symbol": "square", "size": 11}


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
