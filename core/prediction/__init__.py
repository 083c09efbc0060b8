"""Classes for unlabelled samples, in this study or in another."""
