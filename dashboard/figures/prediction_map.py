"""The samples on two axes, coloured by their labels and predictions."""

from typing import Any

import numpy as np
import pandas as pd

from core.embeddings import Embedding
from core.prediction.within import percent
from dashboard.figures import theme
from dashboard.figures.class_map import CROWD, UNCLASSED, Layer, class_map, point_size
from dashboard.figures.theme import Figure, Style

FAINTEST = 0.25


def prediction_map(
    picture: Embedding,
    positions: np.ndarray,
    table: pd.DataFrame,
    styles: dict[str, Style],
    picked: np.ndarray,
) -> Figure:
    """`table` is as `Predictions.table`. Labelled samples are ringed, unless all are."""
    known, familiar = table["given"].notna().to_numpy(), table["familiar"].to_numpy()
    shown = table["given"].fillna(table["label"]).to_numpy()
    layers = [Layer("", pd.isna(shown), UNCLASSED, settings={"showlegend": False})]
    layers += [Layer(name, (shown == name) & familiar, style) for name, style in styles.items()]
    layers += [
        Layer(name, (shown == name) & known, style, True, {"showlegend": False})
        for name, style in styles.items()
        if not known.all()
    ]
    layers.append(Layer("Unfamiliar", ~familiar, Style(theme.MUTED, "x")))
    sure = FAINTEST + (1 - FAINTEST) * table["confidence"].fillna(1).to_numpy() ** 3
    hover = list(map(_lines, table.itertuples())) if len(table) <= CROWD else None
    figure = class_map(
        picture, positions, layers, np.where(known | ~familiar, 1, sure), hover, picked
    )
    figure["data"] += _doubts(picture, table["doubtful"].to_numpy())
    figure["layout"]["annotations"] = [
        _flag(picture.coords[row], table["label_next"].iat[row])
        for row in np.flatnonzero(table["label_next"].notna())
    ]
    return figure


def _lines(row: Any) -> list[str]:
    guess = pd.notna(row.label) and f"{row.label}, {percent(row.confidence)} confident"
    if pd.notna(row.given):
        return [row.Index, f"Labelled {row.given}", f"Looks like {guess}" if row.doubtful else ""]
    if not row.familiar:
        return [row.Index, "Like none of the labelled samples", f"Nearest to {row.label}"]
    return [row.Index, f"Predicted {guess}" if guess else ""]


def _doubts(picture: Embedding, doubtful: np.ndarray) -> list[dict[str, Any]]:
    marker = {"color": "rgba(0,0,0,0)", "size": 2 * point_size(len(doubtful))}
    ring = {
        "type": "scatter",
        "mode": "markers",
        "name": "Label looks wrong",
        "hoverinfo": "skip",
        "x": theme.typed(picture.coords[doubtful, 0]),
        "y": theme.typed(picture.coords[doubtful, -1]),
        "marker": marker | {"line": {"width": 1.5, "color": theme.INK}},
    }
    return [ring] if doubtful.any() else []


def _flag(place: np.ndarray, turn: int) -> dict[str, Any]:
    at = {"x": float(place[0]), "y": float(place[-1]), "ax": 13, "ay": -15, "standoff": 5}
    return at | {
        "text": f"<b>{turn}</b>",
        "arrowwidth": 1,
        "arrowcolor": theme.MUTED,
        "borderpad": 0,
    }
