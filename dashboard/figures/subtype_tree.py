"""The tree above the subtypes' heatmap. Its lines tell how far each split can be trusted."""

from typing import Any

from core.analysis.partition import Branch
from core.reading.matrix import clipped
from dashboard.figures import theme
from dashboard.figures.heatmap_parts import KEY, LONGEST_NAME, Trace
from dashboard.figures.theme import text

# Told apart by their dashes, so that they survive printing in grey.
_LINES = {
    "Firm": {"color": theme.INK, "width": 1.8},
    "Tentative": {"color": theme.MUTED, "width": 1.3, "dash": "5px,3px"},
    "Has another cause": {"color": "#d55e00", "width": 1.5, "dash": "8px,2px,2px,2px"},
    "Changed by hand": {"color": theme.MUTED, "width": 1.3, "dash": "1px,3px"},
}


def depth(branch: Branch) -> int:
    """The most splits between this node and a leaf."""
    return max((1 + depth(child) for child in branch.children), default=0)


def tree_traces(tree: Branch, centres: dict[str, float]) -> tuple[list[Trace], list[Trace]]:
    """The lines down to each subtype's place in `centres`, and their legend keys."""

    def centre(node: Branch) -> float:
        if node.subtype:
            return centres[node.subtype.name]
        return (centre(node.children[0]) + centre(node.children[-1])) / 2

    forks = [node for node in tree.walk() if node.children]
    drawn = {"type": "scatter", "xaxis": "x3", "yaxis": "y4", "showlegend": False}
    lines = []
    for node in forks:
        first, *between, last = ((centre(child), depth(child)) for child in node.children)
        top = depth(node)
        points: list[Any] = [first, (first[0], top), (last[0], top), last]
        points += [p for child in between for p in ((None, None), (child[0], top), child)]
        x, y = zip(*points, strict=True)
        look = {"mode": "lines", "line": _LINES[_kind(node)], "hoverinfo": "skip"}
        lines.append(drawn | look | {"x": list(x), "y": list(y)})
    judged = [(node, node.split) for node in forks if node.split]
    labels = {
        "mode": "text",
        "x": [centre(node) + 0.006 * max(centres.values()) for node, _ in judged],
        "y": [depth(node) for node, _ in judged],
        "text": [
            f"{split.stability:.0%} {text(clipped(split.cause or '', LONGEST_NAME))}"
            for _, split in judged
        ],
        "textposition": "top right",
        "textfont": {"size": 9, "color": theme.MUTED},
        "hoverinfo": "skip",
        "cliponaxis": False,
    }
    kinds = set(map(_kind, forks))
    keys = [KEY | {"mode": "lines", "name": k, "line": _LINES[k]} for k in _LINES if k in kinds]
    return [*lines, drawn | labels], keys


def _kind(fork: Branch) -> str:
    if fork.split is None:
        return "Changed by hand"
    return "Has another cause" if fork.split.cause else "Firm" if fork.split.firm else "Tentative"
