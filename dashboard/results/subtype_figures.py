"""The subtypes' figures and tables, each with its leading sentence, for the tab and the report."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from dash import html

from core.analysis.analysis import Analysis
from core.analysis.columns import drawn_columns
from core.analysis.partition import Partition
from core.analysis.subtype_checks import Agreement, comparable_columns, mean_consensus
from core.common.arrays import dense
from core.common.errors import InputError
from core.common.wording import counted
from core.outcomes.reading import Outcome
from core.stats.scaling import z_scores
from dashboard.address import View
from dashboard.figures import theme
from dashboard.figures.subtype_heatmap import subtype_heatmap, subtype_styles
from dashboard.figures.subtype_matrices import SHARES, consensus_matrix, dot_plot
from dashboard.figures.tracks import track_choices, tracks
from dashboard.results.survival import class_evidence
from dashboard.results.survival_wording import conclusion
from dashboard.results.wording import number
from dashboard.ui.widgets import graph, notes, table, term

TRACKS, COLUMN = "subtypes-tracks", "subtypes-against"
HEATMAP_GENES, DOT_PLOT_GENES, MOST_TABLE_CLASSES = 50, 40, 30
# From each adjusted Rand index, how the subtypes are said to stand to a column.
_AGREEMENT = {
    0.8: "closely match",
    0.5: "largely match",
    0.2: "partly match",
    0.05: "only weakly match",
    -np.inf: "do not match",
}
_RAND = (
    "It compares two ways of dividing the same samples: 1 if they are the same, and about 0 if "
    "they agree no more than by chance. It is also low when one divides the classes of the other."
)


class Exhibit(NamedTuple):
    """A figure or table with its title, its plain sentence and any notes."""

    title: str
    lead: Any
    body: list[Any]


def chosen_tracks(analysis: Analysis, view: View) -> list[str]:
    """Those in the address, or else the known labels and any corrected batch."""
    usual = [analysis.label, analysis.record.recipe.batch]
    known = [name for name in dict.fromkeys(usual) if name not in drawn_columns(analysis.record)]
    choices = track_choices(analysis.all_columns)
    return [name for name in view.get(TRACKS, known) if name in choices]


def chosen_column(analysis: Analysis, view: View) -> str | None:
    """That in the address, or else the likeliest to hold known classes."""
    columns = comparable_columns(analysis)
    return view.get(COLUMN, next(iter(columns), None), columns)


def genes_each(partition: Partition, total: int) -> int:
    """How many markers of each subtype make about `total`."""
    return int(np.clip(total // len(partition.subtypes), 3, total // 3))


def heatmap(analysis: Analysis, partition: Partition, columns: Sequence[str]) -> Exhibit:
    markers = _markers(analysis, partition, HEATMAP_GENES)
    scores = z_scores(dense(analysis.prepared.measured[:, markers.index.to_numpy()]))
    taken = {style.colour for style in subtype_styles(partition).values()}
    bars = tracks(analysis.all_columns[list(columns)], analysis.samples, taken)
    figure = subtype_heatmap(partition, markers, scores, list(bars))
    lead = (
        "Each block of rows holds the genes that are highest in one subtype. They were chosen "
        "because they differ, so blocks appear for any division: the tree shows which are firm."
    )
    return Exhibit("Subtypes and their markers", lead, [_graph("subtypes-heatmap", figure)])


def dots(analysis: Analysis, partition: Partition) -> Exhibit:
    count = len(_markers(analysis, partition, DOT_PLOT_GENES))
    profiles = analysis.subtype_profiles(partition, genes_each(partition, DOT_PLOT_GENES))
    lead = (
        "A gene that marks one subtype alone has one large red dot in its column. Colour is its "
        f"mean level, and size the share of samples {SHARES[profiles.columns[-1]]}."
    )
    figure = _graph("subtypes-dot-plot", dot_plot(partition, profiles), max(240 + 24 * count, 760))
    return Exhibit("Markers by subtype", lead, [figure])


def consensus(analysis: Analysis, partition: Partition) -> Exhibit:
    shares = analysis.subtype_consensus(partition)
    within, between = mean_consensus(shares, partition)
    lead = "Each cell shows how often two samples fall together when the data are resampled."
    if np.isfinite([within, between]).all():
        lead = (
            f"When the data are resampled, two samples of one subtype fall together {within:.0%} "
            f"of the time, and two of different subtypes {between:.0%} of the time."
        )
    remarks = ["Dark blocks show that a division is repeatable, not that a gap lies between them."]
    if len(shares) < len(partition.samples):
        remarks.append(f"{len(shares):,} of the {len(partition.samples):,} samples are shown.")
    if partition.choices.edits or partition.n_splits != partition.found.n_splits:
        remarks.append("The shares are of the search’s own subtypes. Your changes set the order.")
    figure = consensus_matrix(partition, shares)
    plot = _graph("subtypes-consensus", figure, figure["layout"].pop("width"))
    return Exhibit("Consensus matrix", lead, [plot, notes(remarks)])


def against(analysis: Analysis, partition: Partition, column: str) -> Exhibit:
    found = analysis.subtype_agreement(column, partition)
    counts, remarks = found.counts, []
    if counts.shape[1] > MOST_TABLE_CLASSES:
        largest = np.argsort(-counts.sum().to_numpy(), kind="stable")[:MOST_TABLE_CLASSES]
        remarks.append(f"The {len(largest)} largest of {counts.shape[1]:,} classes are shown.")
        counts = counts.iloc[:, np.sort(largest)]
    if found.drawn:
        remarks.append(f"“{column}” was itself drawn from these data, so a match is no evidence.")
    totals = found.counts.sum(axis=1)
    rows = [
        [name, *(count_cell(count, total) for count in row), f"{total:,}"]
        for (name, row), total in zip(counts.iterrows(), totals, strict=True)
    ]
    grid = html.Div(table(["Subtype", *counts.columns, "All"], rows), className="cross-table")
    return Exhibit(
        f"Subtypes against “{column}”", agreement_sentence(found), [grid, notes(remarks)]
    )


def survival(analysis: Analysis, partition: Partition, reading: Outcome) -> Exhibit:
    found = analysis.subtype_survival(partition, reading)
    body = class_evidence(found, subtype_styles(partition), "subtypes-survival")
    return Exhibit("Survival by subtype", conclusion(found, "subtypes"), body)


def agreement_sentence(found: Agreement) -> list[Any]:
    index = round(found.adjusted_rand, 2) + 0.0
    verb = next(words for least, words in _AGREEMENT.items() if index >= least)
    both = " that have both" * bool(found.n_compared < found.counts.to_numpy().sum())
    return [
        f"The subtypes {verb} “{found.column}”: the ",
        term("adjusted Rand index", _RAND),
        f" is {number(index, '.2f')}, over the {counted(found.n_compared, 'sample')}{both}.",
    ]


def _markers(analysis: Analysis, partition: Partition, total: int) -> pd.DataFrame:
    markers = analysis.subtype_markers(partition, genes_each(partition, total))
    if markers.empty:
        raise InputError("No subtype has markers: each needs a few samples, and a few outside it.")
    return markers


def count_cell(count: int, total: int) -> html.Td:
    """Shaded by its share of its row."""
    shade = {"background": theme.translucent(theme.ACCENT, round(0.4 * count / total, 2))}
    return html.Td(f"{count:,}", style=shade) if count else html.Td("0", className="muted")


def _graph(id: str, figure: theme.Figure, widest: int = 1300) -> html.Div:
    plot = graph(id, figure["layout"].pop("height"), figure)
    return html.Div(plot, style={"width": f"min(100%, {widest}px)"})
