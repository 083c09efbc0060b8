"""Which values of a column are events, which are censored, and which are unknown."""

import re
from collections.abc import Iterable
from typing import Literal

import pandas as pd

from core.samples.labels import label_text
from core.samples.outcome_names import Name, read_name

Meaning = Literal["event", "censored", "unknown"]
MEANINGS: tuple[Meaning, ...] = ("event", "censored", "unknown")

_PLACEHOLDER = re.compile(
    r"|n ?[ad]|nan|null|unk|(status )?(unknown|missing)|undetermined|indeterminate|unspecified"
    r"|unavailable|pending|discrepancy|no (data|info|information|follow ?up)( available)?"
    r"|not ?(reported|available|applicable|evaluated|evaluable|known|recorded|specified|assessed"
    r"|collected|provided|determined|done|stated|allowed to collect)"
)
_ANSWERS = dict.fromkeys(("yes", "y", "true", "t"), True) | dict.fromkeys(
    ("no", "n", "false", "f", "none"), False
)
_ABBREVIATIONS = {
    "dod": "dead of disease",
    "dwd": "dead with disease",
    "doc": "dead of other causes",
    "dooc": "dead of other causes",
    "awd": "alive with disease",
    "ned": "alive without disease",
    "aned": "alive without disease",
    "awod": "alive without disease",
    "no evidence of disease": "alive without disease",
    "ltfu": "censored",
}
_NOT = r"(?:no|non|not|never|without|un|free of|no evidence of) ?"
_DEAD = "dead|deceased|died|death|expired|mortality"
_ALIVE = "alive|living|survived|survivor|surviving"
_RETURNED = (
    "relapsed?|recurred|recurrence|recurrent|progressed|progression|progressive|progressor"
    "|metastasis"
)
_DISEASE = f"{_RETURNED}|disease|tumou?r|cancer"
_CENSORED = "censored|censor|lost to follow ?up"
_DOUBT = re.compile(r"\b(unknown|possible|possibly|probable|probably|presumed|suspected)\b")
# Their event is a death from any cause, or the return of disease, whichever comes first.
_COMPOSITE = ("PFS", "DFS", "EFS")


def value_text(value: object) -> str:
    """The text that a value's meaning is kept under."""
    return label_text(value).strip()


def value_texts(column: pd.Series) -> pd.Series:
    """NaN for an empty cell."""
    texts = {value: value_text(value) for value in column.dropna().unique().tolist()}
    return column.astype(object).map(texts)


def is_unknown(text: str) -> bool:
    """True of a placeholder, such as `[Not Available]` or `'--`."""
    return bool(_PLACEHOLDER.fullmatch(_plain(text)))


def value_meanings(
    name: object, values: Iterable[str], endpoint: str | None = None
) -> dict[str, Meaning | None]:
    """None for a value that could be either. `endpoint` is that of the follow-up time."""
    column = read_name(name)
    plain = {value: _plain(value) for value in values}
    known = [text for text in plain.values() if not _PLACEHOLDER.fullmatch(text)]
    endpoint = column.endpoint or endpoint or ("OS" if speaks_of_life(known) else None)
    codes = _codes(column, {text for text in known if re.fullmatch(r"-?\d+", text)}, endpoint)
    meanings: dict[str, Meaning | None] = dict.fromkeys(plain, "unknown")
    for value, text in plain.items():
        if text in known:
            happened = codes[text] if text in codes else _happened(text, column, endpoint)
            meanings[value] = None if happened is None else "event" if happened else "censored"
    return meanings


def speaks_of_life(values: Iterable[str]) -> bool:
    """Whether some value says that a patient is alive or dead."""
    return any(_says(_plain(value), f"{_DEAD}|{_ALIVE}") is not None for value in values)


def _plain(value: str) -> str:
    if number := re.fullmatch(r"(-?\d+)(\.0*)?", value):
        return number[1]
    text = " ".join(re.findall(r"[^\W_]+", value.lower().replace("w/o", "without")))
    return _ABBREVIATIONS.get(text, text)


def _codes(column: Name, codes: set[str], endpoint: str | None) -> dict[str, bool | None]:
    if column.legend:
        told = {c: _happened(_plain(column.legend.get(c, "")), column, endpoint) for c in codes}
        if len(codes) == 2 and len(column.legend) == 1:
            ((code, _),) = column.legend.items()
            if told.get(code) is not None:
                return {other: (other == code) == told[code] for other in codes}
        return told
    if column.has("cnsr") and all(code.isdigit() for code in codes):
        # CDISC numbers the reasons for censoring from 1.
        return {code: code == "0" for code in codes}
    if codes <= {"0", "1"} and (one := _yes_is_event(column, coded=True)) is not None:
        return {code: (code == "1") == one for code in codes}
    # R codes a status as 1 and 2, but in answer to "dead?" 1 is as often yes and 2 no.
    asks = _says(column.phrase, f"{_DEAD}|{_RETURNED}") is not None
    if codes == {"1", "2"} and _yes_is_event(column, coded=True) and not asks:
        return {"1": False, "2": True}
    return dict.fromkeys(codes)


def _yes_is_event(column: Name, coded: bool) -> bool | None:
    """What yes, or 1 if `coded`, means under this name."""
    # Sheets use these both ways.
    if column.has("cens", "censor", "censoring"):
        return None
    if column.has("censored", "cnsr"):
        return column.has("not", "non")
    status = column.has("status", "stat", "ind", "indicator")
    if column.has("free"):
        if column.words[-1] == "event" or (coded and status and column.has("survival")):
            return True
        return None if status or column.has("survival") else False
    alive = _says(column.phrase, _ALIVE)
    event = _says(column.phrase, f"{_DEAD}|{_RETURNED}|events?")
    if alive is not None:
        return not alive if event is None and not status else None
    if event is not None:
        return event
    if column.has("survival", "surv", "outcome") and not status:
        return None
    return True if coded or not (status or column.endpoint) else None


def _happened(text: str, column: Name, endpoint: str | None) -> bool | None:
    if text in _ANSWERS:
        yes = _yes_is_event(column, coded=text in ("true", "false", "t", "f"))
        return None if yes is None else _ANSWERS[text] == yes
    # cBioPortal writes 1:DECEASED, and its code settles 0:ALIVE OR DEAD TUMOR FREE.
    if coded := re.fullmatch(r"([01]) ([a-z].*)", text):
        worded = _happened(_plain(coded[2]), column, endpoint)
        return coded[1] == "1" if worded is None and column.endpoint else worded
    dead, alive, disease = _says(text, _DEAD), _says(text, _ALIVE), _says(text, _DISEASE)
    if dead is not None and dead == alive:
        return None
    if dead or alive is False:
        return _death_counts(text, False if "other" in text else disease, endpoint)
    if _DOUBT.search(text):
        return None
    if (censored := _says(text, _CENSORED)) is not None:
        return not censored
    living = alive or dead is False
    if endpoint in ("OS", "DSS"):
        return False if living else _says(text, "events?")
    if disease is False or (disease and (living or _says(text, _RETURNED))):
        return disease
    return False if living else _says(text, "events?")


def _death_counts(text: str, of_disease: bool | None, endpoint: str | None) -> bool | None:
    if endpoint in ("OS", None, *_COMPOSITE):
        return True
    if _DOUBT.search(text):
        return None
    if endpoint == "DSS":
        return True if re.fullmatch(_DEAD, text) else of_disease
    return of_disease or None


def _says(text: str, words: str) -> bool | None:
    """True if the text has one of the words, False if it denies it, None if it has none."""
    if re.search(rf"\b{_NOT}({words})\b|\b({words}) ?(free|no|negative|absent)$", text):
        return False
    return True if re.search(rf"\b({words})\b", text) else None
