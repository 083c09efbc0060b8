"""Distances, neighbours and principal axes of one matrix, computed once and shared."""

from core.geometry.geometry import EXACT_SAMPLES, METRICS, Geometry, as_geometry

__all__ = ["EXACT_SAMPLES", "METRICS", "Geometry", "as_geometry"]
