"""Sample quality: what was found, the plots behind it, and leaving samples out."""

from typing import Any

import numpy as np
import pandas as pd
from dash import Dash, Input, Output, State, ctx, dcc, html, no_update

from core.analysis.analysis import Analysis, whole_study
from core.common.wording import counted, listed
from core.quality.summaries import samples_to_show
from dashboard.address import View
from dashboard.services import Services
from dashboard.tabs.data import exclusions
from dashboard.tabs.data.exclusions import exclude_button, with_actions
from dashboard.tabs.data.quality_plots import (
    MOST_IN_HEATMAP,
    MOST_PLOTTED,
    PLOTS,
    clickable_samples,
    quality_figures,
)
from dashboard.ui import state
from dashboard.ui.downloads import serve_table, table_buttons
from dashboard.ui.edits import edit_button
from dashboard.ui.widgets import card, dropdown, field, graph, message, notes, table, term

MOST_OFFERED, MOST_LISTED = 2000, 50
CLICKABLE = [name for name in PLOTS if name != "quality-correlations"]


def layout(analysis: Analysis, view: View) -> Any:
    figures = [
        html.Div([html.H3(term(title, definition)), html.P(sentence), graph(name, 250)])
        for name, (title, sentence, definition) in PLOTS.items()
    ]
    choice = dropdown(
        "quality-sample", [], None, searchable=True, placeholder="Choose one, or click it in a plot"
    )
    chosen = {"names": "quality-sample.value"}
    exclude = edit_button("Exclude", "exclude", reads=chosen, id="quality-exclude", disabled=True)
    return card(
        "Sample quality",
        html.Div(
            message("Checking the samples…", "empty"), id="quality-findings", className="stack"
        ),
        html.Div(figures, id="quality-plots"),
        html.Div([field("Exclude another sample", choice), exclude], className="row"),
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
        state.shared("data"),
        State("quality-last", "data"),
    )
    def show(scope: dict[str, Any], last: list[str] | None) -> list[Any]:
        analysis = current(scope)
        offered = analysis.names[
            np.union1d(
                samples_to_show(analysis.quality, MOST_OFFERED), clickable_samples(analysis.quality)
            )
        ]
        excluded = exclusions.banner(analysis.record, last or [])
        return [
            [*excluded, *_findings(analysis)],
            offered.tolist(),
            *quality_figures(analysis).values(),
        ]

    @app.callback(
        Output("quality-sample", "value"),
        *(Input(name, "clickData") for name in CLICKABLE),
        state.scope_state(),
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

    serve_table(app, "sample-quality", [state.scope_state()], lambda s: quality_table(current(s)))


def quality_table(analysis: Analysis) -> pd.DataFrame:
    quality, names = analysis.quality, analysis.names.to_numpy()
    copy_of = np.full(len(names), "", dtype=object)
    copy_of[quality.duplicates[:, 1]] = names[quality.duplicates[:, 0]]
    found = {"fails": quality.failed, "reason": quality.reasons, "copy_of": copy_of}
    return pd.DataFrame({"sample": names, **quality.table, **found})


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
        pairs = listed(f"{names[copy]} (of {names[first]})" for first, copy in quality.duplicates)
        sentence = f"These samples look like copies of another: {pairs}."
        copies = names[np.unique(quality.duplicates[:, 1])].tolist()
        exclude = exclude_button(f"Exclude {counted(len(copies), 'duplicate')}", copies)
        parts.append(with_actions(sentence, "warning", exclude))
    thinned = (
        f"The plots show about {MOST_PLOTTED} of the samples, and the heatmap {MOST_IN_HEATMAP}."
    )
    if len(names) <= MOST_PLOTTED:
        thinned = f"The heatmap shows {MOST_IN_HEATMAP} of the samples."
    sound = message(f"All {len(names):,} samples pass the quality checks.", "good")
    remarks = [*quality.notes, *([thinned] if len(names) > MOST_IN_HEATMAP else [])]
    return [*(parts or [sound]), *([notes(remarks)] if remarks else [])]
