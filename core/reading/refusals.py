"""Tables that read well enough, but are not a study."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from core.common.errors import InputError
from core.common.wording import listed
from core.reading import vocabulary as words

if TYPE_CHECKING:
    from anndata import AnnData

SYMBOL_LIKE = re.compile(r"[A-Z][A-Za-z]*-?\d+[A-Za-z]?\d*|[A-Z]{3,}")
WIDEST_SHEET = 60


def require_study(study: "AnnData", min_samples: int) -> None:
    """Refuse a matrix that has too few samples, or nothing but zeros."""
    name = study.uns["reading"]["file"]
    if study.n_obs < min_samples:
        found = "a single sample" if study.n_obs == 1 else f"only {study.n_obs} samples"
        raise InputError(
            f"{name} holds {found} ({listed(study.obs_names)}), and a study compares several. "
            "Add the files of all the samples together, or a table with a column for each."
        )
    rows = np.array_split(study.X.data, 64) if sparse.issparse(study.X) else study.X
    if not any((np.abs(row) > 0).any() for row in rows):
        raise InputError(
            f"Every value in {name} is zero or missing, so there is nothing to compare. Check "
            "the step that made it: reads counted against the wrong annotation give all zeros."
        )


def refuse_sample_sheet(
    name: str, corner: str, rows: Sequence[str], numeric: list[str], text: list[str]
) -> None:
    """`corner` heads the `rows`' names; `numeric` and `text` are the other columns' names."""
    about_samples = (
        words.SAMPLE_HEADER.fullmatch(words.key(corner)) is not None
        or words.share_matching(words.SAMPLE_NAME, rows) >= 0.5
    )
    about_samples |= any(words.key(title) in ("sex", "gender", "age") for title in text + numeric)
    labels = [title for title in text if not words.describes_genes(title)]
    if words.GENE_HEADER.fullmatch(words.key(corner)) or len(numeric) > WIDEST_SHEET:
        return
    if words.share_matching(words.GENE_NAME, rows) < 0.1 and _are_facts(
        numeric, labels, about_samples
    ):
        facts = [*text, *numeric]
    elif len(rows) <= WIDEST_SHEET and _mostly_facts(rows):
        facts = list(rows)
    else:
        return
    raise InputError(
        f"{name} looks like a sample sheet, not an expression matrix: it describes samples by "
        f"{listed(facts)}, and measures no genes. Add it together with its matrix."
    )


def _are_facts(numeric: list[str], labels: list[str], about_samples: bool) -> bool:
    rest = [name for name in numeric if not _is_fact(name)]
    genes = [n for n in rest if words.GENE_NAME.match(n) or SYMBOL_LIKE.fullmatch(n)]
    if (
        len(genes) > max(1, len(numeric) / 4)
        or words.share_matching(words.SAMPLE_NAME, rest) * len(rest) > 1
    ):
        return False
    # A small panel with its labels has more measurements than columns that describe.
    described = len(labels) + len(numeric) - len(rest)
    if about_samples and labels and len(rest) <= max(3, described):
        return True
    return _mostly_facts(numeric) and (about_samples or any(map(_is_fact, labels)) or not rest)


def _mostly_facts(names: Sequence[str]) -> bool:
    """Samples named age_1 and age_2 are one fact at most, so numbers are disregarded."""
    stems = {re.sub(r"\d", "", name) for name in names if _is_fact(name)}
    return 2 * len(stems) >= len(names) > 0


def _is_fact(name: str) -> bool:
    return words.describes_samples(name) or words.hints_at_sample_fact(name)
