"""Symbols, descriptions and human orthologues for a study's genes, from tables that are shipped."""

from core.annotation.naming import annotate_genes
from core.annotation.translation import to_human_symbols

__all__ = ["annotate_genes", "to_human_symbols"]
