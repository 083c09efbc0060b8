"""Finding samples by name or label. What is found can be overwritten, so the closest match wins."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.reading.annotation import column_texts
from dashboard.columns import is_continuous


def found_samples(sheet: pd.DataFrame, search: str) -> np.ndarray:
    """Positions of the samples that have `search` as a name or label, or else each of its words."""
    if not (words := search.split()):
        return np.arange(len(sheet))
    columns = [sheet.index.to_series(), *(c for _, c in sheet.items() if not is_continuous(c))]
    texts = [pa.array(column_texts(column), pa.string()) for column in columns]
    found = _matching(texts, "^" + r"\s+".join(map(re.escape, words)) + "$")
    if not found.any():
        found = np.all([_with_word(texts, word) for word in words], axis=0)
    return np.flatnonzero(found)


def _with_word(texts: list[pa.Array], word: str) -> np.ndarray:
    """A whole cell, else a whole word, else a word's start: “male” is never found in “Female”."""
    body, start, end = re.escape(word), f"(^|{_unlike(word[0])})", f"($|{_unlike(word[-1])})"
    patterns = [f"^{body}$", start + body + end, start + body]
    # Identifiers are often remembered by their last digits.
    for pattern in patterns + [body] * word[0].isdigit():
        if (found := _matching(texts, pattern)).any():
            break
    return found


def _unlike(character: str) -> str:
    """What may stand beside this character at the edge of a word."""
    return r"\PL" if character.isalpha() else r"\D" if character.isdigit() else "."


def _matching(texts: list[pa.Array], pattern: str) -> np.ndarray:
    hits = [pc.match_substring_regex(cells, pattern, ignore_case=True) for cells in texts]
    return np.any([each.to_numpy(zero_copy_only=False) for each in hits], axis=0)
