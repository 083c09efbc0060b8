"""Sample quality: what was found, the plots behind it, and leaving samples out."""

from typing import Any

import numpy as np
import pandas as pd
from dash import Dash, Input, Output, State, ctx, dcc, html, no_update

from core.quality.summaries import clustered_correlations, samples_to_show, value_quantiles
from core.wording import counted, listed
from dashboard import page
from dashboard.analysis import Analysis
from dashboard.data import exclusions
from dashboard.data.exclusions import exclude_button, with_actions
from dashboard.data.preparation import SCALE_TITLES
from dashboard.data.whole import whole_study
from dashboard.edits import edit_button
from dashboard.export.downloads import serve_table, table_buttons
from dashboard.figures import quality as plots
from dashboard.figures.theme import Figure, blank
from dashboard.services import Services
from dashboard.view import View
from dashboard.widgets import card, dropdown, field, graph, message, notes, table, term

MOST_PLOTTED, MOST_IN_HEATMAP, MOST_OFFERED, MOST_LISTED = 400, 200, 2000, 50
# Figure: its title, its plain sentence and its definition.
PLOTS = {
    "quality-depth": (
        "Depth",
        "A very short bar is a failed sample.",
        "The sum of a sample’s values in the file: for counts, its library size.",
    ),
    "quality-missing": (
        "Missing values",
        "Tall bars are mostly filled in, not measured.",
        "The share of a sample’s values that are missing, among genes measured in any sample.",
    ),
    "quality-distributions": (
        "Value distributions",
        "After preparation they should look alike.",
        "Each sample’s median, middle half, and 1st to 99th percentile, without zeros.",
    ),
    "quality-outliers": (
        "Outliers",
        "Low down: like no other sample. Far left: a distinct class, or a shared fault.",
        "Pearson correlations over up to 2,000 expressed genes, on a log scale.",
    ),
    "quality-correlations": (
        "Correlations",
        "Blocks are classes or batches. A dark stripe is a sample unlike the rest.",
        "Pearson correlation of each pair of samples, ordered by average-linkage clustering.",
    ),
}
CLICKABLE = [name for name in PLOTS if name != "quality-correlations"]


def layout(analysis: Analysis, view: View) -> Any:
    figures = [
        html.Div([html.H3(term(title, definition)), html.P(sentence), graph(name, 250)])
        for name, (title, sentence, definition) in PLOTS.items()
    ]
    choice = dropdown(
        "quality-sample", [], None, searchable=True, placeholder="Choose, or click one"
    )
    chosen = {"names": "quality-sample.value"}
    exclude = edit_button("Exclude", "exclude", reads=chosen, id="quality-exclude", disabled=True)
    return card(
        "Sample quality",
        html.Div(
            message("Checking the samples…", "empty"), id="quality-findings", className="stack"
        ),
        html.Div(figures, id="quality-plots"),
        html.Div([field("Any sample", choice), exclude], className="row"),
        dcc.Store("quality-last"),
        tools=table_buttons("sample-quality"),
    )


def register(app: Dash, services: Services) -> None:
    exclusions.register(app, services)

    def current(scope: dict[str, Any]) -> Analysis:
        return whole_study(services.analysis(scope))

    @app.callback(
        Output("quality-findings", "children"),
        Output("quality-sample", "options"),
        *(Output(name, "figure") for name in PLOTS),
        page.shared("data"),
        State("quality-last", "data"),
    )
    def show(scope: dict[str, Any], last: list[str] | None) -> list[Any]:
        analysis = current(scope)
        rows = (samples_to_show(analysis.quality, most) for most in (MOST_PLOTTED, MOST_OFFERED))
        offered = analysis.names[np.union1d(*rows)]
        findings = [*exclusions.banner(analysis.record, last or []), *_findings(analysis)]
        return [findings, offered.tolist(), *quality_figures(analysis).values()]

    @app.callback(
        Output("quality-sample", "value"),
        *(Input(name, "clickData") for name in CLICKABLE),
        page.scope_state(),
        prevent_initial_call=True,
    )
    def pick(*arguments: Any) -> Any:
        position = ctx.triggered[0]["value"]["points"][0].get("customdata")
        return no_update if position is None else current(arguments[-1]).names[position]

    @app.callback(
        Output("quality-exclude", "disabled"),
        Input("quality-sample", "value"),
    )
    def offer(sample: str | None) -> bool:
        return sample is None

    serve_table(app, "sample-quality", [page.scope_state()], lambda s: quality_table(current(s)))


def quality_table(analysis: Analysis) -> pd.DataFrame:
    quality, names = analysis.quality, analysis.names.to_numpy()
    copy_of = np.full(len(names), "", dtype=object)
    copy_of[quality.duplicates[:, 1]] = names[quality.duplicates[:, 0]]
    found = {"fails": quality.failed, "reason": quality.reasons, "copy_of": copy_of}
    return pd.DataFrame({"sample": names, **quality.table, **found})


def quality_figures(analysis: Analysis) -> dict[str, Figure]:
    """By the names in `PLOTS`."""
    return analysis.held(
        "quality figures", lambda: dict(zip(PLOTS, _figures(analysis), strict=True))
    )


def _figures(analysis: Analysis) -> list[Figure]:
    quality, prepared = analysis.quality, analysis.prepared
    rows = samples_to_show(quality, MOST_PLOTTED)
    depth, missing, agreement, nearest = quality.table.iloc[rows].to_numpy().T

    def samples(at: np.ndarray) -> plots.Samples:
        return plots.Samples(at, analysis.names[at].to_numpy(), quality.failed[at])

    shown, too_small = samples(rows), blank("Too few samples or genes to compare.")
    comparable = np.isfinite(agreement).any()
    unit = f"Prepared value{SCALE_TITLES.get(prepared.scale, '')}"
    figures = [
        plots.sample_bars(shown, depth, "Total in the file", ".3~s")
        if np.isfinite(depth).any()
        else blank("These values are not amounts, so they have no depth."),
        plots.sample_bars(shown, missing, "Missing", ".1~%")
        if missing.any()
        else blank("No value is missing."),
        plots.distributions(shown, value_quantiles(prepared.uncorrected, rows), unit),
    ]
    if not comparable:
        return [*figures, too_small, too_small]
    order, correlations = clustered_correlations(
        prepared.uncorrected, samples_to_show(quality, MOST_IN_HEATMAP)
    )
    heatmap = plots.correlation_heatmap(samples(order), correlations)
    return [*figures, plots.outliers(shown, agreement, nearest), heatmap]


def _findings(analysis: Analysis) -> list[Any]:
    quality, names = analysis.quality, analysis.names
    failed, parts = np.flatnonzero(quality.failed), []
    if failed.size:
        sentence = f"{counted(failed.size, 'sample')} of {len(names):,} failed the quality checks."
        rows = [(names[i], quality.reasons[i]) for i in failed[:MOST_LISTED]]
        exclude = exclude_button(
            f"Exclude {counted(failed.size, 'sample')}", names[failed].tolist(), "primary"
        )
        parts += [with_actions(sentence, "error", exclude), table(["Sample", "Why it fails"], rows)]
    if len(quality.duplicates):
        pairs = listed(f"{names[copy]} of {names[first]}" for first, copy in quality.duplicates)
        sentence = f"Nearly identical, so probably a copy: {pairs}."
        copies = names[np.unique(quality.duplicates[:, 1])].tolist()
        exclude = exclude_button(f"Exclude {counted(len(copies), 'duplicate')}", copies)
        parts.append(with_actions(sentence, "warning", exclude))
    thinned = f"The plots show {MOST_PLOTTED} of the samples, and the heatmap {MOST_IN_HEATMAP}."
    if len(names) <= MOST_PLOTTED:
        thinned = f"The heatmap shows {MOST_IN_HEATMAP} of the samples."
    sound = message(f"All {len(names):,} samples pass the quality checks.", "good")
    remarks = [*quality.notes, *([thinned] if len(names) > MOST_IN_HEATMAP else [])]
    return [*(parts or [sound]), *([notes(remarks)] if remarks else [])]
