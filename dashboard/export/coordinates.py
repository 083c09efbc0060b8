"""An embedding as a table."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from core.analysis.analysis import PICTURE_AXES, Analysis
from core.analysis.job import Progress
from core.embeddings import METHODS, Embedding
from core.reading.matrix import unique_names
from dashboard.address import View
from dashboard.results.picture import Picture
from dashboard.storage.spreadsheets import table_bytes


def picture_axes(method: str) -> int:
    """As many as the Explore tab computes."""
    return 3 if method in METHODS and not METHODS[method].nested else PICTURE_AXES


def plotted(analysis: Analysis, picture: Picture) -> Embedding:
    """The picture's embedding, with its axes facing as they do on the screen."""
    embedding = analysis.embedding(picture.method, picture.kappa, picture_axes(picture.method))
    return replace(embedding, coords=picture.oriented(embedding.coords))


def coordinate_table(analysis: Analysis, embedding: Embedding) -> pd.DataFrame:
    # Without the share of variance, so that a program finds the same column in every study.
    names = [re.sub(r" \([^)]*%\)$", "", name) for name in embedding.axis_names]
    table = pd.DataFrame(embedding.coords, columns=names)
    table.insert(0, "sample", analysis.names)
    return table


def steps(analysis: Analysis, view: dict[str, Any], selection: Any) -> Iterator[Progress]:
    yield Progress(0, "Embedding")
    table = coordinate_table(analysis, plotted(analysis, Picture.of(View(view), analysis)))
    if (members := analysis.members(selection)).any():
        table["selected"] = members
    yield Progress(1, result=table)


def write(analysis: Analysis, view: View, coordinates: pd.DataFrame, path: Path) -> None:
    columns = analysis.all_columns.iloc[analysis.samples].reset_index(drop=True)
    table = pd.concat([coordinates, columns], axis="columns")
    path.write_bytes(table_bytes(table.set_axis(unique_names(table.columns), axis=1), path.suffix))


def shown_methods(analysis: Analysis, picture: Picture) -> list[str]:
    """The six, less those that lack labels, and the plotted one if it is not among them."""
    labelled = len(analysis.classes.names) > 1
    six = [m.name for m in METHODS.values() if m.standard and (labelled or not m.uses_labels)]
    return list(dict.fromkeys([*six, picture.method]))
