"""The comparison of embeddings on one study, as jobs that report partial results."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from core.analysis.job import Job, Progress
from core.common.arguments import several
from core.comparison.tasks import Plan
from core.embeddings import METHODS
from core.evaluation.c45_rules import readable_rules
from core.evaluation.classifiers import baselines
from core.evaluation.curves import STANDARD_METHODS, checked_methods, dimension_blocks
from core.evaluation.kappa import default_kappas, joining_kappa, kappa_blocks, kappa_curves
from core.evaluation.protocol import Protocol, make_protocol
from core.evaluation.recommendation import Recommendation, recommend
from core.evaluation.scores import C45_COLUMNS, Block, Scores, collect, with_c45
from core.evaluation.scoring import Scorer

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis


T = TypeVar("T")

# Half of what the Python functions allow, since someone is waiting.
MOST_SAMPLES = 1000
USUAL_KAPPA, USUAL_DIMS = 10, 3
_REFRESH_SECONDS = 0.4
_ON_A_PANEL = "A gene panel is in use: “all genes” here means all genes of the panel."


@dataclass(frozen=True)
class Assessment:
    """`rows` has "all" genes and, with labels, "pruned"; each is a table as in `Scores`.

    `lines` holds the means of `baselines`. Without usable labels it is empty, and
    `why_unlabelled` says why. `picture_score` is what Explore shows for the recommended picture.
    """

    rows: dict[str, pd.DataFrame] = field(default_factory=dict)
    lines: dict[str, float] = field(default_factory=dict)
    recommendation: Recommendation | None = None
    notes: tuple[str, ...] = ()
    why_unlabelled: str = ""
    picture_score: str = ""


def compare_embeddings(analysis: Analysis, repeats: int | None = None, **plan: Any) -> Assessment:
    """Score the embeddings on held-out samples, and recommend one.

    Parameters
    ----------
    repeats : int, optional
        The number of splits: by default 10, or 5 for more than 400 samples.
    **plan
        `methods`, `dims`, `kappa`, and `prune`, the share of genes that pruning keeps.

    Returns
    -------
    Assessment
    """
    plan |= {name: several(plan[name]) for name in ("methods", "dims") if name in plan}
    checked_methods(Plan(**plan).methods)
    return assessment_job(analysis, Plan(**plan), repeats or default_repeats(analysis)).result()


def default_repeats(analysis: Analysis) -> int:
    return 10 if len(analysis.samples) <= 400 else 5


def assessment_job(analysis: Analysis, plan: Plan, repeats: int) -> Job:
    return Job(assessment_steps, analysis, plan=plan, repeats=repeats)


def protocol_of(analysis: Analysis, repeats: int, most_samples: int = MOST_SAMPLES) -> Protocol:
    def make() -> Protocol:
        return make_protocol(
            analysis.geometry,
            analysis.classes,
            repeats=repeats,
            subjects=analysis.subjects,
            chose_genes=analysis.chosen_on,
            max_samples=most_samples,
        )

    return analysis.memoised("protocol", make, repeats, min(most_samples, len(analysis.samples)))


def assessment_steps(analysis: Analysis, plan: Plan, repeats: int = 10) -> Iterator[Progress]:
    """The quick results first: SVM and validity, the advice, the same pruned, and then C4.5."""
    protocol = protocol_of(analysis, repeats)
    stages = _stages(analysis, protocol, plan)
    lines = baselines(protocol).mean().to_dict() if protocol.splits else {}
    blocks: dict[str, list[Block]] = {}
    advice, promised, width = None, "", len(_usable(plan.methods, protocol))
    given = (*protocol.notes, *([_ON_A_PANEL] if analysis.panel else []))

    def so_far() -> Assessment:
        # Whole repeats only, so that methods are always compared on the same splits.
        whole = {name: made[: len(made) // width * width or None] for name, made in blocks.items()}
        scores = {name: collect(made) for name, made in whole.items() if name != "candidates"}
        rows = {genes: _joined(scores, genes) for genes in scores if not genes.endswith("c45")}
        notes = (*given, *(scores["all"].notes if "all" in scores else ()))
        return Assessment(rows, lines, advice, notes, protocol.why_unlabelled, promised)

    latest = _now_and_then(so_far)
    for number, (name, stage) in enumerate(stages.items()):
        for count, block in enumerate(stage.blocks, 1):
            blocks.setdefault(name, []).append(block)
            yield Progress((number + count / stage.size) / len(stages), stage.message, latest())
        if name == "candidates":
            advice = _advice(analysis, protocol, collect(blocks.pop(name)))
            method, kappa = advice.picture.method, advice.picture.kappa
            shown = analysis.embedding_score(method, kappa or USUAL_KAPPA)
            # Explore quotes no accuracy from labels that are too few.
            quoted = bool(protocol.splits) == (shown.measure == "balanced_accuracy")
            promised = shown.text if quoted else ""
            latest = _now_and_then(so_far)
    yield Progress(1, result=so_far())


def kappa_job(
    analysis: Analysis,
    methods: tuple[str, ...] = STANDARD_METHODS,
    dims: int = USUAL_DIMS,
    repeats: int = 10,
    classifier: str = "svm",
    most_samples: int = MOST_SAMPLES,
) -> Job:
    """Its result is the table of `kappa_curves`, for those of the methods that have a κ."""
    settings = {"methods": methods, "dims": dims, "repeats": repeats, "classifier": classifier}
    return Job(kappa_steps, analysis, most=min(most_samples, len(analysis.samples)), **settings)


def kappa_steps(
    analysis: Analysis,
    methods: tuple[str, ...],
    dims: int,
    repeats: int,
    classifier: str,
    most: int,
) -> Iterator[Progress]:
    protocol = protocol_of(analysis, repeats, most)
    stage = _sweep(_scorer(analysis, protocol, (dims,), classifier), methods)
    blocks: list[Block] = []

    def curves() -> pd.DataFrame:
        table = kappa_curves(blocks)
        table.attrs["notes"] = protocol.notes
        return table.rename(columns=C45_COLUMNS) if classifier == "c45" else table

    latest = _now_and_then(curves)
    for block in stage.blocks:
        blocks.append(block)
        yield Progress(len(blocks) / stage.size, stage.message, latest())
    yield Progress(1, result=curves())


def rules_steps(
    analysis: Analysis, method: str, kappa: int, dims: int, prune: float | None
) -> Iterator[Progress]:
    scorer = Scorer(protocol_of(analysis, 1), [dims], "c45", prune)
    yield Progress(1, result=readable_rules(scorer, method, kappa))


def _advice(analysis: Analysis, protocol: Protocol, scores: Scores) -> Recommendation:
    """A large study is scored on a subsample, whose graph can be whole where the study's is not."""
    table = scores.table
    while True:
        found = recommend(protocol, scores)
        for method, kappa in ((s.method, s.kappa) for s in (found.best, found.picture)):
            if kappa and (pieces := analysis.embedding(method, kappa).pieces) > 1:
                sparser = (table["method"] == method) & (table["kappa"] <= kappa)
                table.loc[sparser, "pieces"] = pieces
                break
        else:
            return found


@dataclass(frozen=True)
class _Stage:
    message: str
    size: int
    blocks: Iterator[Block]


def _stages(analysis: Analysis, protocol: Protocol, plan: Plan) -> dict[str, _Stage]:
    methods = _usable(plan.methods, protocol)

    def curves(message: str, classifier: str, prune: float | None, kappa: int) -> _Stage:
        scorer = _scorer(analysis, protocol, plan.dims, classifier, prune)
        size = len(methods) * scorer.repeats
        return _Stage(message, size, dimension_blocks(scorer, methods, kappa))

    # The candidates ignore the κ on show, or following the advice would change the advice.
    usual = curves("", "svm", None, joining_kappa(protocol.geometry, USUAL_KAPPA))
    near = plan.nearest_dims(USUAL_DIMS)
    sweep = _sweep(_scorer(analysis, protocol, (near,), "svm"), methods)
    candidates = chain(usual.blocks, sweep.blocks)
    kappa, prune = plan.kappa, plan.prune
    stages = {
        "all": curves("Scoring each method", "svm", None, kappa),
        "candidates": _Stage("Trying other values of κ", usual.size + sweep.size, candidates),
    }
    if protocol.splits:
        stages["pruned"] = curves("Scoring them on the top genes", "svm", prune, kappa)
        stages["all c45"] = curves("Finding simple rules", "c45", None, kappa)
        stages["pruned c45"] = curves("Finding simple rules on the top genes", "c45", prune, kappa)
    return stages


def _sweep(scorer: Scorer, methods: Iterable[str]) -> _Stage:
    methods = [name for name in _usable(methods, scorer.protocol) if METHODS[name].uses_kappa]
    kappas = default_kappas(scorer.protocol.geometry.n)
    size = len(methods) * len(kappas) * scorer.repeats
    return _Stage("Trying each κ", size, kappa_blocks(scorer, methods, kappas))


def _usable(methods: Iterable[str], protocol: Protocol) -> list[str]:
    return [name for name in methods if protocol.splits or not METHODS[name].uses_labels]


def _scorer(
    analysis: Analysis,
    protocol: Protocol,
    dims: tuple[int, ...],
    classifier: str,
    prune: float | None = None,
) -> Scorer:
    """A scorer remembers its rows, so jobs that overlap or follow one another share the work."""

    def make() -> Scorer:
        if classifier == "c45":
            return _scorer(analysis, protocol, dims, "svm", prune).for_c45()
        return Scorer(protocol, dims, classifier, prune)

    settings = len(protocol.splits), protocol.geometry.n, dims, classifier, prune
    return analysis.memoised("scorer", make, *settings)


def _joined(scores: dict[str, Scores], genes: str) -> pd.DataFrame:
    c45 = scores.get(f"{genes} c45")
    return with_c45(scores[genes].table, c45.table) if c45 else scores[genes].table


def _now_and_then(build: Callable[[], T]) -> Callable[[], T]:
    """Tables of partial results cost more than the steps between them, so are reused a while."""
    latest, due = None, 0.0

    def get() -> T:
        nonlocal latest, due
        if latest is None or time.monotonic() > due:
            latest, due = build(), time.monotonic() + _REFRESH_SECONDS
        return latest

    return get
