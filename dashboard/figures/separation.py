"""The picture behind a verdict: every sample along the direction that separates the group."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dashboard.figures import theme
from dashboard.figures.theme import Figure, text, typed

MOST_DOTS = 300
_BINS = 44


def separation(projection: np.ndarray, members: np.ndarray, names: Sequence[str]) -> Figure:
    """Stacked dots, or a histogram for many samples: the group above the line, the rest below."""
    edges = np.histogram_bin_edges(projection, _BINS)
    sides = (("Selected", members, 1, theme.ACCENT), ("The rest", ~members, -1, theme.MUTED))
    traces = []
    for name, side, sign, colour in sides:
        if len(projection) <= MOST_DOTS:
            trace = _dots(projection[side], np.asarray(names)[side], edges, sign)
        else:
            trace = _bars(projection[side], edges, sign)
        traces.append(trace | {"name": name, "marker": {"color": colour} | trace["marker"]})
    xaxis = theme.axis(showgrid=False, showticklabels=False, fixedrange=True)
    xaxis["title"] = {"text": "Samples, lined up to separate the two best", "standoff": 2}
    xaxis["title"]["font"] = {"size": 11, "color": theme.MUTED}
    yaxis = {"range": [-1.12, 1.12], "showgrid": False, "showticklabels": False, "fixedrange": True}
    return theme.figure(
        traces,
        xaxis=xaxis | {"automargin": False},
        yaxis=yaxis | {"zerolinecolor": theme.GRID},
        annotations=[_label(name, sign, colour) for name, _, sign, colour in sides],
        barmode="overlay",
        showlegend=False,
        margin={"l": 58, "r": 2, "t": 2, "b": 20},
    )


def _dots(values: np.ndarray, names: np.ndarray, edges: np.ndarray, sign: int) -> dict[str, Any]:
    order = np.argsort(values)
    bins = np.digitize(values[order], edges[1:-1])
    height = np.arange(len(bins)) - np.searchsorted(bins, bins)
    return {
        "type": "scatter",
        "mode": "markers",
        "x": typed(values[order]),
        "y": typed(sign * (0.13 + 0.87 * height / max(height.max(), 5))),
        "text": [text(name) for name in names[order]],
        "hoverinfo": "text",
        "marker": {"size": 7, "opacity": 0.85, "line": {"color": theme.PAPER, "width": 0.5}},
    }


def _bars(values: np.ndarray, edges: np.ndarray, sign: int) -> dict[str, Any]:
    """Each side is scaled to its own tallest bar, so that a small group stays visible."""
    counts = np.histogram(values, edges)[0]
    return {
        "type": "bar",
        "x": typed((edges[1:] + edges[:-1]) / 2),
        "y": typed(sign * counts / counts.max()),
        "customdata": counts.tolist(),
        "hovertemplate": "%{customdata:,} samples<extra></extra>",
        "marker": {"line": {"width": 0}},
    }


def _label(name: str, sign: int, colour: str) -> dict[str, Any]:
    """In the margin beside its own row, where no dot can lie."""
    place = {"x": 0, "xref": "paper", "xanchor": "right", "y": 0.3 * sign}
    return place | {"text": name, "showarrow": False, "font": {"size": 11, "color": colour}}
