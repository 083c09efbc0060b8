"""Finding samples by name or label. What is found can be overwritten, so the closest match wins."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.analysis.columns import is_continuous
from core.reading.annotation import column_texts

_NOT = "(no|non|not|un)"


def found_samples(sheet: pd.DataFrame, search: str) -> np.ndarray:
    """Positions of the samples that have `search` as a name or label, or else each of its words."""
    if not (words := search.split()):
        return np.arange(len(sheet))
    columns = [sheet.index.to_series(), *(c for _, c in sheet.items() if not is_continuous(c))]
    texts = [pa.array(column_texts(column), pa.string()) for column in columns]
    phrase = r"[\s_-]+".join(map(re.escape, words))
    if not (words[1:] and (found := _matching(texts, f"^{phrase}$")).any()):
        negated = any(re.fullmatch(_NOT, word, re.IGNORECASE) for word in words)
        found = np.all([_with_word(texts, word, negated) for word in words], axis=0)
    return np.flatnonzero(found)


def _with_word(texts: list[pa.Array], word: str, negated: bool) -> np.ndarray:
    """A whole cell, else a whole word, else a word's start: “male” is never found in “Female”.

    `texts` starts with the names. Unless `negated`, “treated” is not found in “not treated”.
    """
    body, start, end = re.escape(word), f"(^|{_unlike(word[0])})", f"($|{_unlike(word[-1])})"
    opposite = None if negated else rf"(^|\PL){_NOT}[\s_.-]{body}"
    names, whole = texts[:1], start + body + end
    if (found := _matching(names, f"^{body}$")).any():
        return found | _matching(texts, f"^{body}$")
    if (found := _matching(texts, f"^{body}$")).any():
        # Labelling ctrl_1 as ctrl must not hide ctrl_2 from the same search.
        return found | _matching(names, whole, opposite)
    # Identifiers are often remembered by their last digits.
    for pattern in [whole, start + body] + [body] * word[0].isdigit():
        if (found := _matching(texts, pattern, opposite)).any():
            break
    return found


def _unlike(character: str) -> str:
    """What may stand beside this character at the edge of a word."""
    return r"\PL" if character.isalpha() else r"\D" if character.isdigit() else "."


def _matching(texts: list[pa.Array], pattern: str, unless: str | None = None) -> np.ndarray:
    def hits(cells: pa.Array, regex: str) -> np.ndarray:
        matched = pc.match_substring_regex(cells, regex, ignore_case=True)
        return matched.to_numpy(zero_copy_only=False)

    return np.any(
        [hits(t, pattern) & ~(hits(t, unless) if unless else np.False_) for t in texts], 0
    )
