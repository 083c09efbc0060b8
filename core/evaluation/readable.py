"""C4.5's rules for one embedding, in words, with how each did on samples it never saw."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.evaluation.scoring import Scorer
from core.learning.c45 import tuned_rule_sets
from core.learning.rules import Condition
from core.learning.svm import standardise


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
    split, codes = protocol.splits[repeat], protocol.classes.codes
    embedding = scorer.embedding(method, kappa, repeat, dims)
    axes = standardise(embedding.coords, split.train)
    [found] = tuned_rule_sets(axes[split.train], codes[split.train], split.folds, [dims])

    def in_words(condition: Condition) -> str:
        # Every threshold is a training sample's value, which gives it in the picture's own units.
        column = condition.axis
        value = embedding.coords[np.argmax(axes[:, column] == condition.threshold), column]
        return f"{embedding.axis_names[column]} {'>' if condition.above else '≤'} {value:.4g}"

    outcomes = np.array([*(rule.outcome for rule in found.rules), found.default])
    conditions = [" and ".join(map(in_words, rule.conditions)) for rule in found.rules]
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
