"""The samples on two axes, coloured by subtype."""

from typing import Any

import numpy as np
import pandas as pd

from core.analysis.partition import UNASSIGNED, Partition
from core.embeddings import Embedding
from dashboard.figures import theme
from dashboard.figures.theme import Figure, Style, text, typed

# More points than this are drawn by WebGL, and say only their subtype. They are plain dots,
# since a shape or an opacity for each makes every move of the lasso slow.
CROWD = 3000


def subtype_map(
    picture: Embedding,
    names: pd.Index,
    positions: np.ndarray,
    partition: Partition | None,
    picked: np.ndarray,
) -> Figure:
    """`positions` identify the samples to the lasso. Less certain samples are fainter."""
    subtypes = partition.subtypes if partition else ()
    layers = [(each.name, each.members, theme.palette_style(each.colour)) for each in subtypes]
    left = partition.labels.isna().to_numpy() if partition else np.ones(len(names), dtype=bool)
    layers.append((UNASSIGNED if subtypes else "", left, Style(theme.UNLABELLED_COLOUR, "circle")))
    confidence = partition.confidence if partition else np.full(len(names), np.nan)
    size = float(np.clip(26 / len(names) ** 0.2, 3, 11))

    def trace(rank: int, name: str, members: np.ndarray, style: Style) -> dict[str, Any]:
        x, y = picture.coords[members, 0], picture.coords[members, -1]
        sure = confidence[members]
        marker = {"color": style.colour, "size": size, "line": {"width": 0}}
        drawn: dict[str, Any] = {"type": "scattergl", "hoverinfo": "name"}
        if len(names) <= CROWD:
            marker |= {"symbol": style.symbol, "opacity": typed(np.nan_to_num(sure, nan=1))}
            hover = [_hover(*sample, name) for sample in zip(names[members], sure, strict=True)]
            drawn = {"type": "scatter", "hoverinfo": "text", "text": hover}
        return drawn | {
            "mode": "markers",
            "name": text(name),
            "legendrank": rank + 1,
            "x": typed(x),
            "y": typed(y),
            "customdata": positions[members].tolist(),
            "marker": marker,
            "selectedpoints": np.flatnonzero(picked[members]).tolist() if picked.any() else None,
            "selected": {"marker": {"opacity": 1, "size": size + 2}},
            "unselected": {"marker": {"opacity": 0.2}},
        }

    axes = {
        f"{letter}axis": theme.axis(title, showticklabels=False, showgrid=False, showline=True)
        for letter, title in zip("xy", picture.axis_names, strict=False)
    }
    # The largest first, so that it buries no rare one.
    by_size = sorted(enumerate(layers), key=lambda ranked: -ranked[1][1].sum())
    return theme.figure(
        [trace(rank, *layer) for rank, layer in by_size if layer[1].any()],
        dragmode="lasso",
        showlegend=bool(subtypes),
        legend={"orientation": "h", "x": 0, "y": -0.09, "itemclick": False, "font": {"size": 11}}
        | {"itemdoubleclick": False, "itemsizing": "constant"},
        margin={"l": 28, "r": 8, "t": 8, "b": 28},
        **axes,
    )


def _hover(sample: str, confidence: float, subtype: str) -> str:
    sure = "" if np.isnan(confidence) else f"Confidence {confidence:.0%}"
    return "<br>".join(filter(None, [f"<b>{text(sample)}</b>", text(subtype), sure]))
