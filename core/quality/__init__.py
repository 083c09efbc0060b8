"""Sample quality: depth, missing values, outliers and duplicates."""

from core.quality.checks import SampleQuality, assess_quality

__all__ = ["SampleQuality", "assess_quality"]
