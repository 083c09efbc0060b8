"""The pathways that stand out, and one set's running score."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd

from core.pathways.results import Pathways
from dashboard.figures import theme
from dashboard.figures.theme import Figure, text, typed

MOST_BARS = 10
COLOURS = {"higher": "#d6604d", "lower": "#4393c3"}
_FIXED: dict[str, Any] = {"fixedrange": True, "automargin": False}
_INERT = {"itemclick": False, "itemdoubleclick": False}


def shown_themes(found: Pathways, most: int = MOST_BARS) -> pd.DataFrame:
    """The best of each direction by turns, so that neither crowds the other out."""
    themes = found.themes
    turn = themes.groupby("direction").cumcount().to_numpy()
    best = themes.iloc[np.sort(np.argsort(turn, kind="stable")[:most])]
    return best.sort_values("direction", kind="stable")


def pathway_bars(found: Pathways, directions: dict[str, str], most: int = MOST_BARS) -> Figure:
    """`directions` says what "higher" and "lower" mean. A bar's `customdata` is its set's key."""
    best = shown_themes(found, most)
    best = best.assign(place=np.arange(len(best)))
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": text(directions[str(direction)]),
            "x": own["shift"].abs().tolist(),
            "y": own["place"].tolist(),
            "customdata": [set_key(each) for _, each in own.iterrows()],
            "text": [] if found.drawn else [f"FDR {fdr:.2g}" for fdr in own["fdr"]],
            "textposition": "outside",
            "textfont": {"size": 11, "color": theme.MUTED},
            "cliponaxis": False,
            "hovertext": [_hover(found, row, each) for row, each in own.iterrows()],
            "hoverinfo": "text",
            "marker": {"color": COLOURS[str(direction)]},
            "width": 0.62,
        }
        for direction, own in best.groupby("direction")
    ]
    rows = max(len(best), most // 2)
    names = {"tickvals": best["place"].tolist(), "ticktext": list(map(_label, best["set"]))}
    widest = 1.45 * best["shift"].abs().max() if len(best) else 1
    return theme.figure(
        traces,
        xaxis=theme.axis("Shift (mean z)", range=[0, widest], **_FIXED),
        yaxis=theme.axis(range=[rows - 0.5, -0.5], **_FIXED, showgrid=False, **names)
        | {"tickfont": {"color": theme.INK, "size": 11}, "ticklabelstandoff": 6},
        legend={"x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 11}} | _INERT,
        showlegend=True,
        barmode="overlay",
        margin={"l": 250, "r": 24, "t": 48, "b": 44},
    )


def running_plot(found: Pathways, row: int, directions: dict[str, str]) -> Figure:
    """The score along the ranking, above a tick for each of the set's genes."""
    profile, about = found.profile(row), found.sets.iloc[row]
    genes, n, colour = profile.genes, len(profile.score), COLOURS[about["direction"]]
    # Between the set's genes the score falls in a straight line.
    at = np.unique(np.r_[0, genes["position"] - 1, genes["position"], n])
    curve = {"x": typed(at), "y": typed(np.r_[0, profile.score][at]), "hoverinfo": "skip"}
    traces = [{"type": "scatter", "mode": "lines", "line": {"color": colour, "width": 2}, **curve}]
    for leading, own in genes.groupby("leading"):
        tick = {"width": 1, "color": colour if leading else theme.UNLABELLED_COLOUR}
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "x": typed(own["position"]),
                "y": typed(np.zeros(len(own))),
                "yaxis": "y2",
                "text": [f"{text(g.name)}<br>Rank {g.position:,}" for g in own.itertuples()],
                "hoverinfo": "text",
                "marker": {"symbol": "line-ns", "size": 16, "line": tick},
            }
        )
    ends = [
        _note(f"← {text(directions['higher'])}", 0, "left"),
        _note(f"{text(directions['lower'])} →", 1, "right"),
        _note(f"All {n:,} genes in order; ticks mark those of the set", 0.5, "center")
        | {"yshift": -18},
    ]
    title = {"text": _label(about["set"], 56), "font": {"size": 12}, "x": 0, "xref": "paper"}
    return theme.figure(
        traces,
        title=title,
        xaxis=theme.axis(range=[-n / 100, n * 1.01], anchor="y2", visible=False, **_FIXED),
        yaxis=theme.axis("Running score", domain=[0.15, 1], **_FIXED)
        | {"zeroline": True, "zerolinecolor": theme.MUTED},
        yaxis2={"domain": [0, 0.12], "visible": False, "fixedrange": True},
        annotations=ends,
        showlegend=False,
        margin={"l": 56, "r": 12, "t": 40, "b": 42},
    )


def set_key(found: pd.Series) -> str:
    """Names one set among all collections. No title holds a tab."""
    return f"{found['collection']}\t{found['set']}"


def _note(words: str, x: float, side: str) -> Figure:
    place = {"x": x, "y": 0, "xref": "paper", "yref": "paper", "xanchor": side, "yanchor": "top"}
    return {"text": words, "showarrow": False, "font": {"size": 11, "color": theme.MUTED}, **place}


def _label(name: str, width: int = 36) -> str:
    return "<br>".join(map(text, textwrap.wrap(name, width, max_lines=2, placeholder="…")))


def _hover(found: Pathways, row: int, each: pd.Series) -> str:
    lines = [
        f"<b>{_label(each['set'], 70)}</b>",
        f"{text(each['collection'])}, {each['size']} genes",
    ]
    if similar := len(found.similar(row)):
        lines.append(f"Stands for {similar:,} more with the same leading genes")
    return "<br>".join(lines)
