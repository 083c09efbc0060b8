"""One gene's values by class, and the heatmap of the top genes, for the page and the report."""

import numpy as np

from core.analysis import gene_ranking
from core.analysis.analysis import Analysis
from core.analysis.columns import label_choices
from core.analysis.settings import RankingOptions
from core.common.wording import counted
from dashboard.figures.class_styles import class_styles
from dashboard.figures.gene_values import gene_values_figure
from dashboard.figures.heatmap import MOST_NAMED_GENES, heatmap
from dashboard.figures.heatmap_parts import Bar
from dashboard.figures.theme import UNLABELLED_COLOUR, Figure, Style

MOST_BARS = 3
MOST_BAR_CLASSES = 6
# Not the ink: the dark theme would swap it in the key, but not in the bar.
_CHOSE = {"yes": Style("#7c3aed", "circle"), "no": Style(UNLABELLED_COLOUR, "circle")}


def values_figure(analysis: Analysis, choice: RankingOptions, gene: int) -> Figure:
    scale = {"log2": "log2", "ln": "natural log", "z": "z-score"}.get(analysis.prepared.scale)
    return gene_values_figure(
        analysis.gene_values(gene),
        analysis.classes,
        class_styles(analysis, analysis.label) if analysis.label else {},
        analysis.names,
        f"Value ({scale})" if scale else "Value",
        hollow=_choosers(analysis, choice),
    )


def top_heatmap(analysis: Analysis, choice: RankingOptions) -> Figure:
    rows = gene_ranking.top_genes(gene_ranking.ranking(analysis, choice), choice.top)
    names = analysis.genes["name"].iloc[rows].tolist()
    return heatmap(
        analysis.prepared.measured[:, rows], analysis.names, names, _bars(analysis, choice)
    )


def heatmap_height(choice: RankingOptions) -> int:
    return max(540, 200 + 15 * min(choice.top, MOST_NAMED_GENES))


def heatmap_sentence(analysis: Analysis, choice: RankingOptions) -> str:
    count = counted(min(choice.top, len(analysis.genes)), "gene")
    sentence = (
        f"Colour shows where each of the top {count} is above or below its own average. Similar "
        "genes and samples are placed together."
    )
    if not gene_ranking.reads_labels(analysis, choice):
        return sentence
    if _choosers(analysis, choice) is not None:
        return f"{sentence} Judge the genes by the samples that were not used to choose them."
    return (
        f"{sentence} Clear blocks are no proof, because the genes were chosen to separate these "
        "very samples. “How few genes are enough?” is the fair test."
    )


def _choosers(analysis: Analysis, choice: RankingOptions) -> np.ndarray | None:
    """The samples whose labels the ranking read, if it was denied some."""
    used = gene_ranking.revealed(analysis, choice).labelled
    denied = (
        gene_ranking.reads_labels(analysis, choice) and used.sum() < analysis.classes.labelled.sum()
    )
    return used if denied else None


def _bars(analysis: Analysis, choice: RankingOptions) -> list[Bar]:
    columns = analysis.all_columns
    others = [
        name
        for name in label_choices(columns)
        if name != analysis.label and 1 < columns[name].nunique() <= MOST_BAR_CLASSES
    ]
    names = [*filter(None, [analysis.label]), *others][:MOST_BARS]
    bars = [Bar(name, analysis.column(name), class_styles(analysis, name)) for name in names]
    if (used := _choosers(analysis, choice)) is not None:
        bars.insert(1, Bar("Chose the genes", np.where(used, *_CHOSE), _CHOSE))
    return bars
