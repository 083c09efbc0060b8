"""Plots of values and of sample quality. A point's `customdata` is its sample's position."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dashboard.figures import theme
from dashboard.figures.theme import Figure, text, typed

SOUND, FAILED = theme.PALETTE[0], theme.PALETTE[4]
MOST_NAMED_SAMPLES = 30
_FIXED: dict[str, Any] = {"fixedrange": True}


@dataclass(frozen=True)
class Samples:
    """The samples of one plot, in its order."""

    positions: np.ndarray
    names: np.ndarray
    failed: np.ndarray

    def traces(self, **arrays: np.ndarray) -> list[dict[str, Any]]:
        """One trace for the samples that pass and one for those that fail, if any."""
        return [
            {
                "name": name,
                "marker": {"color": colour, "symbol": symbol, "size": 7, "line": {"width": 0}},
                "customdata": self.positions[part].tolist(),
                "hovertext": [text(sample) for sample in self.names[part]],
                **{key: typed(values[part]) for key, values in arrays.items()},
            }
            for name, colour, symbol, part in (
                ("Passes", SOUND, "circle", ~self.failed),
                ("Fails", FAILED, "x", self.failed),
            )
            if part.any()
        ]

    def axis(self, title: str, **settings: Any) -> dict[str, Any]:
        count = len(self.names)
        named = count <= MOST_NAMED_SAMPLES
        ticks = {"tickvals": list(range(count)), "ticktext": [text(n[-14:]) for n in self.names]}
        look = {"showgrid": False, "showticklabels": named, "ticks": "", **_FIXED}
        return theme.axis("" if named else title, **look | (ticks if named else {}) | settings)


def histogram(values: np.ndarray, title: str) -> Figure:
    counts, edges = np.histogram(values, 60)
    bars = {
        "type": "bar",
        "x": typed((edges[1:] + edges[:-1]) / 2, "f8"),
        "y": typed(counts / max(len(values), 1)),
        "marker": {"color": SOUND, "line": {"width": 0}},
        "hovertemplate": "%{y:.1%} of values are near %{x:,.3~r}<extra></extra>",
    }
    return theme.figure(
        [bars],
        xaxis=theme.axis(title, showgrid=False, **_FIXED),
        yaxis=theme.axis(tickformat=".0%", nticks=5, **_FIXED),
        bargap=0.1,
        margin={"l": 36, "r": 8, "t": 8, "b": 36},
    )


def sample_bars(samples: Samples, values: np.ndarray, title: str, number: str) -> Figure:
    """`number` is a d3 format, such as ".0%"."""
    look = {"type": "bar", "hovertemplate": f"%{{hovertext}}<br>%{{y:{number}}}<extra></extra>"}
    traces = samples.traces(x=np.arange(len(values)), y=values)
    for trace in traces:
        trace["marker"] = {"color": trace["marker"]["color"], "line": {"width": 0}}
    return theme.figure(
        [trace | look for trace in traces],
        xaxis=samples.axis("Samples, in file order"),
        yaxis=theme.axis(title, tickformat=number, **_FIXED),
        barmode="overlay",
        bargap=0.15,
        hovermode="x",
    )


def distributions(samples: Samples, quantiles: np.ndarray, title: str) -> Figure:
    """A thick line over each sample's middle half, and a thin one over all but its extremes."""
    x, traces = np.arange(len(quantiles)), []
    thick = float(np.clip(260 / len(x), 1.5, 12))
    for colour, part in ((SOUND, ~samples.failed), (FAILED, samples.failed)):
        for low, high, width, opacity in ((0, 4, 1, 0.4), (1, 3, thick, 0.9)):
            ends = np.c_[quantiles[part][:, [low, high]], np.full(part.sum(), np.nan)]
            line = {"color": theme.translucent(colour, opacity), "width": width}
            points = {"x": typed(x[part].repeat(3)), "y": typed(ends.ravel(), "f8")}
            traces.append(points | {"mode": "lines", "line": line, "hoverinfo": "skip"})
    medians = {
        "mode": "markers",
        "marker": {"color": theme.INK, "size": max(thick, 2.5), "symbol": "square"},
        "hovertemplate": "%{hovertext}<br>Median %{y:.3~g}<extra></extra>",
    }
    traces += [trace | medians for trace in samples.traces(x=x, y=quantiles[:, 2])]
    return theme.figure(
        traces,
        xaxis=samples.axis("Samples, in file order", range=[-1, len(x)]),
        yaxis=theme.axis(title, **_FIXED),
        showlegend=False,
        hovermode="x",
    )


def outliers(samples: Samples, agreement: np.ndarray, nearest: np.ndarray) -> Figure:
    hover = "%{hovertext}<br>%{x:.2f} with the median sample<br>%{y:.2f} with its closest"
    look = {"mode": "markers", "opacity": 0.8, "hovertemplate": hover + "<extra></extra>"}
    return theme.figure(
        [trace | look for trace in samples.traces(x=agreement, y=nearest)],
        xaxis=theme.axis("Correlation with the median sample", **_FIXED),
        yaxis=theme.axis("With its closest", **_FIXED),
    )


def correlation_heatmap(samples: Samples, correlations: np.ndarray) -> Figure:
    names = [text(name) for name in samples.names]
    others = correlations[~np.eye(len(names), dtype=bool)]
    cells = {
        "type": "heatmap",
        "z": typed(correlations),
        "x": names,
        "y": names,
        "zmin": float(np.quantile(others, 0.01)),
        "zmax": float(others.max()),
        "colorscale": theme.SEQUENTIAL,
        "colorbar": {"thickness": 10, "outlinewidth": 0, "tickfont": {"color": theme.MUTED}},
        "hovertemplate": "%{y} and %{x}<br>Correlation %{z:.3f}<extra></extra>",
    }
    named = len(names) <= MOST_NAMED_SAMPLES
    side = theme.axis(type="category", showgrid=False, ticks="", showticklabels=named, dtick=1)
    return theme.figure(
        [cells],
        xaxis=side | {"showticklabels": False, "title": {"text": "Samples, alike ones together"}},
        yaxis=side | {"autorange": "reversed"},
        margin={"l": 8, "r": 8, "t": 12, "b": 32},
    )
