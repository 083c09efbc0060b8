"""Survival: reading it from a sample sheet, its curves, and hazard ratios."""
