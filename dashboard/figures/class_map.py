"""The samples on two axes, in layers of one colour each, for a lasso to pick from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from core.common.arrays import evenly
from core.embeddings import Embedding
from dashboard.figures import theme
from dashboard.figures.theme import Figure, Style, text, typed

# More samples than this are painted as a picture, since Plotly redraws every point for each move
# of the lasso. About so many of them are points as well, for the legend, and say only their layer.
CROWD, POINTS_IN_A_CROWD = 3000, 1500
PIXELS, SHADES, UNPICKED = (190, 110), 5, 0.2
# About that of a pixel, so that no sample looks more important for being a point.
SIZE_IN_A_CROWD = 3
UNCLASSED = Style(theme.UNLABELLED_COLOUR, "circle")


@dataclass(frozen=True)
class Layer:
    """`outlined` points are ringed in ink. `settings` go to Plotly's trace."""

    name: str
    members: np.ndarray
    style: Style
    outlined: bool = False
    settings: dict[str, Any] = field(default_factory=dict)


def point_size(count: int) -> float:
    return float(np.clip(26 / count**0.2, 3, 11))


def class_map(
    picture: Embedding,
    positions: np.ndarray,
    layers: Sequence[Layer],
    opacity: np.ndarray,
    hover: Sequence[Sequence[str]] | None,
    picked: np.ndarray,
) -> Figure:
    """`positions` identify the samples to the lasso. `hover` has each one's lines of plain text."""
    crowd, layers = len(positions) > CROWD, [layer for layer in layers if layer.members.any()]

    def trace(layer: Layer) -> dict[str, Any]:
        rows, size = np.flatnonzero(layer.members), point_size(len(positions))
        if crowd:
            rows = rows[evenly(len(rows), POINTS_IN_A_CROWD // len(layers) + 1)]
            size = size if layer.outlined else SIZE_IN_A_CROWD
        ring = {"width": size / 6, "color": theme.INK} if layer.outlined else {"width": 0}
        marker = {"color": layer.style.colour, "symbol": layer.style.symbol, "size": size}
        drawn: dict[str, Any] = {"hoverinfo": "name"}
        if hover is not None:
            drawn = {"hoverinfo": "text", "text": [_tip(hover[row]) for row in rows.tolist()]}
        return drawn | {
            "type": "scatter",
            "mode": "markers",
            "name": text(layer.name),
            "x": typed(picture.coords[rows, 0]),
            "y": typed(picture.coords[rows, -1]),
            "customdata": positions[rows].tolist(),
            "marker": marker | {"opacity": typed(opacity[rows]), "line": ring},
            "selectedpoints": np.flatnonzero(picked[rows]).tolist() if picked.any() else None,
            "selected": {"marker": {"opacity": 1, "size": size if crowd else size + 2}},
            "unselected": {"marker": {"opacity": UNPICKED}},
            **layer.settings,
        }

    axes = {
        f"{letter}axis": theme.axis(
            title, showticklabels=False, showgrid=False, showline=True, ticks=""
        )
        for letter, title in zip("xy", picture.axis_names, strict=False)
    }
    traces, places = [trace(layer) for layer in layers], picture.coords[:, [0, -1]]
    everyone = None
    if crowd:
        shown = np.where(picked, 1, UNPICKED) if picked.any() else opacity
        traces.insert(0, _painted(places, layers, shown))
        # The lasso is laid over these; see assets/widgets/sampleMap.js.
        x, y = map(typed, places.T)
        everyone = {"x": x, "y": y, "samples": typed(positions, "i4")}
    return theme.figure(
        traces,
        meta=everyone,
        dragmode="lasso",
        showlegend=any(layer.name for layer in layers),
        legend={"orientation": "h", "x": 0, "y": -0.09, "itemclick": False, "font": {"size": 11}}
        | {"itemdoubleclick": False, "itemsizing": "constant" if crowd else "trace"},
        margin={"l": 28, "r": 8, "t": 8, "b": 28},
        **axes,
    )


def _painted(places: np.ndarray, layers: Sequence[Layer], opacity: np.ndarray) -> dict[str, Any]:
    """A heatmap of small pixels, each in the colour of its boldest sample."""
    low, step = places.min(axis=0), np.ptp(places, axis=0) / np.subtract(PIXELS, 1)
    step[step == 0] = 1
    across, up = np.rint((places - low) / step).astype(int).T
    shades = np.clip(np.rint(opacity * SHADES).astype(int), 1, SHADES) - 1
    codes = np.full(PIXELS[::-1], np.nan)
    for number, layer in enumerate(layers):
        at = up[layer.members], across[layer.members]
        np.fmax.at(codes, at, shades[layer.members] * len(layers) + number)
    colours = [
        theme.translucent(layer.style.colour, shade / SHADES)
        for shade in range(1, SHADES + 1)
        for layer in layers
    ]
    return {
        "type": "heatmap",
        "z": typed(codes),
        **dict(zip(("x0", "y0", "dx", "dy"), [*low.tolist(), *step.tolist()], strict=True)),
        "zmin": 0,
        "zmax": len(colours) - 1,
        "colorscale": [[code / (len(colours) - 1), each] for code, each in enumerate(colours)],
        "showscale": False,
        "hoverinfo": "skip",
    }


def _tip(lines: Sequence[str]) -> str:
    title, *rest = (text(line) for line in lines if line)
    return "<br>".join([f"<b>{title}</b>", *rest])
