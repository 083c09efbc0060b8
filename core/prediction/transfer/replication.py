"""The verdict on each frozen class in another study."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.common.wording import class_title, listed
from core.groups.results import FEWEST
from core.outcomes.survival import Survival
from core.prediction.transfer import landmarks
from core.prediction.transfer.applying import Applied
from core.prediction.transfer.evidence import (
    Judge,
    Known,
    Presence,
    markers_evidence,
    presence_evidence,
    survival_evidence,
)
from core.prediction.transfer.presence import FEWEST_EACH_SIDE, coherence
from core.prediction.transfer.results import (
    CANNOT_TELL,
    NOT_REPLICATED,
    PARTLY,
    REPLICATED,
    Evidence,
    GroupReplication,
)
from core.prediction.transfer.summary import class_moments, effects_of
from core.prediction.transfer.training import lead
from core.stats.inference import ALPHA

FEWEST_SAMPLES, MOST_SAMPLES = 10, 5000
FEWEST_MARKERS, MOST_MARKERS = 5, 100
# A random group's markers follow whatever real genes vary together, which they do in any cohort.
# So a class must first have been recognisable in its own study, by this standard score.
RECOGNISABLE = 2.5


def same_samples(applied: Applied, rows: np.ndarray) -> np.ndarray | None:
    """Each row's name in the first study, or None; None for all if too few genes are shared."""
    sketch = applied.contents.landmarks
    own, there = sketch.among(applied.shared)
    if len(own) < landmarks.FEWEST_GENES:
        return None
    twins = sketch.twins(applied.deviations(there, rows), own)
    return np.array([*sketch.names, None], dtype=object)[twins]


def class_markers(applied: Applied, code: int) -> np.ndarray:
    """Positions in `applied.shared` of the class's markers that are half as good as its best."""
    summary = applied.rule.summary
    sizes = np.abs(summary.effects[code, : summary.n_candidates])
    order = np.argsort(-sizes, kind="stable")[:MOST_MARKERS]
    strong = int(np.sum(sizes[order] >= sizes[order[:FEWEST_MARKERS]].mean() / 2))
    return order[: max(strong, FEWEST_MARKERS)]


def judge_group(
    applied: Applied,
    code: int,
    markers: np.ndarray,
    votes: np.ndarray,
    strangers: np.ndarray,
    known: Known | None,
    distinct: Judge,
    survival: Survival | str,
) -> GroupReplication:
    """`markers` holds the deviations of `class_markers` in independent samples, with `votes`."""
    group, genes = applied.contents.groups[code], class_markers(applied, code)
    effects, n_classes = applied.rule.summary.effects[code, genes], len(applied.contents.groups)
    # A gap and the labels each get a turn, for each class; two classes are one comparison.
    alpha = ALPHA / 2 / (n_classes if n_classes > 2 else 1)
    members = votes.argmax(axis=1) == code
    found = coherence(markers * np.sign(effects))
    presence = presence_evidence(lead(votes, code), members, strangers, known, distinct, alpha)
    evidence = (
        markers_evidence(found, _first_correlation(applied, code, genes), len(genes), alpha),
        survival_evidence(group.survival, survival),
    )
    status, verdict = _verdict(group.z, int(members.sum()), presence, *evidence)
    table = pd.DataFrame(
        {"first": effects, "new": _effects(markers, members)},
        [applied.contents.kept_genes[at].name for at in applied.shared[genes]],
    )
    curves = None if isinstance(survival, str) else survival
    headline = f"{_title(applied, group.name)} {verdict}"
    return GroupReplication(
        group.name,
        int(members.sum()),
        status,
        headline,
        presence.evidence,
        *evidence,
        curves,
        table,
    )


def untested_group(applied: Applied, name: str, size: int, reason: str) -> GroupReplication:
    nothing = Evidence(None, "Not tested.")
    headline = f"{_title(applied, name)} cannot be tested here: {reason}."
    return GroupReplication(name, size, CANNOT_TELL, headline, nothing, nothing, nothing)


def overall(applied: Applied, groups: Sequence[GroupReplication]) -> tuple[str, str]:
    """The status and the headline of all groups together."""
    if len(groups) == 1:
        return groups[0].status, groups[0].headline
    phrases = {
        REPLICATED: ("replicates", "replicate"),
        PARTLY: ("replicates only in part", "replicate only in part"),
        NOT_REPLICATED: ("does not replicate", "do not replicate"),
        CANNOT_TELL: ("cannot be tested", "cannot be tested"),
    }
    names = {s: [_title(applied, g.name) for g in groups if g.status == s] for s in phrases}
    names = {status: its for status, its in names.items() if its}
    parts = (f"{listed(its)} {phrases[status][len(its) > 1]}" for status, its in names.items())
    headline = f"In this study, {'; '.join(parts)}."
    if any(g.survival.holds is False and g.status != NOT_REPLICATED for g in groups):
        headline += " A difference in survival is not confirmed."
    if len(names) == 1:
        return next(iter(names)), headline
    if {REPLICATED, PARTLY} & {*names}:
        return PARTLY, headline
    # Where one class takes every sample, the others' absence is no evidence against them.
    return CANNOT_TELL, headline


def _verdict(
    z: float | None, size: int, presence: Presence, markers: Evidence, survival: Evidence
) -> tuple[str, str]:
    present, confirmed = presence.evidence, presence.confirmed_by_labels
    if z is None:
        return CANNOT_TELL, "cannot be tested: the first study had too few of its samples."
    if z < RECOGNISABLE and not confirmed:
        return NOT_REPLICATED, (
            "does not replicate: even in the first study, its samples could not be told from the "
            "others clearly better than by chance."
        )
    if present.holds is None:
        return CANNOT_TELL, "cannot be tested here: there are too few other samples to compare."
    if size < FEWEST_EACH_SIDE:
        return NOT_REPLICATED, "is not found in this study."
    if presence.opposed_by_labels:
        return NOT_REPLICATED, (
            "does not replicate: this study’s labels run the opposite way. Check that they are "
            "not swapped."
        )
    if markers.holds is False and confirmed:
        return PARTLY, (
            "replicates only in part: this study’s own labels bear the class out, but many of its "
            "markers do not hold here. Do not rely on any single one."
        )
    if markers.holds is False:
        return NOT_REPLICATED, (
            "does not replicate: samples are assigned to it, but its markers do not move together "
            "as they did."
        )
    if presence.all_strangers and not (confirmed or survival.holds):
        return NOT_REPLICATED, (
            "is not found in this study: the samples nearest to it are unlike any in the first."
        )
    outcome = {
        True: " Its difference in survival holds too.",
        False: " Its difference in survival is not confirmed.",
        None: "",
    }[survival.holds]
    if present.holds:
        return REPLICATED, f"replicates: it is present, and its markers move together.{outcome}"
    if survival.holds and markers.holds:
        return REPLICATED, (
            "replicates: its markers move together and its difference in survival holds, though "
            "no clear gap parts it from the other samples."
        )
    if markers.holds is None:
        return NOT_REPLICATED, "does not replicate: nothing shows it to be a separate group here."
    doubt = "nothing shows it to be a separate group here. It may be one end of a gradient"
    if size < FEWEST:
        doubt = f"{size} samples are too few to show whether it is a separate group"
    return PARTLY, (
        f"replicates only in part: its markers move together as they did, but {doubt}.{outcome}"
    )


def _title(applied: Applied, name: str) -> str:
    return f"“{class_title(applied.contents.origin.column, name)}”"


def _first_correlation(applied: Applied, code: int, genes: np.ndarray) -> float:
    """The signed markers' mean correlation in the first study, from its classes and factors."""
    summary = applied.rule.summary
    shares = np.array([group.size for group in applied.contents.groups], dtype=float)
    shares /= shares.sum()
    means = summary.means[:, genes]
    between = np.sqrt(shares)[:, None] * (means - shares @ means)
    spread = np.sqrt(summary.sd[genes] ** 2 + (between**2).sum(axis=0) + 1e-9)
    signs = np.sign(summary.effects[code, genes])
    loadings = np.vstack([between, summary.factors[:, genes]]) * signs / spread
    pairs = max(len(genes) * (len(genes) - 1), 1)
    return float(((loadings.sum(axis=1) ** 2).sum() - (loadings**2).sum()) / pairs)


def _effects(markers: np.ndarray, members: np.ndarray) -> np.ndarray:
    if members.all() or not members.any():
        return np.full(markers.shape[1], np.nan)
    return effects_of(*class_moments(markers, members.astype(int)))[1]
