"""One task: every method, dimension and classifier on one split of one study."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import pandas as pd
from threadpoolctl import threadpool_limits

from core.evaluation.classifiers import baselines
from core.evaluation.curves import DIMS, STANDARD_METHODS, checked_methods, dimension_blocks
from core.evaluation.protocol import Protocol
from core.evaluation.scores import Block, collect, with_c45
from core.evaluation.scoring import Scorer
from core.geometry import Geometry

LARGEST, OTHERS = "largest class", "other classes"


@dataclass(frozen=True)
class Plan:
    """What is compared. `prune` is the share of genes that the pruned half of the work keeps."""

    methods: tuple[str, ...] = STANDARD_METHODS
    dims: tuple[int, ...] = DIMS
    kappa: int = 10
    prune: float = 0.1

    @property
    def averaging(self) -> str:
        """What a method's average over several studies covers, as a sentence."""
        span = " to ".join(map(str, dict.fromkeys([min(self.dims), max(self.dims)])))
        return (
            "Accuracy is the share of test samples put in the right class, with every class "
            f"counting equally. It is averaged over {span} axes, on all genes and with κ = "
            f"{self.kappa}, so no method is at its own best setting."
        )

    def nearest_dims(self, wanted: int) -> int:
        return min(self.dims, key=lambda dims: abs(dims - wanted))


@dataclass(frozen=True)
class Task:
    """All that a worker needs, so that it reads no file. The protocol holds this one split."""

    study: str
    repeat: int
    protocol: Protocol
    plan: Plan


def study_tasks(name: str, protocol: Protocol, plan: Plan) -> list[Task]:
    """Raises `InputError` for unusable labels or settings, before any work is sent out."""
    checked_methods(plan.methods)
    Scorer(protocol.require_labels(), plan.dims, prune=plan.prune)
    # A subsample would otherwise travel with the whole matrix it was taken from.
    whole = protocol.geometry
    geometry = Geometry(whole.X, whole.metric, batches=whole.batches)
    return [
        Task(name, repeat, replace(protocol, geometry=geometry, splits=(split,)), plan)
        for repeat, split in enumerate(protocol.splits)
    ]


def run_task(task: Task) -> pd.DataFrame:
    """On one thread, since the order of a sum must not depend on the machine's cores."""
    # A matrix that came over the network may lie unaligned in memory, which also reorders sums.
    sent = task.protocol.geometry
    geometry = Geometry(sent.X.copy(), sent.metric, batches=sent.batches)
    task = replace(task, protocol=replace(task.protocol, geometry=geometry))
    with threadpool_limits(1):
        return task_rows(task, list(task_blocks(task)))


def task_blocks(task: Task) -> Iterator[tuple[bool, str, Block]]:
    """The task in small steps, each marked with whether it is pruned and with its classifier."""
    plan = task.plan
    for prune in (None, plan.prune):
        svm = Scorer(task.protocol, plan.dims, "svm", prune)
        for scorer in (svm, svm.for_c45()):
            for block in dimension_blocks(scorer, plan.methods, plan.kappa):
                yield prune is not None, str(scorer.classifier), block


def task_rows(task: Task, blocks: list[tuple[bool, str, Block]]) -> pd.DataFrame:
    """One row per pruning, method and dimension, in columns that all studies share."""

    def table(*kind: object) -> pd.DataFrame:
        return collect(step[-1] for step in blocks if step[:-1] == kind).table

    halves = [with_c45(table(p, "svm"), table(p, "c45")).assign(pruned=p) for p in (False, True)]
    rows = pd.concat(halves, ignore_index=True).merge(baselines(task.protocol), on="repeat")
    [split] = task.protocol.splits
    rows = _pool_classes(rows, task.protocol).assign(
        study=task.study, repeat=task.repeat, train=split.train.size, test=split.test.size
    )
    return rows[list(dict.fromkeys(["study", "pruned", *rows]))]


def _pool_classes(rows: pd.DataFrame, protocol: Protocol) -> pd.DataFrame:
    """Studies name their classes differently, so tightness is given by the size of the class."""
    names = protocol.classes.names
    largest = names[int(protocol.classes.sizes.argmax())]
    for measure in ("radius", "spread"):
        by_class = pd.DataFrame({name: rows.pop(f"{measure}:{name}") for name in names})
        rows[f"{measure}:{LARGEST}"] = by_class.pop(largest)
        rows[f"{measure}:{OTHERS}"] = by_class.mean(axis=1)
    return rows
