"""Eigenscope's methods: arrays and tables in, typed results out.

Names load on first use, so that a command pays only for the libraries it needs.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "InputError": "core.common.errors",
    "Analysis": "core.analysis.analysis",
    "Derivation": "core.analysis.record",
    "Group": "core.analysis.record",
    "Panel": "core.analysis.record",
    "Provenance": "core.analysis.record",
    "SubtypeChoices": "core.analysis.subtype_choices",
    "SubtypeEdit": "core.analysis.subtype_choices",
    "read_study": "core.reading",
    "annotate_genes": "core.annotation",
    "load_example": "core.examples",
    "Recipe": "core.preparation",
    "default_recipe": "core.preparation",
    "prepare": "core.preparation",
    "assess_quality": "core.quality",
    "Geometry": "core.geometry",
    "embed": "core.embeddings",
    "kappa_sweep": "core.evaluation",
    "accuracy_by_dimension": "core.evaluation",
    "rank_genes": "core.ranking",
    "accuracy_by_gene_count": "core.ranking",
    "GeneSelector": "core.ranking.selector",
    "suggest_groups": "core.groups.suggestions",
    "assess_group": "core.groups",
    "find_subtypes": "core.subtypes",
    "differential_expression": "core.analysis.differential_expression",
    "DifferenceOptions": "core.analysis.difference_options",
    "predict_labels": "core.prediction.within",
    "train_classifier": "core.analysis.freezing",
    "load_classifier": "core.prediction.transfer.classifier",
    "FrozenClassifier": "core.prediction.transfer.classifier",
    "RankClassifier": "core.prediction.transfer.estimator",
    "read_survival": "core.outcomes.reading",
    "hazard_ratios": "core.outcomes.hazards",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'core' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
