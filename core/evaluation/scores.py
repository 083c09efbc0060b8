"""Rows of scores, and how the small pieces they arrive in are joined."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.common.errors import InputError

NOT_TESTED = -1
SETTING = ["method", "kappa", "dims"]
C45_COLUMNS = {name: f"c45_{name}" for name in ("accuracy", "balanced_accuracy")}

Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Scores:
    """One row per method, κ, dimension and repeat. `kappa` is 0 for a method that has none.

    `correct` is rows x samples: 1 or 0 where the classifier was tested, else `NOT_TESTED`.
    """

    table: pd.DataFrame
    correct: np.ndarray
    notes: tuple[str, ...] = ()


class Block(NamedTuple):
    """A few rows of `Scores` as plain arrays. With no columns, the notes say what went wrong."""

    columns: Columns
    correct: np.ndarray
    notes: tuple[str, ...] = ()


def stack(blocks: Sequence[Block]) -> Block:
    """All the rows, in the columns of the first block that has any."""
    if len(blocks) == 1:
        return blocks[0]
    filled = [block.columns for block in blocks if block.columns]
    columns = {name: np.concatenate([c[name] for c in filled]) for name in next(iter(filled), ())}
    notes = tuple(dict.fromkeys(note for block in blocks for note in block.notes))
    return Block(columns, np.concatenate([block.correct for block in blocks]), notes)


def collect(blocks: Iterable[Block]) -> Scores:
    columns, correct, notes = stack(list(blocks))
    if not columns:
        raise InputError(" ".join(notes))
    return Scores(pd.DataFrame(columns), correct, notes)


def with_c45(svm: pd.DataFrame, c45: pd.DataFrame) -> pd.DataFrame:
    """The SVM's table with C4.5's two accuracies beside it, blank where they are not yet known."""
    keys = [*SETTING, "repeat"]
    renamed = c45[[*keys, *C45_COLUMNS]].rename(columns=C45_COLUMNS)
    return svm.merge(renamed, on=keys, how="left")
