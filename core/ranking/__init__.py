"""Gene rankings from few labels, and how well their top genes classify."""

from core.ranking.curve import (
    COUNTS,
    LISTED,
    PROTOCOLS,
    RANDOM,
    RECHOSEN,
    CurvePlan,
    accuracy_by_gene_count,
    beats_guessing,
    curve_steps,
    list_method,
    smallest_panels,
)
from core.ranking.evidence import Evidence
from core.ranking.genes import StandardGenes
from core.ranking.lists import GeneList
from core.ranking.methods import PARTS, RANKINGS, gene_order, obstacle, rank_genes, ranking_table
from core.ranking.metrics import METRICS
from core.ranking.recognition import recognise_list
from core.ranking.scores import RankSettings
from core.ranking.stability import stability_steps

__all__ = [
    "COUNTS",
    "LISTED",
    "METRICS",
    "PARTS",
    "PROTOCOLS",
    "RANDOM",
    "RANKINGS",
    "RECHOSEN",
    "CurvePlan",
    "Evidence",
    "GeneList",
    "RankSettings",
    "StandardGenes",
    "accuracy_by_gene_count",
    "beats_guessing",
    "curve_steps",
    "gene_order",
    "list_method",
    "obstacle",
    "rank_genes",
    "ranking_table",
    "recognise_list",
    "smallest_panels",
    "stability_steps",
]
