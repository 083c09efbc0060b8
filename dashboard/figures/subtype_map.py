"""The samples on two axes, coloured by subtype."""

import numpy as np
import pandas as pd

from core.analysis.partition import UNASSIGNED, Partition
from core.embeddings import Embedding
from dashboard.figures.class_map import CROWD, UNCLASSED, Layer, class_map
from dashboard.figures.theme import Figure, palette_style


def subtype_map(
    picture: Embedding,
    names: pd.Index,
    positions: np.ndarray,
    partition: Partition | None,
    picked: np.ndarray,
) -> Figure:
    """`positions` identify the samples to the lasso. Less certain samples are fainter."""
    subtypes = partition.subtypes if partition else ()
    layers = [Layer(each.name, each.members, palette_style(each.colour)) for each in subtypes]
    left = partition.labels.isna().to_numpy() if partition else np.ones(len(names), dtype=bool)
    layers.append(Layer(UNASSIGNED if subtypes else "", left, UNCLASSED))
    confidence = partition.confidence if partition else np.full(len(names), np.nan)
    hover = None
    if len(names) <= CROWD:
        within = np.select(
            [layer.members for layer in layers], [layer.name for layer in layers], ""
        )
        sure = ("" if np.isnan(share) else f"Confidence {share:.0%}" for share in confidence)
        hover = list(zip(names, within, sure, strict=True))
    return class_map(picture, positions, layers, np.nan_to_num(confidence, nan=1), hover, picked)
