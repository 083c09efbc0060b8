"""One honest number for an embedding, quick enough to sit under a thumbnail."""

from dataclasses import dataclass, replace
from typing import Any

from core.embeddings import METHODS, Embedding
from core.evaluation.measures import MEASURES
from core.evaluation.protocol import make_protocol
from core.evaluation.scores import collect
from core.evaluation.scoring import Scorer
from core.geometry import Geometry
from core.samples.labels import Labels
from core.samples.testable import enough_labels

QUICK_SAMPLES = 600


@dataclass(frozen=True)
class Headline:
    """The one score that is shown beside a picture.

    Attributes
    ----------
    measure : str
        A key of `MEASURES`.
    value : float
        The score.
    text, title, definition : str
        The value as it should be shown, its name, and how it was computed.
    """

    measure: str
    value: float
    text: str
    title: str
    definition: str


def quick_repeats(n_samples: int) -> int:
    """Large studies need fewer splits for the same precision, and each costs far more."""
    return 10 if n_samples <= 300 else 2


def headline_score(
    geometry: Geometry,
    embedding: Embedding,
    labels: Labels = None,
    subjects: Labels = None,
    chose_genes: Any = None,
) -> Headline:
    """Held-out balanced accuracy where the labels are enough, and trustworthiness otherwise.

    A picture drawn from labels is not scored itself: its method is fitted anew on each split.

    Parameters
    ----------
    geometry : Geometry
        The samples.
    embedding : Embedding
        Their picture.
    labels, subjects, chose_genes : optional
        As for `accuracy_by_dimension`.

    Returns
    -------
    Headline
        The score, and which measure it is.
    """
    protocol = make_protocol(
        geometry,
        labels,
        repeats=quick_repeats(geometry.n),
        subjects=subjects,
        chose_genes=chose_genes,
        max_samples=QUICK_SAMPLES,
    )
    if protocol.splits and not enough_labels(protocol.classes, protocol.units):
        protocol = replace(protocol, splits=(), notes=())
    scorer = Scorer(protocol, [embedding.coords.shape[1]], measures=False, neighbours=False)
    if not (protocol.splits and METHODS[embedding.method].uses_labels):
        scorer.adopt(embedding)
    kappa = embedding.kappa or 0
    rows = collect(scorer.block(embedding.method, kappa, r) for r in range(scorer.repeats)).table
    measure = MEASURES["balanced_accuracy" if protocol.splits else "trustworthiness"]
    value = float(rows[measure.name].mean())
    text = f"{value:.0%}" if measure.share else f"{value:.2f}"
    definition = " ".join([measure.definition, *protocol.notes])
    return Headline(measure.name, value, text, measure.title, definition)
