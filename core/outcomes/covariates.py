"""Age, stage and grade, however a sheet names and spells them, and other covariates."""

import re

import pandas as pd

from core.samples.columns import column_kind, name_words
from core.samples.covariates import MOSTLY, known_cells, read_amounts, read_classes, read_numbers
from core.samples.outcome_columns import outcome_columns
from core.samples.outcome_names import DAYS_IN, read_name

MOST_LEVELS = 12
OLDEST = 125

_NAMES = {
    "age": re.compile(r"\b(patient|pt|dx|diag)?age(at\w*|dx|diag\w*|y(ea)?rs?|group)?\b|to birth"),
    "stage": re.compile(r"stag(e|ing)\b|\b(figo|dukes?|ann arbor|binet|bclc|r?iss|inss|stadium)\b"),
    "grade": re.compile(r"grad(e|ing)\b|\b(gleason|sbr|fuhrman|elston)\b|^(tumou?r )?differentiat"),
}
# Something else of that name, or something known only once follow-up had begun.
_OTHER = re.compile(
    r"\b(edition|system|version|method|basis|development\w*|cycle|estrous|sleep|toxicity|adverse"
    r"|ctcae|gvhd|regression|menopause|menarche|smok\w+|began|started|mother|father|gestation\w*"
    r"|block|predicted|epigenetic|first birth|last|censor\w*|event|end|exit|current|date|unit"
    r"|units|obfuscated)\b"
)
# T, N or M alone, or one of Gleason's patterns, serves only if the whole is not given.
_PART = re.compile(r"\b([cp]?[tnm](stage)?|primary|secondary|nuclear|nodal)\b")
_RANK_WORDS = re.compile(r"\b(stage|stadium|grade|who|figo|ajcc|iss|gleason)(?![a-hj-uw-z])|[_:.]")
_RANK = re.compile(r"(?:y?[cp]?[gtnm]|[cp])? ?(iv|i{1,3}|\d{1,2})(?: ?[a-ces]{1,2}\d?)?")
_UNRANKED = re.compile(r"(y?[cp]?[gtnm])?x|-\d+|99+|\?|(un|not )(staged|graded)")
_ROMAN = ("0", "i", "ii", "iii", "iv")


def usual_covariates(sheet: pd.DataFrame) -> list[str]:
    """The sheet's best column each for age, stage and grade, as far as it has them."""
    kinds = {name: clinical_kind(sheet[name]) for name in sheet}
    offered = covariate_choices(sheet[[name for name, kind in kinds.items() if kind]])

    def preference(name: str) -> tuple[object, ...]:
        values, words = read_covariate(sheet[name]), name_words(name)
        known = int(values.count())
        sparse, part = 2 * known < len(values), bool(_PART.search(" ".join(words)))
        binned = kinds[name] == "age" and not is_number(values)
        return sparse, part, binned, -known, "clinical" in words, len(words)

    found = ([name for name in offered if kinds[name] == kind] for kind in _NAMES)
    return [min(names, key=preference) for names in found if names]


def covariate_choices(sheet: pd.DataFrame) -> list[str]:
    """The columns of numbers or of a few classes, other than outcomes."""

    def usable(column: pd.Series) -> bool:
        if pd.api.types.is_datetime64_any_dtype(column):
            return False
        if column_kind(column) == "identifier" and not clinical_kind(column):
            return False
        values = read_covariate(column)
        return values.nunique() > 1 and (is_number(values) or values.nunique() <= MOST_LEVELS)

    outcomes = outcome_columns(sheet)
    return [name for name in sheet if name not in outcomes and usable(sheet[name])]


def clinical_kind(column: pd.Series) -> str | None:
    """Whether it holds "age", "stage" or "grade", by its name or by cells such as `grade IV`."""
    phrase, name = " ".join(name_words(column.name)), read_name(column.name)
    if name.endpoint or name.follow_up or _OTHER.search(phrase):
        return None
    # `figo_grade` is a grade.
    if kind := next((k for k in ("age", "grade", "stage") if _NAMES[k].search(phrase)), None):
        return kind
    if pd.api.types.is_numeric_dtype(column) or column.nunique() > 3 * MOST_LEVELS:
        return None
    cells = known_cells(column).dropna()
    for kind in ("stage", "grade"):
        spelt = rf"(who )?{kind}[ _:-]*([iv]+|\d)\w{{0,2}}|(low|intermediate|high)[ _-]{kind}"
        if len(cells) and cells.str.fullmatch(spelt, case=False).mean() >= MOSTLY:
            return kind
    return None


def read_covariate(column: pd.Series) -> pd.Series:
    """As numbers, with age in years, or as classes, with stages and grades in order.

    Placeholders such as `[Not Available]` and `GX` become gaps, and `IIIA` joins stage III.
    """
    kind = clinical_kind(column)
    if kind == "age" and (ages := read_numbers(column, age=True)) is not None:
        return _years(ages)
    amounts = read_amounts(column)
    if kind in ("stage", "grade") and (amounts is None or amounts.nunique() <= MOST_LEVELS):
        return _ranks(known_cells(column))
    return read_classes(column) if amounts is None else amounts


def is_number(covariate: pd.Series) -> bool:
    return pd.api.types.is_float_dtype(covariate)


def _years(ages: pd.Series) -> pd.Series:
    name = read_name(ages.name)
    if name.has("birth"):
        ages = ages.abs()
    # The GDC gives `age_at_diagnosis` in days without saying so.
    unit = name.unit or ("day" if ages.count() and ages.median() > 12 * OLDEST else "year")
    years = ages * (DAYS_IN[unit] / DAYS_IN["year"])
    return years.where(years.between(0, OLDEST))


def _ranks(cells: pd.Series) -> pd.Series:
    """What has no numeral, such as `high` or `II-III`, stays a class of its own."""
    bare = {
        text: " ".join(_RANK_WORDS.sub(" ", text.lower()).split()).strip(" -")
        for text in cells.dropna().unique()
        if not _UNRANKED.fullmatch(text)
    }
    bare = {text: rest for text, rest in bare.items() if rest and not _UNRANKED.fullmatch(rest)}
    numerals = {rest: found[1] for rest in bare.values() if (found := _RANK.fullmatch(rest))}
    ranks = {rest: int(n) if n.isdigit() else _ROMAN.index(n) for rest, n in numerals.items()}
    roman = not all(map(str.isdigit, numerals.values()))
    names = {
        rest: _ROMAN[rank].upper() if roman and rank < len(_ROMAN) else str(rank)
        for rest, rank in sorted(ranks.items(), key=lambda pair: pair[1])
    }
    others = sorted({*bare.values()} - {*names}, key=lambda rest: (rest[:3] not in "low wel", rest))
    values = cells.map({text: names.get(rest, rest) for text, rest in bare.items()})
    return values.astype(pd.CategoricalDtype([*dict.fromkeys(names.values()), *others], True))
