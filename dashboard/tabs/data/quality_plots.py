"""The plots behind the quality checks, and which samples of a large study they show."""

import numpy as np

from core.analysis.analysis import Analysis
from core.common.arrays import evenly
from core.quality import SampleQuality
from core.quality.summaries import clustered_correlations, samples_to_show, value_quantiles
from dashboard.figures import quality as plots
from dashboard.figures.theme import Figure, blank
from dashboard.tabs.data.preparation import SCALE_TITLES

MOST_PLOTTED, MOST_IN_HEATMAP = 400, 200
# Figure: its title, its plain sentence and its definition.
PLOTS = {
    "quality-depth": (
        "Depth",
        "A sample with a very short bar gave little signal.",
        "The sum of a sample’s values in the file: for counts, its library size.",
    ),
    "quality-missing": (
        "Missing values",
        "A sample with a tall bar has many values that were not measured.",
        "The share of a sample’s values that are missing, among genes measured in any sample.",
    ),
    "quality-distributions": (
        "Value distributions",
        "After preparation, all samples should span much the same values.",
        "Each sample’s median, middle half, and 1st to 99th percentile, without zeros.",
    ),
    "quality-outliers": (
        "Outliers",
        "A sample low down resembles no other. Those far left share a class, or a fault.",
        "Pearson correlations over up to 2,000 expressed genes, on a log scale.",
    ),
    "quality-correlations": (
        "Correlations",
        "Blocks are classes or batches. A dark stripe is a sample unlike the rest.",
        "Pearson correlation of each pair of samples, ordered by average-linkage clustering.",
    ),
}


def quality_figures(analysis: Analysis) -> dict[str, Figure]:
    """By the names in `PLOTS`."""
    return analysis.memoised(
        "quality figures", lambda: dict(zip(PLOTS, _figures(analysis), strict=True))
    )


def _figures(analysis: Analysis) -> list[Figure]:
    quality, prepared = analysis.quality, analysis.prepared
    rows = samples_to_show(quality, MOST_PLOTTED)
    depth, missing = quality.table[["depth", "missing"]].to_numpy()[rows].T

    def samples(at: np.ndarray) -> plots.Samples:
        return plots.Samples(at, analysis.names[at].to_numpy(), quality.failed[at])

    shown, too_small = samples(rows), blank("Too few samples or genes to compare.")
    unit = f"Prepared value{SCALE_TITLES.get(prepared.scale, '')}"
    figures = [
        plots.sample_bars(shown, depth, "Total in the file", ".3~s")
        if np.isfinite(depth).any()
        else blank("Depth applies only to counts and intensities."),
        plots.sample_bars(shown, missing, "Missing", ".1~%")
        if missing.any()
        else blank("No value is missing."),
        plots.distributions(shown, value_quantiles(prepared.uncorrected, rows), unit),
    ]
    if not (compared := _compared(quality)).size:
        return [*figures, too_small, too_small]
    order, correlations = clustered_correlations(
        prepared.uncorrected, samples_to_show(quality, MOST_IN_HEATMAP)
    )
    heatmap = plots.correlation_heatmap(samples(order), correlations)
    agreement, nearest = quality.table[["agreement", "nearest"]].to_numpy()[compared].T
    return [*figures, plots.outliers(samples(compared), agreement, nearest), heatmap]


def clickable_samples(quality: SampleQuality) -> np.ndarray:
    return np.union1d(samples_to_show(quality, MOST_PLOTTED), _compared(quality))


def _compared(quality: SampleQuality) -> np.ndarray:
    """For the outliers' plot. In a large study, only some samples have their closest one found."""
    known = np.flatnonzero(quality.table["nearest"].notna())
    failed = known[quality.failed[known]][:MOST_PLOTTED]
    return np.union1d(failed, known[evenly(len(known), MOST_PLOTTED)])
