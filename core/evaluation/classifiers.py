"""Each classifier's test predictions on an embedding's first d axes, and the lines to beat.

Only the training part's labels are passed in, so no test label can reach a prediction.
"""

import numpy as np
import pandas as pd

from core.classifiers.c45 import tuned_rule_sets
from core.classifiers.svm import KernelSVM, nested_svms, predict_tuned
from core.evaluation.measures import balanced_accuracy
from core.evaluation.protocol import Protocol, Split
from core.preparation.batches import training_kernels
from core.stats.scaling import standardised

# The all-genes kernel is scaled as if it came from this many standardised axes, or fewer.
MOST_EFFECTIVE_AXES = 100
BASELINES = ("majority", "chance", "all_genes", "all_genes_balanced")


def svm(coords: np.ndarray, known: np.ndarray, split: Split, dims: list[int]) -> np.ndarray:
    axes = standardised(coords, split.train)
    svms = nested_svms(axes[split.train], known, axes[split.test], int(known.max()) + 1, dims)
    return np.array([predict_tuned(each, split.folds) for each in svms])


def c45(coords: np.ndarray, known: np.ndarray, split: Split, dims: list[int]) -> np.ndarray:
    axes = standardised(coords, split.train)
    rule_sets = tuned_rule_sets(axes[split.train], known, split.folds, dims)
    return np.array([rules.predict(axes[split.test]) for rules in rule_sets])


CLASSIFIERS = {"svm": svm, "c45": c45}


def baselines(protocol: Protocol) -> pd.DataFrame:
    """Per repeat, the plain and balanced accuracy of guessing and of an SVM on all genes."""
    geometry, codes = protocol.geometry, protocol.classes.codes
    typical = geometry.squared_radii.mean() or 1.0
    kernel = geometry.gram * (min(geometry.n_genes, MOST_EFFECTIVE_AXES) / typical)
    rows = []
    for repeat, split in enumerate(protocol.splits):
        known, truth = codes[split.train], codes[split.test]
        within, across = training_kernels(kernel, geometry.batches, split.train)
        machine = KernelSVM(within, known, across[split.test], int(known.max()) + 1)
        right = predict_tuned(machine, split.folds) == truth
        majority = np.mean(truth == np.bincount(known).argmax())
        chance = 1 / np.unique(truth).size
        rows.append((repeat, majority, chance, right.mean(), balanced_accuracy(right, truth)))
    return pd.DataFrame(rows, columns=["repeat", *BASELINES])
