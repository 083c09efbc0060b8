"""The Genes tab: which genes tell the classes apart, and how few will do."""
