"""Accuracy by number of genes, and the smallest panel that is as good as the best."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from core.classifiers.svm import nested_svms
from core.common.arguments import several, whole_number, whole_numbers
from core.common.errors import InputError
from core.geometry.geometry import checked_batches
from core.preparation.batches import informative_rows, unmirrored
from core.ranking import trials
from core.ranking.evidence import Evidence
from core.ranking.genes import StandardGenes, as_matrix
from core.ranking.lists import GeneList
from core.ranking.methods import RANKINGS, find_ranking, gene_order
from core.ranking.metrics import score_margins
from core.ranking.scores import RankSettings
from core.samples.folds import stratified_subsample, subject_codes
from core.samples.labels import Classes, Labels, encode_labels
from core.samples.testable import FEWEST_UNITS
from core.stats.inference import resampled_error

RANDOM = "random"
# A given list as it stands, and its stand-in if the labels chose it.
LISTED, RECHOSEN = "listed", "rechosen"
COUNTS = tuple(range(5, 301, 5))
# A perfect score has no standard error, and nobody would buy more genes for less than this.
CLOSE_ENOUGH = 0.01
PROTOCOLS = {
    "revealed": "The classifier learns from the same few labels as the ranking.",
    "paper": "The ranking sees few labels, but the classifier learns from the whole training part.",
}


@dataclass(frozen=True)
class CurvePlan:
    """What a curve of accuracy by gene count measures.

    Attributes
    ----------
    methods, counts, labelled_per_class, repeats, seed, protocol, listed
        As for `accuracy_by_gene_count`.
    settings : RankSettings
        The rankings' settings.
    """

    methods: tuple[str, ...] = (*RANKINGS, RANDOM)
    counts: tuple[int, ...] = COUNTS
    labelled_per_class: int | None = None
    repeats: int = 10
    seed: int = 0
    protocol: str = "paper"
    settings: RankSettings = field(default_factory=RankSettings)
    listed: GeneList | None = None

    def __post_init__(self) -> None:
        for method in set(self.methods) - {RANDOM, self.listed and list_method(self.listed)}:
            find_ranking(method)
        if self.protocol not in PROTOCOLS:
            raise InputError(f"The protocol is {' or '.join(PROTOCOLS)}, not {self.protocol!r}.")
        if not self.methods:
            raise InputError("Name at least one ranking.")
        checked: dict[str, Any] = {
            "counts": whole_numbers(self.counts, "The number of genes"),
            "repeats": whole_number(self.repeats, "The number of repeats"),
            "seed": whole_number(self.seed, "The seed", least=0),
        }
        if (revealed := self.labelled_per_class) is not None:
            checked["labelled_per_class"] = whole_number(revealed, "The number of labels per class")
        for name, value in checked.items():
            object.__setattr__(self, name, value)


def list_method(listed: GeneList) -> str:
    """The name under which a curve scores the list.

    Parameters
    ----------
    listed : GeneList
        From `recognise_list`.

    Returns
    -------
    str
        `RECHOSEN` if the labels chose the list, and `LISTED` otherwise.
    """
    return RECHOSEN if listed.chosen_by_labels else LISTED


def accuracy_by_gene_count(
    X: Any,
    labels: Labels,
    methods: Sequence[str] = CurvePlan.methods,
    counts: Iterable[int] | int = COUNTS,
    labelled_per_class: int | None = None,
    repeats: int = 10,
    subjects: Any = None,
    seed: int = 0,
    *,
    protocol: str = "paper",
    batches: Any = None,
    listed: GeneList | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Score each ranking's top genes on held-out samples.

    A linear SVM (C = 1) is trained on those genes and tested on 40% of the labelled samples, which
    no ranking has seen the labels of.

    Parameters
    ----------
    X : array, DataFrame or sparse matrix
        Samples x genes, with NaN for gaps.
    labels : array-like
        A class per sample, with None or NaN for unlabelled.
    methods : sequence of str
        Keys of `RANKINGS`, or "random".
    counts : int or iterable of int
        The numbers of top genes to score.
    labelled_per_class : int, optional
        How many training labels of each class the ranking sees; by default all.
    repeats, seed : int
        The number of random splits, and their seed.
    subjects : array-like, optional
        The subject of each sample. One subject's samples do not count as independent.
    protocol : {"paper", "revealed"}
        Whether the classifier learns from the whole training part, or from the ranking's labels.
    batches : array, optional
        `Prepared.batches`, if `X` is batch-corrected.
    listed : GeneList, optional
        From `recognise_list`. It is scored if `methods` includes its `list_method`.
    **settings
        The fields of `RankSettings`.

    Returns
    -------
    pandas.DataFrame
        A row per method, number of genes and repeat, with the columns of `METRICS`. `accuracy` is
        the mean over one-against-rest classifiers; `plain_accuracy` is the multi-class one.
    """
    named = tuple(dict.fromkeys(several(methods)))
    plan = CurvePlan(
        named,
        several(counts),
        labelled_per_class,
        repeats,
        seed,
        protocol,
        RankSettings(**settings),
        listed,
    )
    return deque(curve_steps(X, labels, plan, subjects, batches), maxlen=1).pop()


def curve_steps(
    X: Any, labels: Labels, plan: CurvePlan, subjects: Any = None, batches: Any = None
) -> Iterator[pd.DataFrame]:
    """Compute `accuracy_by_gene_count` a piece at a time.

    Parameters
    ----------
    X, labels, subjects, batches
        As for `accuracy_by_gene_count`.
    plan : CurvePlan
        What to measure.

    Yields
    ------
    pandas.DataFrame
        The table so far, after each method of each repeat.
    """
    whole, classes, units, batches, notes = _study(X, labels, subjects, batches, plan.seed)
    trials.require_testable(classes, units)
    counts = np.unique(np.minimum(plan.counts, whole.n_genes))
    if plan.listed:
        counts = np.union1d(counts, len(plan.listed.genes))
    if max(plan.counts) > whole.n_genes:
        notes.append(f"The curve stops at the {whole.n_genes:,} genes that there are.")
    pieces: list[dict[str, np.ndarray]] = []
    for repeat in range(plan.repeats):
        rng = np.random.default_rng([plan.seed, repeat])
        trial = trials.draw_trial(classes.codes, units, plan.labelled_per_class, rng)
        if repeat == 0:
            notes += trials.trial_notes(classes, units, trial, plan.labelled_per_class)
        genes = _unmirrored_genes(whole, batches, trial.test)
        evidence = Evidence(genes, classes.among(trial.revealed))
        train = trial.train if plan.protocol == "paper" else trial.revealed
        train = informative_rows(batches, classes.codes, train, trial.test)
        for method in plan.methods:
            if plan.listed and method == list_method(plan.listed):
                order = plan.listed.fair_genes(evidence)
                sizes = np.array([len(order)])
            else:
                order, sizes = _order(evidence, method, plan.settings, rng), counts
            margins = _margins(genes.columns(order[: sizes[-1]]), sizes, classes, train, trial.test)
            keys: dict[str, Any] = {"method": method, "genes": sizes, "repeat": repeat}
            columns = {name: np.broadcast_to(value, sizes.shape) for name, value in keys.items()}
            pieces.append(columns | score_margins(margins, classes.codes[trial.test]))
            yield _table(pieces, plan, notes)


def smallest_panels(curve: pd.DataFrame, metric: str = "accuracy") -> pd.DataFrame:
    """Find, per method, the fewest genes that score within a standard error of its best.

    The allowance is never less than `CLOSE_ENOUGH`.

    Parameters
    ----------
    curve : pandas.DataFrame
        From `accuracy_by_gene_count`.
    metric : str
        A key of `METRICS`.

    Returns
    -------
    pandas.DataFrame
        `method`, the panel's `genes` and `value`, and the peak's `best_genes` and `best`.
    """
    rows = []
    for method, own in curve.groupby("method", sort=False):
        by_count = own.groupby("genes")[metric].agg(["mean", "sem"]).fillna(0)
        best = by_count.loc[by_count["mean"].idxmax()]
        enough = by_count["mean"][by_count["mean"] >= best["mean"] - max(best["sem"], CLOSE_ENOUGH)]
        rows.append((method, enough.index[0], enough.iloc[0], best.name, best["mean"]))
    return pd.DataFrame(rows, columns=["method", "genes", "value", "best_genes", "best"])


def beats_guessing(curve: pd.DataFrame, method: str) -> bool:
    """Whether the method's AUC, averaged along the curve, is two standard errors above one half.

    The splits overlap, so the error is Nadeau and Bengio's corrected one.

    Parameters
    ----------
    curve : pandas.DataFrame
        From `accuracy_by_gene_count`.
    method : str
        One of its methods.

    Returns
    -------
    bool
        False if there is only one split.
    """
    by_split = curve[curve["method"] == method].groupby("repeat")["auc"].mean()
    overlap = (1 - trials.TRAIN_SHARE) / trials.TRAIN_SHARE
    error = resampled_error(by_split.to_numpy(), overlap)
    return len(by_split) > 1 and bool(by_split.mean() - 0.5 > 2 * error)


def _study(
    X: Any, labels: Labels, subjects: Any, batches: Any, seed: int
) -> tuple[StandardGenes, Classes, np.ndarray, np.ndarray | None, list[str]]:
    X = as_matrix(X)
    n, notes = X.shape[0], []
    classes, batches = encode_labels(labels, n), checked_batches(batches, n)
    kept = stratified_subsample(classes.codes, trials.MOST_SAMPLES, 3 * FEWEST_UNITS, seed)
    if len(kept) < n:
        notes.append(f"The curve is approximate: it uses {len(kept):,} of the {n:,} samples.")
        X = (X.tocsr() if sparse.issparse(X) else X)[kept]
        classes = classes.take(kept)
        subjects = None if subjects is None else subject_codes(subjects, n)[kept]
        batches = None if batches is None else batches[kept]
    genes = StandardGenes(X)
    units = genes.geometry.independent_units(subjects, classes.codes)
    return genes, classes, units, batches, notes


def _unmirrored_genes(
    genes: StandardGenes, batches: np.ndarray | None, test: np.ndarray
) -> StandardGenes:
    if batches is None:
        return genes
    # Gaps stay filled, and each gene gets back the deviation that auto's prior reads.
    values = genes.columns(slice(None)) * genes.deviations.astype(genes.values.dtype)
    return StandardGenes(unmirrored(values, batches, test))


def _order(
    evidence: Evidence, method: str, settings: RankSettings, rng: np.random.Generator
) -> np.ndarray:
    if method == RANDOM:
        return np.argsort(rng.random(evidence.genes.n_genes) + evidence.genes.constant)
    return gene_order(evidence, method, settings)


def _margins(
    ranked: np.ndarray, counts: np.ndarray, classes: Classes, train: np.ndarray, test: np.ndarray
) -> np.ndarray:
    """Counts x test samples x classes."""
    known, n_classes = classes.codes[train], len(classes.names)
    svms = nested_svms(ranked[train], known, ranked[test], n_classes, counts.tolist())
    return np.array([svm.margins(C=1.0) for svm in svms])


def _table(pieces: list[dict[str, np.ndarray]], plan: CurvePlan, notes: list[str]) -> pd.DataFrame:
    table = pd.DataFrame({name: np.concatenate([p[name] for p in pieces]) for name in pieces[0]})
    table.attrs = {"notes": tuple(notes), "protocol": plan.protocol}
    return table
