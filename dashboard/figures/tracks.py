"""Columns of the sheet as bars above a heatmap, in colours that nothing else in it has."""

from collections.abc import Collection, Iterator
from itertools import cycle

import numpy as np
import pandas as pd

from core.analysis.columns import is_continuous, label_choices
from core.reading.matrix import clipped
from core.samples.labels import UNLABELLED, Classes, encode_labels
from dashboard.figures.heatmap_parts import Bar
from dashboard.figures.theme import PALETTE, Style

_SHADES = 5
# Dark enough for five tints of each to be told apart.
_HUES = "#3f007d", "#00441b", "#7f2704", "#08306b", "#67001f"
_LONGEST_CLASS = 32


def track_choices(columns: pd.DataFrame) -> list[str]:
    """Measurements, and classes that are few enough to have a colour each."""
    classes = {
        name for name in label_choices(columns) if 1 < columns[name].nunique() <= len(PALETTE)
    }
    return [name for name in columns if name in classes or is_continuous(columns[name])]


def tracks(columns: pd.DataFrame, samples: np.ndarray, taken: Collection[str]) -> Iterator[Bar]:
    """A bar for each of the whole study's `columns`. The colours `taken` are used last."""
    colours = cycle(sorted(PALETTE, key=lambda colour: colour in taken))
    hues = cycle(_HUES)
    for name in columns:
        column = columns[name].iloc[samples]
        if is_continuous(columns[name]):
            classes, hue = _ranges(column.to_numpy(float, na_value=np.nan)), next(hues)
            shades = [_tint(hue, share) for share in np.linspace(1, 0.15, len(classes.names))[::-1]]
        else:
            classes = _shortened(encode_labels(column, len(column)))
            shades = [next(colours) for _ in classes.names]
        styles = {n: Style(c, "circle") for n, c in zip(classes.names, shades, strict=True)}
        yield Bar(name, classes, styles, "No value")


def _ranges(values: np.ndarray) -> Classes:
    """Fifths of the samples, so that one extreme value does not bleach all the others."""
    known = np.isfinite(values)
    codes = np.full(len(values), UNLABELLED)
    fifths = (pd.Series(values[known]).rank(method="min").to_numpy() - 1) * _SHADES // known.sum()
    codes[known] = np.unique(fifths, return_inverse=True)[1]
    ends = [np.percentile(values[codes == code], [0, 100]) for code in range(codes.max() + 1)]
    names = (" to ".join(dict.fromkeys(map(_number, pair))) for pair in ends)
    return _shortened(Classes(codes, tuple(names)))


def _number(value: float) -> str:
    return (f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}").replace("-", "−")


def _shortened(classes: Classes) -> Classes:
    """Names that come out alike stay apart, by invisible spaces."""
    short = [clipped(name, _LONGEST_CLASS) for name in classes.names]
    names = (name + "\u200b" * short[:at].count(name) for at, name in enumerate(short))
    return Classes(classes.codes, tuple(names))


def _tint(colour: str, share: float) -> str:
    return "#" + bytes(round(255 - share * (255 - c)) for c in bytes.fromhex(colour[1:])).hex()
