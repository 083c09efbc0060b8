"""Each method at its own best setting, with accuracies that the choice has not inflated."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from core.common.errors import InputError
from core.embeddings import METHODS
from core.evaluation.measures import balanced_accuracy
from core.evaluation.protocol import Protocol
from core.evaluation.scores import NOT_TESTED, SETTING, Scores
from core.evaluation.scoring import twin_of
from core.samples.folds import stratified_folds
from core.stats.inference import ALPHA, paired_t, resampled_error, t_test, wilson_lower

CHOICE_FOLDS = 5
# Fewer axes are preferred to a gain smaller than this.
NEGLIGIBLE = 0.01
PICTURE_DIMS = 3


@dataclass(frozen=True)
class Setting:
    """A method, its κ (0 if it has none) and a number of axes."""

    method: str
    kappa: int
    dims: int


@dataclass(frozen=True)
class Recommendation:
    """Which embedding to use, and how every method fares at its own best setting.

    Attributes
    ----------
    kind
        "chance" if the labels are predicted no better than by guessing, else "clear" or "tied".
    standings
        Each method's best setting and its score, best first. With labels this is the balanced
        accuracy on test samples that took no part in choosing the setting. Without, it is the
        mean of trustworthiness and continuity.
    tied_with
        The methods that the first one does not clearly beat.
    in_pieces
        The methods left out because their neighbour graph is in pieces at every κ tried.
    picture
        The best setting that can be drawn.
    score
        What to expect of the first method, allowing also for the choice among methods.
    best_seen
        The highest score of any setting, which is too high because it was picked.
    chance, lowest
        What guessing scores, and the lower 95% limit of `score`. None without labels.
    """

    kind: Literal["clear", "tied", "chance"]
    standings: dict[Setting, float]
    tied_with: tuple[str, ...]
    in_pieces: tuple[str, ...]
    picture: Setting
    score: float
    best_seen: float
    chance: float | None = None
    lowest: float | None = None

    @property
    def best(self) -> Setting:
        """The setting that comes first."""
        return next(iter(self.standings))


def recommend(protocol: Protocol, scores: Scores) -> Recommendation:
    """Choose among the settings whose neighbour graph is in one piece.

    Parameters
    ----------
    protocol
        The splits that were scored.
    scores
        The candidate settings, each with all its repeats.

    Returns
    -------
    Recommendation
    """
    table, in_pieces = _candidates(scores.table, protocol.geometry.metric)
    frame = table[SETTING].drop_duplicates(ignore_index=True)
    settings = [Setting(*row) for row in frame.itertuples(index=False)]
    rows, dims = table.index.to_numpy().reshape(len(frame), -1), frame["dims"].to_numpy()
    correct = scores.correct[rows]
    if protocol.splits:
        seen = _per_repeat(protocol, correct)
    else:
        seen = scores.table[["trustworthiness", "continuity"]].mean(axis=1).to_numpy()[rows]
    means = seen.mean(axis=1)

    # By the position of each method's best setting: its scores, and which samples it gets right.
    fair, right = {}, {}
    for own in frame.groupby("method", sort=False).indices.values():
        best = int(own[_choose(means[own], dims[own])])
        fair[best] = seen[best]
        if protocol.splits:
            right[best] = _chosen_without_them(protocol, correct[own], dims[own])
            fair[best] = _per_repeat(protocol, right[best])
    # Scores that look equal on the page go to the method with fewer axes.
    first, *rivals = sorted(fair, key=lambda i: (-round(float(fair[i].mean()), 2), dims[i]))
    standings = {settings[i]: float(fair[i].mean()) for i in (first, *rivals)}

    def is_close(rival: int) -> bool:
        if protocol.splits:
            return _p_of_lead(protocol, right[first] - right[rival]) >= ALPHA
        lead = fair[first] - fair[rival]
        return lead.mean() < NEGLIGIBLE / 2 or paired_t(lead) >= ALPHA

    tied = tuple(settings[rival].method for rival in rivals if is_close(rival))
    drawn = np.lexsort((-means, np.abs(dims - PICTURE_DIMS)))[0]
    picture = settings[first if dims[first] <= PICTURE_DIMS else drawn]
    found, score = (standings, tied, in_pieces, picture), standings[settings[first]]
    kind: Literal["clear", "tied"] = "tied" if tied else "clear"
    if not protocol.splits:
        return Recommendation(kind, *found, score, float(means.max()))
    overall = _per_repeat(protocol, _chosen_without_them(protocol, correct, dims))
    score = min(score, float(overall.mean()))
    chance, better, lowest = _against_guessing(protocol, score)
    return Recommendation(
        kind if better else "chance", *found, score, float(means.max()), chance, lowest
    )


def _candidates(table: pd.DataFrame, metric: str) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The rows of the distinct usable settings in order, and the methods that have none."""
    present = set(table["method"])
    methods = [m for m in METHODS if m in present and twin_of(m, metric) not in present - {m}]
    table = table.reset_index(drop=True).drop_duplicates([*SETTING, "repeat"])
    whole = table.groupby(SETTING)["pieces"].transform("max") <= 1
    table = table[whole & table["method"].isin(methods)]
    if table.empty:
        raise InputError("The neighbour graph is in pieces at every κ tried. Try a larger κ.")
    order = table["method"].map(methods.index)
    table = table.assign(order=order).sort_values(["order", "kappa", "dims", "repeat"])
    return table, tuple(name for name in methods if name not in set(table["method"]))


def _choose(means: np.ndarray, dims: np.ndarray) -> int:
    """Among settings next to the best, the one with fewest axes, and then the highest score."""
    return int(np.lexsort((-means, dims, means < means.max() - NEGLIGIBLE))[0])


def _against_guessing(protocol: Protocol, score: float) -> tuple[float, bool, float]:
    """What guessing scores, whether `score` is clearly higher, and its lower confidence limit.

    More splits bring no more samples, so the evidence is the number of units tested per class.
    """
    codes, splits = protocol.classes.codes, protocol.splits
    chance = float(np.mean([1 / np.unique(codes[split.test]).size for split in splits]))
    tested = np.concatenate([split.test for split in splits])
    units = pd.Series(protocol.units[tested]).groupby(codes[tested]).nunique()
    worth = len(units) ** 2 / (1 / units).sum()
    error = np.sqrt(chance * (1 - chance) / worth)
    one_sided = t_test(score - chance, error, int(units.sum()) - len(units)) / 2
    return chance, score > chance and one_sided < ALPHA, wilson_lower(score, worth)


def _per_repeat(protocol: Protocol, correct: np.ndarray) -> np.ndarray:
    """Balanced accuracy from an array whose last two axes are repeats and samples."""
    codes = protocol.classes.codes
    scores = [
        balanced_accuracy(correct[..., repeat, split.test], codes[split.test])
        for repeat, split in enumerate(protocol.splits)
    ]
    return np.stack(scores, axis=-1)


def _chosen_without_them(protocol: Protocol, correct: np.ndarray, dims: np.ndarray) -> np.ndarray:
    """Repeats x samples: whether the setting chosen on a split's other test samples is right.

    Other splits are no help here, since they trained on these samples' labels.
    """
    outcome = np.full(correct.shape[1:], NOT_TESTED, dtype=np.int8)
    for repeat, split in enumerate(protocol.splits):
        codes = protocol.classes.codes[split.test]
        folds = stratified_folds(codes, protocol.units[split.test], CHOICE_FOLDS, repeat)
        for fold in np.unique(folds):
            judges, judged = split.test[folds != fold], split.test[folds == fold]
            best = 0
            if judges.size:
                means = balanced_accuracy(correct[:, repeat, judges], codes[folds != fold])
                best = _choose(means, dims)
            outcome[repeat, judged] = correct[best, repeat, judged]
    return outcome


def _p_of_lead(protocol: Protocol, gains: np.ndarray) -> float:
    """The corrected resampled t-test of a gain in balanced accuracy, given as repeats x samples.

    Its error vanishes when the splits agree, however few the samples, so the error of drawing
    those samples is its floor.
    """
    splits = protocol.splits
    per_repeat = _per_repeat(protocol, gains)
    overlap = float(np.mean([split.test.size / split.train.size for split in splits]))
    tested = np.concatenate([split.test for split in splits])
    gain = np.concatenate([gains[repeat, split.test] for repeat, split in enumerate(splits)])
    keys = [protocol.classes.codes[tested], protocol.units[tested]]
    by_class = pd.Series(gain, dtype=float).groupby(keys).mean().groupby(level=0)
    sampling = float(np.sqrt((by_class.var() / by_class.size()).sum()) / by_class.ngroups)
    error = max(resampled_error(per_repeat, overlap), sampling)
    return t_test(float(per_repeat.mean()), error, len(splits) - 1)
