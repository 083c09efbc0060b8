"""Sample names: shortening file paths, matching them to a sheet, and reading labels from them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

FILE_ENDING = re.compile(
    r"(?i)([._-]?(Aligned|ReadsPerGene)(?=\.).*|"
    r"(\.(bam|sam|cram|raw|d|wiff2?|dia|htrms|mzml|mzxml|cel|gz|txt|tsv|csv|tab|out|sf|fastq|fq|sorted|markdup|"
    r"dedup|htseq|counts?|genes|isoforms|results|featurecounts))+)$"
)
MEASURE_PREFIX = re.compile(r"(?i)^(lfq[ ._])?intensity[ ._]")
PIPELINE_FILE = re.compile(r"(?i)\.(bam|sam|cram|raw|d|wiff2?|dia|htrms|mzml|mzxml)$")


def file_stem(name: str) -> str:
    """A path without its folders and without the endings that pipelines pile up."""
    return FILE_ENDING.sub("", re.split(r"[/\\]", name)[-1])


def short_names(paths: Sequence[str]) -> list[str]:
    """The shortest part of each path that tells them apart: the file, else one of its folders."""
    parts = [[*re.split(r"[/\\]", path)[:-1], file_stem(path)] for path in paths]
    for depth in range(1, min(map(len, parts)) + 1):
        names = [part[-depth] for part in parts]
        if all(names) and len(set(names)) == len(names):
            return names
    return list(paths)


def shortened_paths(names: list[str]) -> list[str]:
    """Column names as they are, unless all of them are alignment or spectrum files."""
    return short_names(names) if all(PIPELINE_FILE.search(name) for name in names) else names


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


@lru_cache(4096)
def loose_name(name: str) -> str:
    """What survives R's make.names, a spreadsheet's loss of leading zeros, and file endings.

    TCGA barcodes count up to the sample type, and Ensembl identifiers without their version.
    """
    name = re.sub(r"[\W_]+", ".", folded(MEASURE_PREFIX.sub("", file_stem(name))))
    if barcode := re.match(r"tcga\.\w\w\.\w{4}\.\d\d|ens[a-z]*[gtp]\d+(?=\.\d+$)", name):
        return barcode[0]
    return re.sub(r"^x(?=\d)|^0+(?=\d+$)", "", name)


def match_names(samples: Sequence[str], written: Sequence[str]) -> np.ndarray:
    """For each sample, the first position in `written` that names it, or -1.

    Exact names come first. A looser spelling counts only if it fits one name on each side.
    """
    first = {name: i for i, name in reversed(list(enumerate(written))) if name}
    found = np.array([first.get(name, -1) for name in samples])
    spellings: tuple[Callable[[str], str], ...] = (folded, loose_name)
    for spell in spellings:
        if (found >= 0).all():
            break
        ours, theirs = [spell(name) for name in samples], [spell(name) for name in first]
        our_counts, their_counts = Counter(ours), Counter(theirs)
        position = dict(zip(theirs, first.values(), strict=True))
        for i in np.flatnonzero(found < 0):
            if ours[i] and our_counts[ours[i]] == their_counts[ours[i]] == 1:
                found[i] = position[ours[i]]
    return found


def labels_from_names(names: Sequence[str]) -> dict[str, pd.Categorical]:
    """Find ways to group samples by parts of their names.

    Parameters
    ----------
    names : sequence of str
        One name per sample.

    Returns
    -------
    dict of pandas.Categorical
        The groupings, keyed by a description, the likeliest first.
    """
    parts = [re.split(r"[-_.\s/:|]+", name) for name in names]
    replicate = re.compile(r"(?i)[-_.\s]*((?<![a-z])(replicate|rep|r))?[-_.\s]*\d+$|[-_.\s][a-z]$")
    candidates = {
        "name without its number": [replicate.sub("", name) for name in names],
        "leading letters": [re.split(r"[\W\d_]", name)[0] for name in names],
    }
    for i in range(min(8, max(map(len, parts)))):
        candidates[f"part {i + 1}"] = [part[i] if i < len(part) else "" for part in parts]
    candidates["last part"] = [part[-1] for part in parts]
    found, seen = {}, set()
    for description, labels in candidates.items():
        grouping = pd.Categorical([label or None for label in labels])
        pattern = pd.factorize(grouping.codes)[0].tobytes()
        if 2 <= len(grouping.categories) <= min(len(names) / 2, 100) and pattern not in seen:
            seen.add(pattern)
            found[description] = grouping
    return found
