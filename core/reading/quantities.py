"""Tables that give each sample several columns, such as a count, a TPM and a p-value."""

import re
from collections import defaultdict

# Words for a quantity, in order of preference. Counts come first, since tests are made on them.
PREFERRED = (
    r"counts?|reads?|readcounts?|numreads",
    r"norm|normali[sz]ed|lfq|vst|rlog",
    r"tpm",
    r"[fr]pkm|cpm",
    r"intensity|abundances?|signal|expression|expr|value|area|quantity|raw|scaled|log2?",
)
QUALITY = r"p|pval|pvalue|qvalue|sd|se|sem|stdev|cv|peptides|psms?|spectra|spectral|coverage|flag"
WORD = re.compile(rf"(?i)(?<![^\W_])({'|'.join(PREFERRED)}|{QUALITY})(?![^\W_])")


def quantities_by_sample(names: dict[int, str]) -> dict[str, dict[int, str]]:
    """Each quantity's columns with their samples, best first; none unless there are several."""
    families: dict[str, dict[int, str]] = defaultdict(dict)
    for i, name in names.items():
        if sample := WORD.sub("", name).strip(" ._-:()[]"):
            families[" ".join(WORD.findall(name)) or "values"][i] = sample
    named = [set(columns.values()) for title, columns in families.items() if title != "values"]
    samples = max(named, key=len, default=set())
    whole = {
        title: {i: sample for i, sample in columns.items() if sample in samples}
        for title, columns in families.items()
        if samples <= set(columns.values())
    }
    # Bare numbers are replicates, of groups that happen to be called raw or norm.
    if len(samples) < 2 or len(whole) < 2 or all(map(str.isdigit, samples)):
        return {}
    return {title: whole[title] for title in sorted(whole, key=lambda t: _rank(t, [*whole]))}


def _rank(title: str, titles: list[str]) -> tuple[bool, float]:
    parts = title.lower().split()
    ranks = [i for i, words in enumerate(PREFERRED) for part in parts if re.fullmatch(words, part)]
    quality = any(re.fullmatch(QUALITY, part) for part in parts)
    if 0 in ranks:
        # Beside intensities a count is of peptides, and normalised counts are no longer counts.
        proteins = any(re.search(r"(?i)intensity|abundance|lfq", other) for other in titles)
        return quality or proteins, 1 if 1 in ranks else 0
    if title == "values" and any(re.search(r"(?i)count|[tc]pm|pkm", other) for other in titles):
        return False, 0.5
    return quality, min(ranks, default=len(PREFERRED))
