"""New samples drawn into the eigenplot of the study that a classifier came from."""

from typing import Any

import numpy as np
import pandas as pd

from core.common.arrays import evenly
from dashboard.figures import theme
from dashboard.figures.theme import Figure, Style, text, typed

MOST_POINTS = 3000
_NO_CLASS = Style(theme.UNLABELLED_COLOUR, "circle")


def placement(first: pd.DataFrame, new: pd.DataFrame, styles: dict[str, Style]) -> Figure:
    """Both have a column per axis and `label`; `new` also has `confidence` and `familiar`."""
    axes = list(first.columns.drop("label")[:2])
    new = new.iloc[evenly(len(new), MOST_POINTS)]
    size = float(np.clip(24 / len(new) ** 0.2, 5, 16))
    pale = {"size": float(np.clip(20 / len(first) ** 0.2, 4, 9)), "opacity": 0.4}
    bold = {"size": size, "opacity": 1, "line": {"color": theme.INK, "width": 0.8}}
    traces, keys = [], []
    for name, style in [*styles.items(), (None, _NO_CLASS)]:
        own = first[first["label"] == name if name else first["label"].isna()]
        hover = [f"{text(each)}, of the first study<br>{text(name or '')}" for each in own.index]
        traces.append(_points(own[axes], hover, style, pale))
    for name, style in styles.items():
        own = new[new["label"] == name]
        hollow = Style(style.colour, f"{style.symbol}-open")
        for familiar, look in {True: style, False: hollow}.items():
            part = own[own["familiar"] == familiar]
            rim = {} if familiar else {"line": {"width": 1.5}}
            traces.append(_points(part[axes], _hover(part), look, bold | rim))
        keys.append(_key(name, style))
    titles = {
        f"{letter}axis": theme.axis(
            text(title), showticklabels=False, showgrid=False, showline=True
        )
        for letter, title in zip("xy", [*axes, ""], strict=False)
    }
    return theme.figure(
        [*(trace for trace in traces if trace["text"]), *keys],
        legend={"orientation": "h", "x": 0, "y": -0.09, "font": {"size": 11}}
        | {"itemclick": False, "itemdoubleclick": False},
        margin={"l": 28, "r": 8, "t": 8, "b": 28},
        showlegend=True,
        **titles,
    )


def confidence_text(share: float) -> str:
    return "over 99%" if share > 0.99 else f"{share:.0%}"


def _points(
    coords: pd.DataFrame, hover: list[str], style: Style, look: dict[str, Any]
) -> dict[str, Any]:
    """A picture of one axis, as LDA gives for two classes, is a line."""
    x, y = [*coords.to_numpy().T, np.zeros(len(coords))][:2]
    marker = {"color": style.colour, "symbol": style.symbol} | look
    trace = {"type": "scatter", "mode": "markers", "hoverinfo": "text", "showlegend": False}
    return trace | {"x": typed(x), "y": typed(y), "text": hover, "marker": marker}


def _hover(samples: pd.DataFrame) -> list[str]:
    rows = samples[["label", "confidence", "familiar"]].itertuples()
    return [
        f"<b>{text(name)}</b><br>"
        + (
            f"{text(label)}, {confidence_text(sure)} confidence"
            if familiar
            else "Like none of the classes"
        )
        for name, label, sure, familiar in rows
    ]


def _key(name: str, style: Style) -> dict[str, Any]:
    marker = {"color": style.colour, "symbol": style.symbol, "size": 10}
    empty = {"type": "scatter", "mode": "markers", "x": [None], "y": [None]}
    return empty | {"name": text(name), "marker": marker}
