"""The report's eigenplot, as it stood on the screen, and the six embeddings side by side."""

from dataclasses import replace
from typing import Any

import numpy as np
from dash import html

from core.analysis.analysis import Analysis
from core.analysis.job import Progress
from core.common.errors import InputError
from core.common.wording import counted, listed
from core.embeddings import METHODS
from dashboard.export.coordinates import picture_axes, shown_methods
from dashboard.export.report.draft import Draft, Section, drawn_warning
from dashboard.figures.eigenplot import Layer, eigenplot
from dashboard.figures.theme import Figure
from dashboard.results.picture import CROWD, Picture, draw, layers
from dashboard.results.scores import thumbnail_score
from dashboard.ui.widgets import graph, message, notes, term

MOST_IN_SMALL_PLOTS = 1500


def section(draft: Draft) -> Section:
    analysis = draft.analysis
    picture = Picture.of(draft.view, analysis)
    made, small = [], []
    try:
        yield from _main_plot(draft, picture)
        made.append(picture.method)
    except InputError as error:
        yield message(str(error))
    methods = shown_methods(analysis, picture)
    said: list[str] = []
    for number, method in enumerate(name for name in methods if METHODS[name].standard):
        yield Progress(number / len(methods), f"Embedding with {METHODS[method].short_title}")
        try:
            small.append(html.Div(_small_plot(analysis, replace(picture, method=method), said)))
            made.append(method)
        except InputError as error:
            small.append(html.Div(message(str(error))))
    if len(analysis.samples) > MOST_IN_SMALL_PLOTS:
        said.append(f"These show a random {MOST_IN_SMALL_PLOTS:,} of the samples.")
    yield html.H3("The first two axes of each method")
    yield html.Div(small, className="report-six")
    yield notes([*said, *drawn_warning(analysis)])
    draft.methods += _method_sentences(analysis, picture, [m for m in methods if m in made])


def _main_plot(draft: Draft, picture: Picture) -> list[Any]:
    analysis, method = draft.analysis, METHODS[picture.method]
    axes = picture_axes(picture.method)
    if max(picture.axes[: picture.dims]) > axes:
        picture = replace(picture, axes=(1, 2, 3))
    embedding = analysis.embedding(picture.method, picture.kappa, axes)
    crowded = len(analysis.samples) > CROWD
    figure = draw(analysis, picture, embedding, hover=not crowded)
    if picture.dims == 3 and "eye" in (camera := draft.view.get("camera", {})):
        figure["layout"]["scene"]["camera"] = camera
    figure["layout"]["legend"] = figure["layout"]["legend"] | {"itemsizing": "constant"}
    for trace in figure["data"]:
        if trace.get("legendgroup") in draft.view.get("hidden", []):
            trace["visible"] = "legendonly"
        if picture.dims == 2 and crowded:
            trace["type"] = "scattergl"
    title = method.title + (f", κ = {embedding.kappa}" if method.uses_kappa else "")
    hint = " Drag to turn it." * (picture.dims == 3)
    hollow = ["Hollow samples chose the genes, so judge by the filled ones."]
    return [
        html.H3(title),
        html.P(method.description + hint, className="lead"),
        graph("eigenplot", 540, figure),
        notes([*embedding.notes, *hollow * (analysis.chosen_on is not None)]),
    ]


def _small_plot(analysis: Analysis, picture: Picture, said: list[str]) -> list[Any]:
    """Adds to `said` what must be known to read it."""
    method = METHODS[picture.method]
    embedding = analysis.embedding(picture.method, picture.kappa)
    figure = eigenplot(
        embedding.coords[:, :2],
        embedding.axis_names[:2],
        _thinned(layers(analysis, picture), len(analysis.samples)),
        hollow=analysis.chosen_on,
    )
    caption: list[Any] = [html.B(term(method.short_title, method.description))]
    if score := thumbnail_score(analysis, picture):
        caption.append(term(score["text"], score["definition"]))
        said.insert(0, score["sentence"])
    own = (note for note in embedding.notes if note not in analysis.geometry.notes)
    said += [f"{method.short_title}: {note}" for note in own]
    return [html.Header(caption), graph(picture.method, 230, _reduced(figure))]


def _thinned(every: list[Layer], n_samples: int) -> list[Layer]:
    kept = np.random.default_rng(0).permutation(n_samples) < MOST_IN_SMALL_PLOTS
    return [layer.part(kept[layer.rows]) for layer in every if kept[layer.rows].any()]


def _reduced(figure: Figure) -> Figure:
    for trace in figure["data"]:
        trace["marker"] |= {"size": 0.6 * trace["marker"]["size"], "showscale": False}
    for name in ("xaxis", "yaxis"):
        figure["layout"][name] |= {"showticklabels": False}
    figure["layout"] |= {"showlegend": False, "margin": {"l": 8, "r": 8, "t": 4, "b": 8}}
    return figure


def _method_sentences(analysis: Analysis, picture: Picture, methods: list[str]) -> list[str]:
    rows, geometry = [METHODS[name] for name in methods], analysis.geometry
    genes = analysis.panel.title if analysis.panel else counted(geometry.X.shape[1], "gene")
    distance = analysis.scope.metric.replace("euclidean", "Euclidean")
    sentences = [
        f"Samples are embedded from {genes}, with {distance} distance, by "
        f"{listed((row.short_title for row in rows), len(rows))}.",
        f"Neighbour graphs link each sample to its κ = {min(picture.kappa, geometry.n - 1)} "
        "nearest.",
    ]
    if supervised := [row.short_title for row in rows if row.uses_labels]:
        sentences.append(
            f"In pictures of {listed(supervised)}, each labelled sample is placed by a fit "
            f"without its own “{analysis.label}” label."
        )
    return [*sentences, *geometry.notes]
