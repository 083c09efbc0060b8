"""Which spellings in a column are one label, and which are none."""

import re
from collections import Counter
from unicodedata import normalize

# These stand for a label that nobody has. ND may be a normal diet.
NO_LABEL = re.compile(
    r"\W*(unknown|unlabell?ed|tbd|n\.d|not[ _](known|reported|recorded|available|determined))\W*",
    re.IGNORECASE,
)
_WORD = re.compile(r"\b[^\W\d_]/[^\W\d_]\b|[^\W\d_]+")
_ALLELE = re.compile(r"(allele )?[a-z]\d*", re.IGNORECASE)
_GENOTYPE = re.compile(r"([a-z])/?\1(([a-z])\3)*", re.IGNORECASE)
# Letters that stand for words, and not for alleles.
_INITIALS = {"m", "f"}, {"y", "n"}, {"t", "n"}


def one_case(spellings: Counter[str]) -> dict[str, str]:
    """Tumor, tumor and TUMOR become the commonest of them. Alleles (A, Aa, aaBB) stay apart."""
    initials = {cell.lower() for cell in spellings if len(cell) == 1} in _INITIALS
    usual: dict[str, str] = {}
    merged = {}
    for cell in sorted(
        spellings, key=lambda cell: (spellings[cell], -len(cell.encode()), cell), reverse=True
    ):
        key = cell.lower() if initials and len(cell) == 1 else _caseless(cell)
        merged[cell] = usual.setdefault(key, cell)
    return merged


def _caseless(label: str) -> str:
    """Folded, but for the words whose case means something: genotypes, and such as mTOR."""

    def plain(found: re.Match[str]) -> str:
        word = found[0]
        usual = word in (word.lower(), word.upper(), word.capitalize())
        numeral = word != label and word.lower() == "ii"
        return word.casefold() if usual and (numeral or not _GENOTYPE.fullmatch(word)) else word

    if _ALLELE.fullmatch(label):
        return label
    return _WORD.sub(plain, " ".join(normalize("NFKC", label).split())).rstrip(".")
