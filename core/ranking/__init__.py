"""Gene rankings from few labels, and how well their top genes classify."""

from core.ranking.curve import (
    COUNTS,
    PROTOCOLS,
    RANDOM,
    CurvePlan,
    accuracy_by_gene_count,
    beats_guessing,
    curve_steps,
    smallest_panels,
)
from core.ranking.evidence import Evidence
from core.ranking.genes import StandardGenes
from core.ranking.methods import PARTS, RANKINGS, gene_order, obstacle, rank_genes, ranking_table
from core.ranking.metrics import METRICS
from core.ranking.scores import RankSettings
from core.ranking.stability import stability_steps

__all__ = [
    "COUNTS",
    "METRICS",
    "PARTS",
    "PROTOCOLS",
    "RANDOM",
    "RANKINGS",
    "CurvePlan",
    "Evidence",
    "RankSettings",
    "StandardGenes",
    "accuracy_by_gene_count",
    "beats_guessing",
    "curve_steps",
    "gene_order",
    "obstacle",
    "rank_genes",
    "ranking_table",
    "smallest_panels",
    "stability_steps",
]
