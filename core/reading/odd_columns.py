"""Numeric columns that are not measurements, judged by their values as well as their names.

A sample, however poor, holds the same kind of number as the others, and its genes rank much as
theirs do unless it has almost no signal. A gene's length or score does neither.
"""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from core.common.read_options import GENES_IN_ROWS, AmbiguousInput, Choice, ReadOptions
from core.common.wording import listed
from core.reading import vocabulary as words
from core.reading.layout import Layout
from core.reading.names import loose_name

FEWEST_ROWS, MOST_ROWS = 12, 2000
# Annotation stands at either end of a wide table.
END = 40


@dataclass(frozen=True)
class Profile:
    """What kind of number a column holds. Zeros are left out: every kind has them."""

    size: float  # the median magnitude
    low: float
    high: float
    whole: bool
    negative: float
    blank: float  # the share of zeros and gaps
    distinct: int

    @classmethod
    def of(cls, column: np.ndarray) -> "Profile":
        filled = column[np.isfinite(column) & (column != 0)]
        some = filled if len(filled) else np.zeros(1)
        low, size, high = np.quantile(np.abs(some), [0.02, 0.5, 0.98])
        whole, blank = bool((some % 1 == 0).all()), 1 - len(filled) / len(column)
        return cls(size, low, high, whole, (some < 0).mean(), blank, len(np.unique(some)))


def odd_columns(
    name: str, X: np.ndarray, layout: Layout, options: ReadOptions, sheet_names: set[str]
) -> list[int]:
    """Those of `layout.values` that are annotation. Asks about any that may be either."""
    by_row = X.T if layout.orientation == GENES_IN_ROWS else X
    rows, count = by_row.shape
    if rows < FEWEST_ROWS or count < 3:
        return []
    ends = [i for i in range(count) if min(i, count - 1 - i) < END]
    block = by_row[:: -(-rows // MOST_ROWS), ends]
    names, titles = (
        [texts[layout.values[i]] for i in ends] for texts in (layout.names, layout.titles)
    )
    if layout.orientation == GENES_IN_ROWS:
        certain, doubtful = _among_samples(block, names, sheet_names)
    else:
        certain, doubtful = _among_genes(block, names), []
    if asked := [titles[i] for i in doubtful if titles[i] not in options.value_columns]:
        samples = [title for i, title in enumerate(titles) if i not in (*certain, *doubtful)]
        raise AmbiguousInput(
            f"The values in column {asked[0]} of {name} are unlike those of the samples "
            f"({listed(samples, 3)}). Is it a sample?",
            [
                Choice(
                    "No, it describes the genes",
                    {"annotation_columns": [*options.annotation_columns, asked[0]]},
                ),
                Choice("Yes, keep it", {"value_columns": [*options.value_columns, asked[0]]}),
            ],
        )
    return [layout.values[ends[i]] for i in certain if titles[i] not in options.value_columns]


def _among_samples(
    block: np.ndarray, names: list[str], sheet_names: set[str]
) -> tuple[list[int], list[int]]:
    profiles = [Profile.of(column) for column in block.T]
    listed_in_sheet = [bool(name) and loose_name(name) in sheet_names for name in names]
    hinted = [
        words.hints_at_fact(name) and not known
        for name, known in zip(names, listed_in_sheet, strict=True)
    ]
    if sum(hinted) > len(names) - 2:
        hinted = [False] * len(names)
    alike = _named_alike(names)
    unhinted = [i for i in range(len(names)) if not hinted[i]]
    series = [i for i in unhinted if alike[i] or listed_in_sheet[i]]
    rest = [i for i in unhinted if i not in series]
    # The samples are those named alike, unless more columns than they agree with each other.
    outvoted = len(rest) > len(series) and np.median(_agreement(block, rest)[rest]) > 0.5
    patterned = len(series) >= 2 and not outvoted
    usual = series if patterned else unhinted
    usual = [i for i in usual if profiles[i].blank < 1] or usual
    typical = _typical([profiles[i] for i in usual])
    agreement = _agreement(block, usual)
    shared = np.median(agreement[usual]) > 0.5
    chance = 2 / np.sqrt(len(block))
    certain, doubtful = [], []
    for i, own in enumerate(profiles):
        if listed_in_sheet[i] or own.blank == 1:
            continue
        kind, (larger, smaller) = _other_kind(own, typical), _other_scale(own, typical)
        unrelated = shared and agreement[i] < max(0.4 * np.median(agreement[usual]), chance)
        related = shared and not unrelated
        # A failed library or a blank: nothing but a little noise, with more gaps than the others.
        faint = own.size <= typical.size and own.blank > typical.blank + 0.1
        signs = kind + (larger or smaller) + bool(unrelated)
        numbered = sum(_series(name) == _series(names[i]) for name in names) > 1
        if numbered or (not hinted[i] and (alike[i] or _is_sample_name(names[i]))):
            if not faint and (((kind or larger) and unrelated) or (kind and hinted[i])):
                doubtful.append(i)
        elif _summarises(block, i, usual):
            certain.append(i)
        elif faint:
            doubtful += [i] if signs >= 2 - hinted[i] and not related else []
        elif hinted[i] and signs:
            (certain if kind or not related else doubtful).append(i)
        elif related and kind and smaller and patterned:
            # Small whole numbers that follow the abundance are counts of peptides or spectra.
            certain.append(i)
        elif signs >= 2 and not related:
            # Only a failed run is both unrelated and lower, and it is seldom this far down.
            sure = kind or larger or (own.whole and patterned) or own.size < typical.size / 1000
            (certain if sure else doubtful).append(i)
        elif (signs and not related) or (kind and (patterned or signs >= 2)):
            doubtful.append(i)
    # Where most columns are odd, there is nothing to compare them with.
    return (certain, doubtful) if len(names) - len(certain) >= 2 else ([], [])


def _among_genes(block: np.ndarray, names: list[str]) -> list[int]:
    """Genes differ in scale and rank, so only the kind of number tells, at either end."""
    profiles = [Profile.of(column) for column in block.T]
    typical, alike = _typical(profiles), _named_alike(names)
    patterned = np.mean(alike) >= 0.7
    fractions = np.mean([not own.whole for own in profiles if own.blank < 1] or [False])
    sizes = [own.size for own, same in zip(profiles, alike, strict=True) if same]

    def odd(i: int) -> bool:
        own, name = profiles[i], names[i]
        if not name or words.GENE_NAME.match(name) or own.blank == 1:
            return False
        stranger = patterned and not alike[i]
        kind = own.whole != typical.whole and (fractions if own.whole else 1 - fractions) >= 0.7
        if kind and own.blank <= 0.7 and (stranger or not re.fullmatch(r"[A-Z][\w-]*\d\w*", name)):
            return True
        return bool(stranger) and not 0.5 * min(sizes) <= own.size <= 2 * max(sizes)

    found = set()
    for side in (range(len(names)), reversed(range(len(names)))):
        for i in side:
            if odd(i) or words.hints_at_sample_fact(names[i]):
                found.add(i)
            elif alike[i] or not patterned:
                break
    return sorted(found) if len(names) - len(found) >= 2 else []


def _is_sample_name(name: str) -> bool:
    return bool(words.SAMPLE_NAME.match(name)) or words.has_word(words.CONTROL_WORD, name)


@lru_cache(1024)
def _series(name: str) -> str:
    return re.sub(r"\d+", "0", name.lower())


def _named_alike(names: list[str]) -> list[bool]:
    """Whether each name is one of a series: ctl_1 and ctl_2, WT_a and KO_a, or no name at all."""

    def stems(name: str) -> set[str]:
        parts = re.split(r"[\W_]+", name.lower())
        ends = {f"{parts[0]}_", f"_{parts[-1]}"} - {"_"} if parts[1:] else set()
        return ends | {_series(name), re.sub(r"(?<=[a-z])[A-Z]$", "0", name)}

    counts = Counter(stem for name in names for stem in stems(name))
    return [any(counts[stem] > 1 for stem in stems(name)) for name in names]


def _typical(profiles: list[Profile]) -> Profile:
    size, low, high, whole, negative, blank, distinct = np.median(
        [list(vars(profile).values()) for profile in profiles], axis=0
    )
    return Profile(size, low, high, bool(whole > 0.5), negative, blank, int(distinct))


def _agreement(block: np.ndarray, usual: list[int]) -> np.ndarray:
    """Each column's rank correlation with the usual columns, itself left out."""
    ranks = pd.DataFrame(block).rank(pct=True).to_numpy()
    ranks = np.nan_to_num(ranks - pd.DataFrame(ranks).mean().to_numpy())
    others = ranks[:, usual].sum(axis=1)[:, None] - ranks * np.isin(range(block.shape[1]), usual)
    norms = np.linalg.norm(ranks, axis=0) * np.linalg.norm(others, axis=0)
    return (ranks * others).sum(axis=0) / np.maximum(norms, 1e-12)


def _other_kind(own: Profile, typical: Profile) -> bool:
    return bool(
        (own.whole != typical.whole and (own.whole or typical.high < 1e4 or own.high < 1e4))
        or (own.high <= 1 and typical.size > 2)
        or (own.negative > 0.2 and typical.negative == 0)
        or (own.negative == 0 and typical.negative > 0.3)
        or (own.distinct <= 2 and typical.distinct > 10)
    )


def _other_scale(own: Profile, typical: Profile) -> tuple[bool, bool]:
    """Whether the column is larger, and whether smaller. Logarithms span little, so less tells."""
    larger = own.size > min(4 * typical.size, 1.2 * typical.high)
    smaller = own.size < max(typical.size / 4, typical.low / 1.2)
    return bool(larger), bool(smaller)


def _summarises(block: np.ndarray, column: int, usual: list[int]) -> bool:
    """Whether the column is the others' sum, mean, median or extreme."""
    others = pd.DataFrame(block[:, [i for i in usual if i != column]])
    if others.shape[1] < 3 or others.std(axis=1).median() <= 0.01 * others.abs().mean().median():
        return False
    return any(
        np.isclose(block[:, column], others.agg(summary, axis=1), 2e-3, equal_nan=True).mean()
        > 0.98
        for summary in ("sum", "mean", "median", "max", "min")
    )
