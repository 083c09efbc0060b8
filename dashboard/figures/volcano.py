"""Every gene's change against the strength of its evidence."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from core.groups.markers import FDR_LIMIT, Markers
from core.reading.matrix import clipped
from dashboard.figures import theme
from dashboard.figures.theme import Figure, text, typed

HIGHER, LOWER = theme.DIVERGING[-1][1], theme.DIVERGING[0][1]
COLOURED_WHEN_DRAWN = 50
_MOST_NAMED = 6
# Genes that would be painted over one another are drawn once.
_GRID = 150


def volcano(markers: Markers, names: Sequence[str]) -> Figure:
    """A drawn group has no p-values, so its height is the moderated t.

    A gene judged by detection is a triangle, at the edge if no fold change points its way.
    """
    table = markers.ranked
    folded = "log2_fold_change" in table
    x = table["log2_fold_change" if folded else "difference"]
    y = table["t"].abs() if markers.drawn else -np.log10(table["p_value"].clip(lower=1e-300))
    detection = table.get("by_detection", pd.Series(False, table.index))
    edge = detection & ~(x * table["effect"] > 0)
    x = x.mask(edge, np.sign(table["effect"]) * 1.1 * x[~edge].abs().max())
    points = pd.DataFrame({"x": x, "y": y, "name": np.asarray(names)[table.index], "edge": edge})
    points = points.assign(detection=detection).dropna()
    reach = 1.2 * max(points["x"].abs().max(), 1e-9), 1.08 * max(points["y"].max(), 1e-9)
    points["column"], points["row"] = points["x"] / reach[0] / 2, points["y"] / reach[1]
    points = points[uncrowded(points) | (table["rank"] <= 200)[points.index]]
    table = table.loc[points.index]
    points = points.assign(hover=_hover_texts(points, table))
    strong = table["rank"] <= COLOURED_WHEN_DRAWN if markers.drawn else table["fdr"] < FDR_LIMIT
    which = f"top {COLOURED_WHEN_DRAWN}" if markers.drawn else f"FDR under {FDR_LIMIT:.0%}"
    traces = [
        _trace(points[~strong], "Other genes", theme.UNLABELLED_COLOUR, 4) | {"showlegend": False},
        _trace(points[strong & (points["x"] < 0)], f"Lower, {which}", LOWER, 6),
        _trace(points[strong & (points["x"] > 0)], f"Higher, {which}", HIGHER, 6),
    ]
    change = "log2 fold change" if folded else "Difference of z-scores"
    if detection.any():
        change += "<br><sup>Triangles: detected more often on one side</sup>"
    height = "Size of the moderated t" if markers.drawn else "−log10 p"
    return theme.figure(
        traces,
        xaxis=theme.axis(change, range=[-reach[0], reach[0]]),
        yaxis=theme.axis(height, range=[0, reach[1]]),
        annotations=gene_labels(points[strong].head(40)),
    )


def _trace(points: pd.DataFrame, name: str, colour: Any, size: int) -> dict[str, Any]:
    marker = {"color": colour, "size": size, "opacity": 0.75, "line": {"width": 0}}
    if points["detection"].any():
        arrows = np.where(points["x"] < 0, "triangle-left", "triangle-right")
        marker["symbol"] = np.where(points["detection"], arrows, "circle").tolist()
        marker["size"] = (size + 3 * points["detection"]).tolist()
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": typed(points["x"]),
        "y": typed(points["y"]),
        "text": [text(name) for name in points["name"]],
        "hovertext": points["hover"].tolist(),
        "hovertemplate": "%{text}<br>%{hovertext}<extra></extra>",
        "marker": marker,
    }


def _hover_texts(points: pd.DataFrame, table: pd.DataFrame) -> list[str]:
    texts = [
        "Differs in detection" if gene.edge else f"{gene.x:.2f}" for gene in points.itertuples()
    ]
    if "by_detection" not in table:
        return texts
    return [
        f"{start}<br>Detected in {gene.detected_group:,} of {gene.size_group:,}, "
        f"against {gene.detected_other:,} of {gene.size_other:,}"
        for start, gene in zip(texts, table.itertuples(), strict=True)
    ]


def uncrowded(points: pd.DataFrame) -> pd.Series:
    """The first gene at each spot. `column` and `row` are shares of the figure's size."""
    return ~(points[["column", "row"]] * _GRID).round().duplicated()


def gene_labels(best: pd.DataFrame) -> list[dict[str, Any]]:
    """Names for the best genes, passing over any that would run into an earlier one."""
    placed: list[Any] = []
    for gene in best.itertuples():
        clear = all(
            abs(gene.column - o.column) > 0.45 or abs(gene.row - o.row) > 0.03 for o in placed
        )
        if clear and len(placed) < _MOST_NAMED:
            placed.append(gene)
    look = {"showarrow": False, "yshift": 10, "font": {"size": 11, "color": theme.INK}}
    return [
        look
        | {"x": gene.x, "y": gene.y, "text": text(clipped(gene.name, 14))}
        | {"xanchor": _anchor(gene.column)}
        for gene in placed
    ]


def _anchor(column: float) -> str:
    """Names near an edge run inward, so that it does not cut them."""
    return "center" if abs(column) < 0.3 else "right" if column > 0 else "left"
