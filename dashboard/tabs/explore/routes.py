"""What the Explore tab asks for while a control is dragged.

These are routes, not callbacks: Dash discards an answer once a newer question is asked, so nothing
would be painted until the slider rested.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import flask
import numpy as np
import orjson

from core.analysis.analysis import PICTURE_AXES, Analysis
from core.analysis.job import Job, Progress
from core.analysis.loadings import leading_genes
from core.analysis.provenance import fitted_labels
from core.common.errors import InputError
from core.embeddings import METHODS, Embedding, align_axes
from dashboard.address import View
from dashboard.figures.theme import typed
from dashboard.results.picture import (
    CROWD,
    DEFAULT_KAPPA,
    MOST_EDGES,
    Picture,
    captions,
    details,
    draw,
    layers,
)
from dashboard.results.scores import thumbnail_score
from dashboard.services import Services


def register(server: flask.Flask, services: Services) -> None:
    def asked() -> tuple[dict[str, Any], Analysis, Picture]:
        question = flask.request.get_json()
        analysis = services.analysis(question["scope"])
        return question, analysis, Picture.of(View(question["view"]), analysis)

    @server.post("/explore/plot")
    def plot() -> Any:
        question, analysis, picture = asked()
        embedding = _embedding(services, f"{question['page']} plot", analysis, picture)
        if embedding is None:
            return {"busy": f"Computing {METHODS[picture.method].short_title}…"}
        if before := question.get("before"):
            picture = _facing(analysis, picture, embedding, before)
        return flask.Response(
            orjson.dumps(_answer(analysis, picture, embedding)), mimetype="application/json"
        )

    @server.post("/explore/thumbnail")
    def thumbnail() -> Any:
        question, analysis, picture = asked()
        embedding = _embedding(services, f"{question['page']} thumbnail", analysis, picture)
        if embedding is None:
            return {"busy": True}
        x, y = embedding.coords[:, :2].T
        return {"x": typed(x), "y": typed(y), "samples": typed(analysis.samples, "i4")}

    @server.post("/explore/score")
    def score() -> Any:
        _, analysis, picture = asked()
        return {"score": thumbnail_score(analysis, picture)}

    @server.post("/explore/sample")
    def sample() -> Any:
        question, analysis, picture = asked()
        rows = np.flatnonzero(analysis.samples == question["sample"])
        return {"lines": details(analysis, picture, rows)[0] if len(rows) else []}


def embedding_steps(analysis: Analysis, method: str, kappa: int, dims: int) -> Iterator[Progress]:
    yield Progress(1, result=analysis.embedding(method, kappa, dims))


def _embedding(
    services: Services, watcher: str, analysis: Analysis, picture: Picture
) -> Embedding | None:
    """None while it is being computed. What takes seconds runs in the worker, to be dropped."""
    method = METHODS[picture.method]
    if method.nested and not (method.uses_kappa and len(analysis.samples) > CROWD):
        services.jobs.withdraw(watcher)
        return analysis.embedding(picture.method, picture.kappa)
    dims = PICTURE_AXES if method.nested else 3
    if max(picture.axes[: picture.dims]) > dims:
        raise InputError(f"{method.short_title} has three axes. Choose from 1 to 3.")
    kappa = picture.kappa if method.uses_kappa else DEFAULT_KAPPA
    job = Job(embedding_steps, analysis, method=picture.method, kappa=kappa, dims=dims)
    progress = services.jobs.ask(watcher, job, wait=0.3)
    if progress.error:
        raise InputError(progress.error)
    return progress.result


def _facing(
    analysis: Analysis, picture: Picture, embedding: Embedding, on_screen: dict[str, Any]
) -> Picture:
    """Reverse the axes that would otherwise flip from the picture now on the screen."""
    before = Picture.of(View(on_screen), analysis)
    same_input = on_screen["source"] == analysis.embedding_key(before.method, before.kappa)
    if not (same_input and before.method == picture.method and METHODS[picture.method].nested):
        return replace(picture, flip=())
    shown = before.oriented(analysis.embedding(before.method, before.kappa).coords)
    reversed_axes = (align_axes(embedding, shown).coords != embedding.coords).any(axis=0)
    return replace(picture, flip=tuple((np.flatnonzero(reversed_axes) + 1).tolist()))


def _answer(analysis: Analysis, picture: Picture, embedding: Embedding) -> dict[str, Any]:
    n_samples, record = len(analysis.samples), analysis.record
    notes = [*embedding.notes]
    if picture.method == "pca":
        notes.append(leading_genes(analysis, picture.axes[: picture.dims]))
    if "graph" in picture.overlays and n_samples * picture.kappa > 2 * MOST_EDGES:
        notes.append(f"At most {MOST_EDGES:,} of the lines between neighbours are drawn.")
    names = analysis.names if record.groups else None
    return {
        "figure": draw(analysis, picture, embedding, hover=n_samples <= CROWD),
        "crowd": n_samples > CROWD,
        "studySize": record.study.n_obs,
        "source": analysis.embedding_key(picture.method, picture.kappa),
        "fitted": fitted_labels(analysis, picture.method),
        "flip": picture.flip,
        **captions(analysis, picture, embedding),
        "notes": notes,
        "legend": [
            {
                "name": layer.name,
                "count": len(layer.rows),
                "origin": [picture.colour, layer.name] if layer.is_class else None,
                **layer.style._asdict(),
            }
            for layer in layers(analysis, picture)
            if layer.values is None
        ],
        "outlines": [
            {"name": group.name, "mask": analysis.mask_text(names.isin(group.samples))}
            for group in record.groups
            if group.outlined and names is not None
        ],
    }
