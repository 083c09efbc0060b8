"""The two classifiers that judge embeddings and gene panels: a linear SVM and C4.5."""
