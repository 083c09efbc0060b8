"""The Genes tab: the ranking table, accuracy by number of genes, a heatmap and one gene."""
