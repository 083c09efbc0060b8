"""The eigenplot: samples on two or three axes of an embedding."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dashboard.figures import theme
from dashboard.figures.theme import Figure, Style, text, typed

# The share of a Gaussian class that its ellipse holds is 95%: chi-square quantiles in 2D and 3D.
_ELLIPSE_RADIUS = {2: 5.991**0.5, 3: 7.815**0.5}


@dataclass(frozen=True)
class Layer:
    """Samples drawn alike: one class, or with `values`, all that have a number to show."""

    name: str
    rows: np.ndarray
    style: Style
    values: np.ndarray | None = None
    is_class: bool = False


def eigenplot(
    coords: np.ndarray,
    axis_names: Sequence[str],
    layers: Sequence[Layer],
    *,
    samples: np.ndarray | None = None,
    hover: np.ndarray | None = None,
    hollow: np.ndarray | None = None,
    edges: np.ndarray | None = None,
    ellipses: bool = False,
) -> Figure:
    """`samples` identifies each row to the lasso, and `hollow` marks rows to draw unfilled."""
    traces = [] if edges is None else [_edge_trace(coords, edges)]
    for layer in layers:
        if ellipses and layer.is_class and len(layer.rows) > coords.shape[1]:
            traces.append(_ellipse_trace(coords[layer.rows], layer))
        trace = _trace(coords[layer.rows], "markers", name=text(layer.name), legendgroup=layer.name)
        trace["marker"] = _marker(layer, coords.shape, hollow)
        trace["showlegend"] = layer.values is None
        if samples is not None:
            trace["customdata"] = typed(samples[layer.rows], "i4")
        if hover is not None:
            trace |= {"text": hover[layer.rows].tolist(), "hoverinfo": "text"}
        traces.append(trace)
    return theme.figure(traces, **_layout(coords, axis_names))


def _trace(points: np.ndarray, mode: str, **settings: Any) -> dict[str, Any]:
    kind = "scatter3d" if points.shape[1] == 3 else "scatter"
    columns = {name: typed(column) for name, column in zip("xyz", points.T, strict=False)}
    return (
        {"type": kind, "mode": mode, "hoverinfo": "skip", "showlegend": False} | columns | settings
    )


def _marker(layer: Layer, shape: tuple[int, ...], hollow: np.ndarray | None) -> dict[str, Any]:
    n_samples, dims = shape
    size = float(np.clip(26 / n_samples**0.2, 4, 12))
    if dims == 3:
        # In 3D Plotly doubles sizes, and draws some shapes larger than others.
        size *= {"circle": 0.68, "diamond": 0.5, "square": 0.6, "cross": 0.85}[layer.style.symbol]
    marker: dict[str, Any] = {"color": layer.style.colour, "symbol": layer.style.symbol}
    marker |= {"size": size, "line": {"color": theme.PAPER, "width": 0.7 if dims == 2 else 0}}
    if hollow is not None:
        shapes = np.where(hollow[layer.rows], "circle-open", layer.style.symbol)
        marker |= {"symbol": shapes.tolist(), "line": {"width": 0 if dims == 3 else 1}}
    if layer.values is not None:
        low, high = np.percentile(layer.values, [1, 99])
        if low == high:
            low, high = layer.values.min(), max(layer.values.max(), low + 1e-6)
        bar = {"title": {"text": text(layer.name), "side": "right"}, "thickness": 10, "len": 0.5}
        marker |= {"color": typed(layer.values), "colorscale": theme.SEQUENTIAL}
        marker |= {"cmin": float(low), "cmax": float(high), "colorbar": bar | {"outlinewidth": 0}}
    return marker


def _lines(paths: np.ndarray, colour: str, width: float, **settings: Any) -> dict[str, Any]:
    """One trace for paths x points x axes; a row of NaN lifts the pen between paths."""
    lifts = np.full((len(paths), 1, paths.shape[2]), np.nan)
    points = np.concatenate([paths, lifts], axis=1).reshape(-1, paths.shape[2])
    return _trace(points, "lines", line={"color": colour, "width": width}, **settings)


def _edge_trace(coords: np.ndarray, edges: np.ndarray) -> dict[str, Any]:
    return _lines(coords[edges], theme.UNLABELLED_COLOUR, 1, opacity=0.45, name="Neighbour graph")


def _ellipse_trace(points: np.ndarray, layer: Layer) -> dict[str, Any]:
    dims = points.shape[1]
    variances, directions = np.linalg.eigh(np.cov(points.T))
    arms = (directions * np.sqrt(variances.clip(0))).T * _ELLIPSE_RADIUS[dims]
    turn = np.linspace(0, 2 * np.pi, 49)[:, None]
    planes = zip(*np.triu_indices(dims, 1), strict=True)
    rings = np.array([np.cos(turn) * arms[a] + np.sin(turn) * arms[b] for a, b in planes])
    trace = _lines(rings + points.mean(axis=0), layer.style.colour, dims - 0.8, opacity=0.6)
    filled = {"fill": "toself", "fillcolor": theme.translucent(layer.style.colour, 0.15)}
    return trace | {"name": "Ellipse", "legendgroup": layer.name} | (filled if dims == 2 else {})


def _layout(coords: np.ndarray, axis_names: Sequence[str]) -> dict[str, Any]:
    if coords.shape[1] == 2:
        margin = {"l": 52, "r": 16, "t": 56, "b": 44}
        return {
            "xaxis": theme.axis(axis_names[0]),
            "yaxis": theme.axis(axis_names[1]),
            "margin": margin,
        }
    scene: dict[str, Any] = {
        f"{letter}axis": {
            "title": {"text": name, "font": {"size": 13, "color": theme.MUTED}},
            "gridcolor": theme.GRID,
            "zeroline": False,
            "showticklabels": False,
            "showspikes": False,
            "nticks": 6,
        }
        for letter, name in zip("xyz", axis_names, strict=True)
    }
    camera = {"eye": {"x": 1.45, "y": 1.2, "z": 0.7}, "center": {"x": 0, "y": 0, "z": -0.14}}
    scene |= {"aspectmode": "cube", "camera": camera, "dragmode": "turntable"}
    return {"scene": scene, "margin": {"l": 0, "r": 0, "t": 0, "b": 0}}
