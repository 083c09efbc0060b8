"""From a pasted list of sample names to samples."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.reading.names import folded

# Names may hold spaces or commas, so a piece is split further only if it is no name as it stands.
_SEPARATORS = (r"[\r\n\t]+", r"[,;]", r"\s+")


@dataclass(frozen=True)
class Named:
    members: np.ndarray
    unknown: tuple[str, ...]


def match_names(text: str, names: pd.Index) -> Named:
    """Exact names first; then other capitals or Unicode forms, if they fit one sample alone."""
    exact = {name: position for position, name in enumerate(names)}
    spelled = pd.Series(range(len(names)), [folded(name).strip() for name in names])
    loose = spelled[~spelled.index.duplicated(keep=False)].to_dict()

    def look_up(piece: str, depth: int) -> list[int | str]:
        bare = piece.strip().strip("\"'")
        position = exact.get(piece, exact.get(bare, loose.get(folded(bare))))
        if position is not None or not bare:
            return [] if position is None else [position]
        if depth == len(_SEPARATORS):
            return [bare]
        parts = [
            f for part in re.split(_SEPARATORS[depth], piece) for f in look_up(part, depth + 1)
        ]
        # "Patient 7" is one unknown name, not the word "Patient" and the sample "7".
        spaced = depth == len(_SEPARATORS) - 1
        mostly_unknown = 2 * sum(isinstance(part, str) for part in parts) >= len(parts)
        return [bare] if spaced and mostly_unknown else parts

    found = look_up(text, 0)
    members = np.zeros(len(names), dtype=bool)
    members[[item for item in found if not isinstance(item, str)]] = True
    return Named(members, tuple(dict.fromkeys(item for item in found if isinstance(item, str))))
