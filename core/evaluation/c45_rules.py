"""C4.5's rules for one embedding, in words, with how each did on samples it never saw."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd

from core.classifiers.c45 import tuned_rule_sets
from core.classifiers.rules import Condition, Rule
from core.evaluation.scoring import Scorer
from core.stats.scaling import standardised


@dataclass(frozen=True)
class ReadableRules:
    """`table` has a row per rule, in the order they are tried, and a last one for "otherwise".

    Its columns are `condition`, `outcome`, and for each of `train` and `test` the samples that the
    rule decides and (`train_right`, `test_right`) gets right.
    """

    table: pd.DataFrame
    accuracy: float


def readable_rules(scorer: Scorer, method: str, kappa: int, repeat: int = 0) -> ReadableRules:
    """The very rules that are scored in this repeat, at the scorer's largest dimension."""
    protocol, dims = scorer.protocol.require_labels(), scorer.dims[-1]
    codes = protocol.classes.codes
    embedding, split = scorer.classifier_input(method, kappa, repeat, dims)
    coords = embedding.coords
    axes = standardised(coords, split.train)
    [found] = tuned_rule_sets(axes[split.train], codes[split.train], split.folds, [axes.shape[1]])

    def in_units(condition: Condition) -> str:
        # Every threshold is a training sample's value, which gives it in the picture's own units.
        sample = np.argmax(axes[:, condition.axis] == condition.threshold)
        return f"{coords[sample, condition.axis]:.4g}".replace("-", "−")

    outcomes = np.array([*(rule.outcome for rule in found.rules), found.default])
    conditions = [_in_words(rule, embedding.axis_names, in_units) for rule in found.rules]
    table = pd.DataFrame(
        {
            "condition": [*conditions, "otherwise"],
            "outcome": [protocol.classes.names[code] for code in outcomes],
        }
    )
    for part, samples in (("train", split.train), ("test", split.test)):
        deciding = found.deciding_rule(axes[samples])
        right = deciding[outcomes[deciding] == codes[samples]]
        table[part] = np.bincount(deciding, minlength=len(table))
        table[f"{part}_right"] = np.bincount(right, minlength=len(table))
    return ReadableRules(table, float(table["test_right"].sum() / split.test.size))


def _in_words(rule: Rule, axis_names: tuple[str, ...], number: Callable[[Condition], str]) -> str:
    """Two conditions on one axis read as a range."""
    said = []
    for axis, on_axis in groupby(rule.conditions, key=lambda condition: condition.axis):
        bounds = {condition.above: number(condition) for condition in on_axis}
        name, lower, upper = axis_names[axis], bounds.get(True), bounds.get(False)
        if lower and upper:
            said.append(f"{lower} < {name} ≤ {upper}")
        else:
            said.append(f"{name} > {lower}" if lower else f"{name} ≤ {upper}")
    return " and ".join(said)
