"""What the columns of a sample sheet are likely to mean. Users can overrule every guess."""

import re
from typing import Literal

import pandas as pd

from core.samples.labels import MOST_CLASSES, MOST_LABELS
from core.samples.outcome_columns import outcome_columns

Kind = Literal["categorical", "numeric", "identifier", "constant"]
Role = Literal["technical", "biological"]

# Whole numbers with at most this many values are codes, such as a batch or a 0/1 event.
MOST_CODES = 10

# In order of preference.
LABEL_WORDS = (
    "class", "label", "labels", "group", "grouping", "condition", "celltype", "subtype",
    "diagnosis", "disease", "phenotype", "treatment", "genotype", "type", "status", "tissue",
    "cluster", "clusters", "leiden", "louvain", "y",
)  # fmt: skip
_UNNAMED = len(LABEL_WORDS)
SUBJECT_WORDS = {
    "subject", "patient", "donor", "individual", "participant", "person", "mouse", "rat",
    "animal", "volunteer", "case", "pair", "subj", "indiv", "usubj",
}  # fmt: skip
IDENTIFIER_WORDS = {"id", "identifier", "no", "nr", "num", "number", "code", "name", "barcode"}
TECHNICAL_WORDS = {
    "batch", "batches", "plate", "lane", "run", "flowcell", "chip", "slide", "well", "sentrix",
    "date", "scan", "scanner", "operator", "technician", "center", "centre", "lab", "laboratory",
    "platform", "instrument", "machine", "sequencer", "kit", "lot", "library", "lib", "chemistry",
    "technical", "rin", "depth", "reads", "counts", "count", "umi", "umis", "mito", "mt",
    "doublet", "plex", "tmt", "channel", "injection", "split", "pmi", "qc", "processing",
    "extraction", "hybridization", "hybridisation", "dataset", "study", "cohort",
}  # fmt: skip
TECHNICAL_PHRASES = re.compile(
    r"\bn (genes|features?)\b|\bn(feature|count)\b|\bsize factors?\b|\borig ident\b"
    r"|^site$|\b(collection|source|clinical|study|sequencing) site\b"
)
BIOLOGICAL_PHRASES = re.compile(
    r"\b(blood|cell|wbc|platelet|node|mutation) counts?\b|\b(birth|dob|birthdate|death)\b"
    r"|\b(diagnosis|onset) date\b|\bdate (of )?(diagnosis|onset)\b"
)


def column_kind(series: pd.Series) -> Kind:
    """Whether a column holds groups, measurements, one name per sample, or a single value."""
    values = series.dropna()
    distinct = values.nunique()
    if distinct <= 1:
        return "constant"
    if pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values):
        whole = bool((values % 1 == 0).all())
        codes = whole and distinct <= MOST_CODES and 2 * distinct <= len(values)
        named_codes = whole and distinct < len(values) and _names_groups(series.name)
        return "categorical" if codes or named_codes else "numeric"
    # A sheet that labels two samples, one in each class, is not a list of names.
    mostly_filled = 2 * len(values) > len(series)
    return "identifier" if mostly_filled and distinct > 0.9 * len(values) else "categorical"


def guess_label(obs: pd.DataFrame) -> str | None:
    """The column most likely to hold the classes of interest. It is never an outcome."""

    def rank(name: str) -> int:
        words = [*name_words(name), "".join(name_words(name))]
        return min((LABEL_WORDS.index(w) for w in words if w in LABEL_WORDS), default=_UNNAMED)

    def most_classes(name: str) -> int:
        """More than can be scored, only if the name says that they are classes."""
        named = rank(name) < _UNNAMED
        return max(MOST_CLASSES, named * min(MOST_LABELS, obs[name].count() // 2))

    def preference(name: str) -> tuple[int, ...]:
        column = obs[name]
        technical, many = guess_role(name, column) == "technical", column.nunique() > MOST_CLASSES
        numeric, sex = pd.api.types.is_numeric_dtype(column), "sex" in name_words(name)
        return technical, rank(name) == _UNNAMED, many, rank(name), numeric, sex

    candidates = [
        name
        for name in obs.columns.difference(outcome_columns(obs), sort=False)
        if column_kind(obs[name]) == "categorical"
        and obs[name].nunique() <= most_classes(name)
        and not _names_subject(name)
    ]
    return min(candidates, key=preference, default=None)


def guess_subject(obs: pd.DataFrame) -> str | None:
    """The column that says which samples come from one patient, donor or animal."""
    for name in obs.columns:
        values = obs[name].dropna()
        if _names_subject(name) and 3 <= values.nunique() < len(values):
            return name
    return None


def guess_role(name: str, series: pd.Series) -> Role:
    """Whether a column describes how samples were processed or what they are."""
    words = name_words(name)
    phrase = " ".join(words)
    if BIOLOGICAL_PHRASES.search(phrase):
        return "biological"
    named = TECHNICAL_WORDS.intersection(words) or TECHNICAL_PHRASES.search(phrase)
    dated = pd.api.types.is_datetime64_any_dtype(series)
    return "technical" if named or dated or "batch" in phrase else "biological"


def name_words(name: object) -> list[str]:
    """The lower-case words of a column name: `patientID_2` gives patient, id."""
    return [w.lower() for w in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", str(name))]


def _names_subject(name: object) -> bool:
    """True for `patient` or `donor_id`, but not for `patient_age`."""
    words = [w for w in name_words(name) if w not in IDENTIFIER_WORDS | {"bcr", "ch"}]
    return len(words) == 1 and words[0].removesuffix("id") in SUBJECT_WORDS


def _names_groups(name: object) -> bool:
    words = set(name_words(name))
    grouping = {"batch", "plate", "lane", "run", "class", "cluster", "clusters", "group", "y"}
    return _names_subject(name) or bool(words & (grouping | {"leiden", "louvain", "label"}))
