"""Test-set metrics from one-against-rest margins, for a whole curve at once."""

import numpy as np

from core.stats.inference import auc

METRICS = {
    "plain_accuracy": ("Accuracy", "The share of test samples that are given the right class."),
    "balanced_accuracy": (
        "Balanced accuracy",
        "The share of test samples given the right class, with every class counting equally.",
    ),
    "accuracy": (
        "Accuracy, one against rest",
        "How often “is it this class or not?” is answered correctly, averaged over classes. With "
        "three or more classes it is higher than plain accuracy.",
    ),
    "precision": ("Precision", "Of the samples predicted to be in a class, the share that are."),
    "recall": ("Recall", "Of the samples in a class, the share that are predicted to be."),
    "f1": ("F-score", "Precision and recall in one number. It is high only if both are."),
    "auc": (
        "AUC",
        "How often a sample of a class scores higher for it than another sample does. 1 is "
        "perfect, and 0.5 is guessing.",
    ),
}


def score_margins(margins: np.ndarray, codes: np.ndarray) -> dict[str, np.ndarray]:
    """Each metric per fit, from margins of fits x test samples x classes.

    Classes without a test sample are left out of the means.
    """
    tested = np.unique(codes)
    truth = codes[:, None] == tested
    own, sizes = margins[:, :, tested], truth.sum(axis=0)
    called = own > 0
    hits, calls = (called & truth).sum(axis=1), called.sum(axis=1)
    right = margins.argmax(axis=2) == codes
    return {
        "accuracy": (called == truth).mean(axis=(1, 2)),
        "precision": (hits / np.maximum(calls, 1)).mean(axis=1),
        "recall": (hits / sizes).mean(axis=1),
        "f1": (2 * hits / (calls + sizes)).mean(axis=1),
        "auc": np.mean([auc(own[:, :, c].T, truth[:, c]) for c in range(len(tested))], axis=0),
        "plain_accuracy": right.mean(axis=1),
        "balanced_accuracy": (right @ (truth / sizes)).mean(axis=1),
    }
