"""The samples on two axes, in layers of one colour each, for a lasso to pick from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from core.embeddings import Embedding
from dashboard.figures import theme
from dashboard.figures.theme import Figure, Style, text, typed

# More points than this are drawn by WebGL, and say only their layer.
CROWD = 3000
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
    size = point_size(len(positions))

    def trace(layer: Layer) -> dict[str, Any]:
        members, rows = layer.members, np.flatnonzero(layer.members).tolist()
        ring = {"width": size / 6, "color": theme.INK} if layer.outlined else {"width": 0}
        marker = {"color": layer.style.colour, "symbol": layer.style.symbol, "size": size}
        drawn: dict[str, Any] = {"type": "scattergl", "hoverinfo": "name"}
        if hover is not None:
            drawn = {"type": "scatter", "hoverinfo": "text", "text": [_tip(hover[r]) for r in rows]}
        return drawn | {
            "mode": "markers",
            "name": text(layer.name),
            "x": typed(picture.coords[members, 0]),
            "y": typed(picture.coords[members, -1]),
            "customdata": positions[members].tolist(),
            "marker": marker | {"opacity": typed(opacity[members]), "line": ring},
            "selectedpoints": np.flatnonzero(picked[members]).tolist() if picked.any() else None,
            "selected": {"marker": {"opacity": 1, "size": size + 2}},
            "unselected": {"marker": {"opacity": 0.2}},
            **layer.settings,
        }

    axes = {
        f"{letter}axis": theme.axis(title, showticklabels=False, showgrid=False, showline=True)
        for letter, title in zip("xy", picture.axis_names, strict=False)
    }
    return theme.figure(
        [trace(layer) for layer in layers if layer.members.any()],
        dragmode="lasso",
        showlegend=any(layer.name for layer in layers),
        legend={"orientation": "h", "x": 0, "y": -0.09, "itemclick": False, "font": {"size": 11}}
        | {"itemdoubleclick": False},
        margin={"l": 28, "r": 8, "t": 8, "b": 28},
        **axes,
    )


def _tip(lines: Sequence[str]) -> str:
    title, *rest = (text(line) for line in lines if line)
    return "<br>".join([f"<b>{title}</b>", *rest])
