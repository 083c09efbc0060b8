"""The scores on the thumbnails."""

from typing import Any

from dashboard.analysis import Analysis
from dashboard.explore.picture import Picture


def thumbnail_score(analysis: Analysis, picture: Picture) -> dict[str, Any] | None:
    return None
