"""Test-set metrics from one-against-rest margins, for a whole curve at once."""

import numpy as np

from core.stats.inference import auc

METRICS = {
    "plain_accuracy": (
        "Accuracy",
        "The share of test samples whose own class has the largest margin.",
    ),
    "balanced_accuracy": (
        "Balanced accuracy",
        "The share called right within each class, averaged over classes.",
    ),
    "accuracy": (
        "Accuracy, one against rest",
        "The accuracy of each class-against-the-rest classifier, averaged. With three or more "
        "classes it runs above plain accuracy.",
    ),
    "precision": ("Precision", "Of the samples called a class, the share that are; class mean."),
    "recall": ("Recall", "Of the samples in a class, the share called so; class mean."),
    "f1": ("F-score", "The harmonic mean of precision and recall; class mean."),
    "auc": (
        "AUC",
        "The chance that a member of a class gets a larger margin than a non-member; class mean.",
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
