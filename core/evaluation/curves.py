"""Accuracy and validity against the number of dimensions."""

from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from core.common.arguments import several, whole_number
from core.common.errors import InputError
from core.embeddings import METHODS
from core.evaluation.classifiers import baselines
from core.evaluation.protocol import MAX_SAMPLES, make_protocol
from core.evaluation.scores import Block, collect
from core.evaluation.scoring import Scorer
from core.evaluation.threads import one_thread_if_small
from core.geometry import as_geometry
from core.samples.labels import Labels

DIMS = tuple(range(2, 11))
STANDARD_METHODS = tuple(name for name, method in METHODS.items() if method.standard)


def accuracy_by_dimension(
    X: Any,
    labels: Labels,
    methods: Iterable[str] = STANDARD_METHODS,
    dims: Iterable[int] | int = DIMS,
    classifier: str = "svm",
    repeats: int = 10,
    prune: float | None = None,
    subjects: Labels = None,
    seed: int = 0,
    *,
    kappa: int = 10,
    neighbours: bool = False,
    chose_genes: Any = None,
    max_samples: int = MAX_SAMPLES,
) -> pd.DataFrame:
    """Score embeddings on held-out samples, on the same splits throughout.

    Parameters
    ----------
    X : matrix or Geometry
        Samples x genes.
    labels : array-like
        A class per sample, with None or NaN for unlabelled.
    methods : iterable of str
        Keys of `METHODS`.
    dims : int or iterable of int
        The numbers of axes to score.
    classifier : {"svm", "c45"}
        A linear SVM, or C4.5 rules.
    repeats, seed : int
        The number of random splits, and their seed.
    prune : float, optional
        The share of genes to keep, by t-statistic.
    subjects : array-like, optional
        The subject of each sample. One subject's samples do not count as independent.
    kappa : int
        The number of neighbours, for the methods that use one; t-SNE's perplexity.
    neighbours : bool
        Adds trustworthiness and continuity.
    chose_genes : array of bool, optional
        The samples whose labels chose the genes of `X`. They are never tested on.
    max_samples : int
        A larger study is scored on a subsample.

    Returns
    -------
    pandas.DataFrame
        One row per method, dimension and repeat. Besides `accuracy` there are `balanced_accuracy`,
        the validity measures of the test samples, and the lines to beat: `majority` and
        `all_genes`. Adjustments are listed in `attrs["notes"]`.

    Raises
    ------
    InputError
        If the labels allow no split into training and test samples.
    """
    methods, kappa = checked_methods(methods), whole_number(kappa, "κ")
    protocol = make_protocol(
        as_geometry(X),
        labels,
        repeats=repeats,
        subjects=subjects,
        seed=seed,
        chose_genes=chose_genes,
        max_samples=max_samples,
    ).require_labels()
    scorer = Scorer(protocol, dims, classifier, prune, neighbours=neighbours)
    with one_thread_if_small(protocol.geometry.n):
        scores = collect(dimension_blocks(scorer, methods, kappa))
    table = scores.table.merge(baselines(protocol), on="repeat")
    table = table.sort_values(
        ["method", "dims", "repeat"],
        key=lambda column: column.map(methods.index) if column.name == "method" else column,
        ignore_index=True,
    )
    table.attrs["notes"] = (*protocol.notes, *scores.notes)
    return table


def dimension_blocks(scorer: Scorer, methods: Iterable[str], kappa: int) -> Iterator[Block]:
    """Repeat by repeat, so that every curve appears early and then settles."""
    for repeat in range(scorer.repeats):
        for method in methods:
            yield scorer.block(method, kappa, repeat)


def checked_methods(methods: Iterable[str] | str) -> list[str]:
    names = list(dict.fromkeys(several(methods)))
    unknown = [name for name in names if name not in METHODS]
    if unknown or not names:
        asked = f"There is no method {unknown[0]!r}" if names else "No method was given"
        raise InputError(f"{asked}. Choose from {', '.join(METHODS)}.")
    for name in names:
        if reason := METHODS[name].unavailable_reason:
            raise InputError(reason)
    return names
