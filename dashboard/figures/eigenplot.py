"""The eigenplot: samples on two or three axes of an embedding."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dashboard.figures import theme
from dashboard.figures.theme import Figure, Style, text, typed

# In standard deviations: such an ellipse holds 95% of a Gaussian class.
_ELLIPSE_RADIUS = np.sqrt(-2 * np.log(0.05))


@dataclass(frozen=True)
class Layer:
    """Samples drawn alike: one class, or with `values`, all that have a number to show."""

    name: str
    rows: np.ndarray
    style: Style
    values: np.ndarray | None = None
    is_class: bool = False

    def part(self, which: np.ndarray) -> "Layer":
        values = None if self.values is None else self.values[which]
        return replace(self, rows=self.rows[which], values=values)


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
    if coords.shape[1] == 3:
        # Plotly's z is up. With the second axis there, the first view resembles the 2D picture.
        coords, axis_names = coords[:, [0, 2, 1]], [axis_names[axis] for axis in (0, 2, 1)]
    traces = [] if edges is None else [_edge_trace(coords, edges)]
    if hollow is not None:
        # A legend copies a trace's first point, so that one must be filled.
        layers = [layer.part(np.argsort(hollow[layer.rows], kind="stable")) for layer in layers]
    for layer in layers:
        if ellipses and layer.is_class and len(layer.rows) > coords.shape[1]:
            traces.append(_ellipse_trace(coords[layer.rows], layer))
        trace = _trace(
            coords[layer.rows], mode="markers", name=text(layer.name), legendgroup=layer.name
        )
        trace["marker"] = _marker(layer, coords.shape, hollow)
        trace["showlegend"] = layer.values is None
        if samples is not None:
            trace["customdata"] = typed(samples[layer.rows], "i4")
        if hover is not None:
            trace |= {"text": hover[layer.rows].tolist(), "hoverinfo": "text"}
        traces.append(trace)
    return theme.figure(traces, **_layout(coords, axis_names))


def _trace(points: np.ndarray, **settings: Any) -> dict[str, Any]:
    kind = "scatter3d" if points.shape[1] == 3 else "scatter"
    columns = {name: typed(column) for name, column in zip("xyz", points.T, strict=False)}
    return {"type": kind, "hoverinfo": "skip", "showlegend": False} | columns | settings


def _marker(layer: Layer, shape: tuple[int, ...], hollow: np.ndarray | None) -> dict[str, Any]:
    n_samples, dims = shape
    size = float(np.clip(26 / n_samples**0.2, 4, 12))
    if dims == 3:
        # In 3D Plotly triples sizes, and draws some shapes larger than others.
        size *= {"circle": 0.38, "diamond": 0.42, "square": 0.33, "cross": 0.56}[layer.style.symbol]
    marker: dict[str, Any] = {"color": layer.style.colour, "symbol": layer.style.symbol}
    # A rim parts overlapping points, but would swallow the thin 3D cross.
    rim = 0 if (dims, layer.style.symbol) == (3, "cross") else 0.7
    marker |= {"size": size, "line": {"color": theme.PAPER, "width": rim}}
    if hollow is not None:
        shapes = np.where(hollow[layer.rows], "circle-open", layer.style.symbol)
        marker["symbol"] = shapes.tolist()
        marker["line"]["width"] = 0 if dims == 3 else 1
    if layer.values is not None:
        low, high = np.percentile(layer.values, [1, 99])
        if low == high:
            low, high = layer.values.min(), max(layer.values.max(), low + 1e-6)
        bar = {"title": {"text": text(layer.name), "side": "right"}, "thickness": 10, "len": 0.5}
        marker |= {"color": typed(layer.values), "colorscale": theme.POINT_SCALE}
        marker |= {"cmin": float(low), "cmax": float(high), "colorbar": bar | {"outlinewidth": 0}}
    return marker


def _edge_trace(coords: np.ndarray, edges: np.ndarray) -> dict[str, Any]:
    # A row of NaN lifts the pen between edges.
    lifts = np.full((len(edges), 1, coords.shape[1]), np.nan)
    points = np.concatenate([coords[edges], lifts], axis=1).reshape(-1, coords.shape[1])
    line = {"color": theme.UNLABELLED_COLOUR, "width": 1}
    return _trace(points, mode="lines", line=line, opacity=0.45, name="Neighbour graph")


def _ellipse_trace(points: np.ndarray, layer: Layer) -> dict[str, Any]:
    """An ellipse, or in 3D an ellipsoid whose outline is that ellipse from every side."""
    variances, directions = np.linalg.eigh(np.cov(points.T))
    arms = (directions * np.sqrt(variances.clip(0))).T * _ELLIPSE_RADIUS
    surface = _unit_sphere(points.shape[1]) @ arms + points.mean(axis=0)
    colour = layer.style.colour
    if points.shape[1] == 3:
        look = {"type": "mesh3d", "alphahull": 0, "color": colour, "opacity": 0.1}
    else:
        look = {"mode": "lines", "line": {"color": colour, "width": 1}, "fill": "toself"}
        look["fillcolor"] = theme.translucent(colour, 0.1)
    return _trace(surface, name="Ellipse", legendgroup=layer.name, **look)


def _unit_sphere(dims: int) -> np.ndarray:
    if dims == 2:
        turn = np.linspace(0, 2 * np.pi, 65)
        return np.column_stack([np.cos(turn), np.sin(turn)])
    # Steps of the golden angle spread points evenly.
    height = np.linspace(-1, 1, 700)
    angle, radius = np.pi * (3 - 5**0.5) * np.arange(height.size), np.sqrt(1 - height**2)
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle), height])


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
            "linecolor": theme.GRID,
            "showline": True,
            "mirror": True,
            "zeroline": False,
            "showticklabels": False,
            "showspikes": False,
            "nticks": 6,
        }
        for letter, name in zip("xyz", axis_names, strict=True)
    }
    camera = {"eye": {"x": 0.6, "y": -1.85, "z": 0.5}, "center": {"x": 0, "y": 0, "z": -0.1}}
    scene |= {"aspectmode": "manual", "aspectratio": {"x": 1.25, "y": 1, "z": 1}}
    scene |= {"camera": camera, "dragmode": "turntable"}
    return {"scene": scene, "margin": {"l": 0, "r": 0, "t": 0, "b": 0}}
