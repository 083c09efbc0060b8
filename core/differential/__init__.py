"""Differences in expression between two sets of samples."""
