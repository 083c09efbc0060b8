"""The table of genes as AG Grid shows it: column definitions and rows of text."""

from typing import Any

import numpy as np
import pandas as pd

from core.analysis.settings import RankingOptions
from core.ranking import PARTS, RANKINGS
from dashboard.tabs.genes.query import FILTERS

_PART_TITLES = {"nmi": "NMI", "t": "t", "class_roughness": "Roughness"}
_NUMBER = {
    "type": "rightAligned",
    "filter": "agNumberColumnFilter",
    "filterParams": {"filterOptions": FILTERS, "maxNumConditions": 1, "buttons": ["reset"]},
}
_LARGEST_FIRST = {"sortingOrder": ["desc", "asc", None]}


def column_definitions(table: pd.DataFrame, choice: RankingOptions, described: bool) -> list[Any]:
    ranking = RANKINGS[choice.method]
    better = "Larger" if ranking.larger_is_better else "Smaller"
    stays = (
        f"How often the gene is in the top {choice.top} when the ranking is repeated on random "
        "halves of the labelled samples. Lucky genes drop out; real ones stay."
    )
    # The column cuts long names, so the tooltip gives the name in full, then the identifier.
    both = "params.value + (params.data.id == params.value ? '' : ' · ' + params.data.id)"
    name = {"field": "name", "headerName": "Gene", "pinned": "left"}
    tooltip = {"tooltipValueGetter": {"function": f"params.data ? {both} : ''"}}
    description = {"field": "description", "headerName": "Description", "flex": 1, "minWidth": 150}
    own = [_number("score", "Score", f"{ranking.description} {better} is better.")]
    own += [_number("stability", "Stays on top", stays) | _LARGEST_FIRST] * ("stability" in table)
    own += [_number(p, _PART_TITLES.get(p, p.title()), PARTS[p]) for p in table if p in PARTS]
    others = [
        _number(f"rank_{method}", other.title, f"Rank under {other.title}. {other.description}")
        for method, other in RANKINGS.items()
        if f"rank_{method}" in table
    ]
    groups = {
        f"{ranking.title} ranking": own,
        "Detected in": _by_class(table, "detected_", "How many samples have a value,"),
        "Rank under": others,
        "Class mean": _by_class(table, "mean_", "Mean of the measured, normalised values"),
    }
    return [
        _number("rank", "#", "The gene's rank; 1 is best.") | {"pinned": "left", "width": 62},
        name | tooltip | {"width": 132, "cellClass": "genes-name"},
        description | {"tooltipField": "description", "hide": not described},
        *({"headerName": title, "children": own} for title, own in groups.items() if own),
    ]


def row_texts(table: pd.DataFrame, rows: np.ndarray) -> list[dict[str, Any]]:
    texts = {name: _texts(name, column.to_numpy()[rows]) for name, column in table.items()}
    return [dict(zip(texts, cells, strict=True)) for cells in zip(*texts.values(), strict=True)]


def _by_class(table: pd.DataFrame, prefix: str, what: str) -> list[dict[str, Any]]:
    return [
        _number(column, label, f"{what} over the labels of {label} that are in use.")
        | _LARGEST_FIRST
        for column in table
        if (label := column.removeprefix(prefix)) != column
    ]


def _number(field: str, title: str, definition: str) -> dict[str, Any]:
    width = min(
        max(62, 24 + sum(11 if c in "mMwW" else 8 if c.isupper() else 6 for c in title)), 150
    )
    heading = {"field": field, "headerName": title, "headerTooltip": definition}
    return _NUMBER | heading | {"width": width, "minWidth": 56}


def _texts(name: str, values: np.ndarray) -> list[str]:
    if values.dtype.kind == "i":
        return [f"{value:,}" for value in values.tolist()]
    if values.dtype.kind != "f":
        return values.tolist()
    if name == "stability":
        return ["…" if np.isnan(value) else f"{value:.0%}" for value in values.tolist()]
    return [_rounded(value).replace("-", "−") for value in values.tolist()]


def _rounded(value: float) -> str:
    size = abs(value)
    if np.isnan(size):
        return ""
    if size >= 1e6:
        return f"{value:.1e}"
    return f"{value:,.{0 if size >= 1000 else 1 if size >= 100 else 2 if size >= 10 else 3}f}"
