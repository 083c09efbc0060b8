"""The volcano and MA plots of a design, and one gene along a number."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from core.common.arrays import evenly
from core.reading.matrix import clipped
from dashboard.figures import theme
from dashboard.figures.gene_values import MOST_POINTS
from dashboard.figures.theme import Figure, text, typed
from dashboard.figures.volcano import HIGHER, LOWER, gene_labels, uncrowded


def change_figure(
    points: pd.DataFrame, titles: dict[str, str], sides: Sequence[str], fold: float, by_mean: bool
) -> Figure:
    """`points` has change, strength, mean, rank, name, gene and strong.

    `sides` name the genes that rise and fall; the second is empty if changes have no direction.
    """
    x, y = ("mean", "change") if by_mean else ("change", "strength")
    # A barely measured gene can have a wild estimate. It is drawn at the edge, as a triangle.
    sizes = points["change"].abs()
    edge = max(sizes.quantile(0.995), sizes[points["rank"] <= 100].max(), fold, 1e-9)
    points = points.assign(exact=points["change"], change=points["change"].clip(-edge, edge))
    reach = 1.12 * edge
    margin = 0.03 * max(np.ptp(points["mean"]), 1e-9)
    ranges = {
        "change": [-reach if sides[1] else 0, reach],
        "strength": [0, 1.08 * max(points["strength"].max(), 1e-9)],
        "mean": [points["mean"].min() - margin, points["mean"].max() + margin],
    }
    points = points.sort_values("rank").assign(x=points[x], y=points[y])
    points["column"] = (points["x"] - np.mean(ranges[x])) / np.ptp(ranges[x])
    # Names need twice the room of those in a narrow, tall figure.
    points["row"] = points["y"] / np.ptp(ranges[y]) / 2
    points = points[uncrowded(points) | (points["rank"] <= 200)]
    strong, rising = points["strong"], points["change"] >= 0
    arrows = ("triangle-down", "triangle-up") if by_mean else ("triangle-left", "triangle-right")
    points["symbol"] = np.select(
        [points["exact"] < -edge, points["exact"] > edge], arrows, "circle"
    )
    traces = [
        _trace(points[~strong], "Other genes", theme.UNLABELLED_COLOUR),
        _trace(points[strong & ~rising], sides[1], LOWER),
        _trace(points[strong & rising], sides[0], HIGHER),
    ]
    traces[0] |= {"showlegend": False}
    # An MA plot's best genes lie in the crowd, so it names the largest changes.
    named = (
        points[strong].sort_values("change", key=abs, ascending=False)
        if by_mean
        else points[strong]
    )
    labels = gene_labels(named.head(40))
    return theme.figure(
        traces,
        xaxis=theme.axis(text(titles[x]), range=ranges[x]),
        yaxis=theme.axis(text(titles[y]), range=ranges[y]),
        annotations=labels if by_mean else [_beside(label) for label in labels],
        shapes=[_rule("y" if by_mean else "x", at) for at in sorted({-fold, fold})],
        showlegend=True,
    )


def trend_figure(
    x: np.ndarray, y: np.ndarray, names: Sequence[str], column: str, title: str
) -> Figure:
    measured = np.flatnonzero(~np.isnan(y))
    shown = measured[evenly(len(measured), MOST_POINTS)]
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": typed(x[shown]),
        "y": typed(y[shown]),
        "text": [text(names[sample]) for sample in shown],
        "hovertemplate": "%{text}<br>%{y:.3~f}<extra></extra>",
        "marker": {"color": theme.PALETTE[0], "size": 6 if len(shown) < 300 else 4, "opacity": 0.8},
    }
    return theme.figure(
        [trace],
        xaxis=theme.axis(text(column), fixedrange=True),
        yaxis=theme.axis(title, fixedrange=True),
    )


def _trace(points: pd.DataFrame, name: str, colour: Any) -> dict[str, Any]:
    marker = {"color": colour, "symbol": points["symbol"].tolist(), "size": 5, "opacity": 0.7}
    return {
        "type": "scatter",
        "mode": "markers",
        "name": text(clipped(name, 32)),
        "x": typed(points["x"]),
        "y": typed(points["y"]),
        "customdata": points["gene"].tolist(),
        "text": [text(clipped(gene, 40)) for gene in points["name"]],
        "hovertext": [f"{change:.3g}" for change in points["exact"]],
        "hovertemplate": "%{text}<br>%{hovertext}<extra></extra>",
        "marker": marker | {"line": {"width": 0}},
    }


def _beside(label: dict[str, Any]) -> dict[str, Any]:
    """A name goes on the outer side of its point, where the volcano has room, unless at an edge.

    All are level with their points, so that names which were kept apart stay apart.
    """
    anchor = label["xanchor"]
    left = label["x"] < 0 if anchor == "center" else anchor == "right"
    return label | {
        "xanchor": "right" if left else "left",
        "xshift": -4 if left else 4,
        "yshift": 0,
    }


def _rule(axis: str, at: float) -> dict[str, Any]:
    other = "y" if axis == "x" else "x"
    ends = {f"{axis}0": at, f"{axis}1": at, f"{other}0": 0, f"{other}1": 1, f"{other}ref": "paper"}
    return ends | {"type": "line", "line": {"color": theme.MUTED, "width": 1, "dash": "dot"}}
