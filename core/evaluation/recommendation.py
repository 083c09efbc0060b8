"""One recommended method, κ and dimension, with an accuracy that the choice has not inflated."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.common.wording import counted, listed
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
class Recommendation:
    """`kind` is "clear", "tied" or "chance". `kappa` is 0 for a method that has none.

    With labels, `score` is the balanced accuracy of choosing in this way, on test samples that took
    no part in the choice, and `best_seen` is the winner's own, which is too high. Without labels
    both are the mean of trustworthiness and continuity. `tied_with` names methods.
    """

    kind: str
    method: str
    kappa: int
    dims: int
    score: float
    best_seen: float
    tied_with: tuple[str, ...]
    sentence: str
    explanation: str


def recommend(protocol: Protocol, scores: Scores) -> Recommendation:
    """Choose among every setting in `scores`, each of which must have all its repeats."""
    settings, rows = _settings(scores.table, protocol.geometry.metric)
    if protocol.splits:
        return _by_accuracy(protocol, settings, scores.correct[rows])
    faithfulness = scores.table[["trustworthiness", "continuity"]].mean(axis=1).to_numpy()
    return _by_neighbours(settings, faithfulness[rows])


def _settings(table: pd.DataFrame, metric: str) -> tuple[pd.DataFrame, np.ndarray]:
    """The distinct settings, and the table's rows as settings x repeats."""
    present = set(table["method"])
    twins = [name for name in present if twin_of(name, metric) in present - {name}]
    table = table.reset_index(drop=True).drop_duplicates([*SETTING, "repeat"])
    table = table[~table["method"].isin(twins)]
    order = table["method"].map(list(METHODS).index)
    table = table.assign(order=order).sort_values(["order", "kappa", "dims", "repeat"])
    settings = table[SETTING].drop_duplicates(ignore_index=True)
    return settings, table.index.to_numpy().reshape(len(settings), -1)


def _choose(means: np.ndarray, dims: np.ndarray) -> int:
    """Among settings next to the best, the one with fewest axes, and then the highest score."""
    return int(np.lexsort((-means, dims, means < means.max() - NEGLIGIBLE))[0])


def _rivals(settings: pd.DataFrame, means: np.ndarray, winner: int) -> dict[str, int]:
    """Each other method's own choice, best first."""
    dims = settings["dims"].to_numpy()
    own = settings.groupby("method", sort=False).indices
    chosen = {name: int(rows[_choose(means[rows], dims[rows])]) for name, rows in own.items()}
    del chosen[settings.at[winner, "method"]]
    return dict(sorted(chosen.items(), key=lambda rival: -means[rival[1]]))


def _by_accuracy(protocol: Protocol, settings: pd.DataFrame, correct: np.ndarray) -> Recommendation:
    dims = settings["dims"].to_numpy()
    means = _per_repeat(protocol, correct).mean(axis=-1)
    winner = _choose(means, dims)
    tied = tuple(
        name
        for name, rival in _rivals(settings, means, winner).items()
        if _p_of_lead(protocol, correct[winner] - correct[rival]) >= ALPHA
    )
    score = float(_per_repeat(protocol, _chosen_without_them(protocol, correct, dims)).mean())
    chance, better, low = _against_guessing(protocol, score)
    outcome = f"expect a balanced accuracy of about {score:.0%} (guessing gives {chance:.0%})"
    kind, sentence = "tied" if tied else "clear", _sentence(settings.iloc[winner], tied, outcome)
    if not better:
        kind = "chance"
        sentence = (
            "No embedding can be shown to predict these labels: choosing the best gives a balanced "
            f"accuracy of {score:.0%}, which is no clear gain on guessing ({chance:.0%})."
        )
    explanation = (
        f"The winner among {len(settings)} settings scored {means[winner]:.0%}, but the best of "
        f"many is partly lucky. The {score:.0%} comes from making the choice again within every "
        "split and scoring it on test samples that took no part in it. With this many samples, "
        f"the truth could be as low as {low:.0%}."
    ) + (_for_a_picture(settings, means, winner) if better else "")
    found = (*_named(settings.iloc[winner]), score, float(means[winner]), tied)
    return Recommendation(kind, *found, sentence, explanation)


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


def _by_neighbours(settings: pd.DataFrame, scores: np.ndarray) -> Recommendation:
    means = scores.mean(axis=1)
    winner = _choose(means, settings["dims"].to_numpy())
    # More axes always keep more neighbours, so rivals are met at the winner's dimension.
    level = np.where(settings["dims"] <= settings.at[winner, "dims"], means, -np.inf)
    tied = [
        name
        for name, rival in _rivals(settings, level, winner).items()
        if means[winner] - means[rival] < NEGLIGIBLE / 2
        or paired_t(scores[winner] - scores[rival]) >= ALPHA
    ]
    score = float(means[winner])
    outcome = f"it scores {score:.2f} for keeping neighbours (1 is perfect, 0.5 is random)"
    explanation = (
        "The score is the mean of trustworthiness and continuity, which need no labels. Of the "
        f"settings within {NEGLIGIBLE} of the best, the one with fewest axes is taken."
    ) + _for_a_picture(settings, means, winner)
    found = (*_named(settings.iloc[winner]), score, score)
    sentence = _sentence(settings.iloc[winner], tied, outcome)
    return Recommendation("tied" if tied else "clear", *found, tuple(tied), sentence, explanation)


def _named(setting: pd.Series) -> tuple[str, int, int]:
    return str(setting["method"]), int(setting["kappa"]), int(setting["dims"])


def _in_words(setting: pd.Series) -> str:
    method, kappa, dims = _named(setting)
    with_kappa = f" with κ = {kappa}" if kappa else ""
    return f"{METHODS[method].short_title}{with_kappa} in {counted(dims, 'dimension')}"


def _for_a_picture(settings: pd.DataFrame, means: np.ndarray, winner: int) -> str:
    """What to look at, when the winner has more axes than can be drawn."""
    drawable = (settings["dims"] <= PICTURE_DIMS).to_numpy()
    if drawable[winner] or not drawable.any():
        return ""
    best = settings.iloc[int(np.where(drawable, means, -np.inf).argmax())]
    return f" Of the settings that can be drawn, {_in_words(best)} comes first."


def _sentence(setting: pd.Series, tied: Sequence[str], outcome: str) -> str:
    choice = _in_words(setting)
    if not tied:
        return f"Use {choice}: {outcome}."
    rivals = listed((METHODS[name].short_title for name in tied), most=len(METHODS))
    return f"{choice} comes first, but cannot be told apart from {rivals} on this study: {outcome}."
