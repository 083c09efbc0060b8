"""What the name of a column says about an outcome."""

import re
from dataclasses import dataclass
from functools import lru_cache

# In order of preference. A name that fits several has the last, as "relapse-free survival" has.
ENDPOINTS = {
    "OS": "os|surv|survival|survived|survivor|vital|dead|deaths?|died|deceased|mortality|alive"
    "|living",
    "DSS": "dss|css|bcss|specific (survival|death)"
    "|(death|died|dead) (of|from|due to)( [a-z]+)? (disease|cancer|tumou?r)",
    "PFS": "pfs|ttp|progression|progressed",
    "PFI": "pfi",
    "DFS": "dfs|disease free",
    "DFI": "dfi",
    "RFS": "rfs|ttr|relapsed?|recurrence|recurred|new tumou?r event",
    "EFS": "efs|event free",
    "DMFS": "dmfs|mfs|drfs|metastasis free|to (distant )?metastasis|distant (relapse|recurrence)",
}
DAYS_IN = {"day": 1.0, "week": 7.0, "month": 365.25 / 12, "year": 365.25}

_UNITS = {
    word: unit
    for unit, words in {
        "day": "day days",
        "week": "week weeks wk wks",
        "month": "month months mo mos mon mths",
        "year": "year years yr yrs",
    }.items()
    for word in words.split()
}
_TIME = {"time", "duration", "interval", "length", "aval", "tte", *_UNITS}
_FOLLOW_UP = re.compile(r"\b(follow up|fu|fup|last contact|(known|seen) alive)\b")
_STATUS = {
    "status", "stat", "event", "events", "outcome", "ind", "indicator", "censored", "cnsr", "cens",
    "censor", "censoring", "observed",
}  # fmt: skip
# Words that add nothing to the meaning, among them the tables of GDC and GEO's channel.
_FILLER = {
    "overall", "free", "disease", "to", "of", "or", "at", "in", "is", "has", "from", "cause",
    "since", "until", "last", "first", "any", "no", "not", "non", "occurred", "flag", "code",
    "current", "total", "patient", "patients", "case", "cases", "donor", "clinical", "demographic",
    "diagnosis", "diagnoses", "surgery", "characteristics", "ch", "all", "d", "m", "y", "t", "e",
}  # fmt: skip
# These describe an outcome, or someone else's, without being the patient's time or event.
_ABOUT = re.compile(
    r"\b(age|date|(?<!all )(?<!any )cause|site|type|reason|group|risk|score|predicted|probability"
    r"|birth|year of|mother|father|relative|family|cells?|viability)\b"
)
# Specific enough to be trusted beside words that are not known here, such as a table's prefix.
_SPECIFIC = re.compile(
    r"\b(os|dss|pfs|pfi|dfs|dfi|rfs|efs|dmfs|vital status|days to (death|last follow up|new))\b"
)
_ENDPOINTS = {key: re.compile(rf"\b({words})\b") for key, words in ENDPOINTS.items()}
_KNOWN = {
    *re.findall("[a-z]{2,}", " ".join([*ENDPOINTS.values(), _FOLLOW_UP.pattern[2:]])),
    *("death", "relapse", "tumor", "tumour", *_TIME, *_STATUS, *_FILLER),
}
_WORD = re.compile("|".join(sorted((w for w in _KNOWN if w[1:]), key=lambda w: (-len(w), w))))
_LEGENDS = (
    re.compile(r"(?<![a-z\d.])(?P<code>\d)\s*[=:]\s*(?P<text>[a-z][a-z /-]*)", re.IGNORECASE),
    re.compile(r"(?P<text>[a-z][a-z /-]*?)\s*[=:]\s*(?P<code>\d)\b", re.IGNORECASE),
)


@dataclass(frozen=True)
class Name:
    """`legend` gives the words for codes, from a name such as `status (0=alive, 1=dead)`."""

    words: tuple[str, ...]
    legend: dict[str, str]

    def has(self, *words: str) -> bool:
        return any(word in self.words for word in words)

    @property
    def phrase(self) -> str:
        return " ".join(self.words)

    @property
    def endpoint(self) -> str | None:
        phrase = _FOLLOW_UP.sub("", self.phrase)
        return next((key for key in reversed(_ENDPOINTS) if _ENDPOINTS[key].search(phrase)), None)

    @property
    def unit(self) -> str | None:
        return next((_UNITS[word] for word in self.words if word in _UNITS), None)

    @property
    def follow_up(self) -> bool:
        return bool(_FOLLOW_UP.search(self.phrase))

    @property
    def strange_words(self) -> int:
        return sum(word not in _KNOWN for word in self.words)

    @property
    def may_be_time(self) -> bool:
        if self.endpoint or self.follow_up:
            return self._understood
        # Alone, these are as often a date or an age.
        other = self.phrase in (*DAYS_IN, "years") or self.has("diagnosis", "surgery")
        return self._understood and self.has(*_TIME) and not other

    @property
    def may_be_event(self) -> bool:
        named = self.endpoint or self.has(*_STATUS)
        return self._understood and bool(named) and not self.has(*_TIME)

    @property
    def beside_the_point(self) -> bool:
        return bool(_ABOUT.search(self.phrase))

    @property
    def _understood(self) -> bool:
        if self.has("disease", "cancer", "tumor", "tumour", "metastasis") and not self.endpoint:
            return False
        trusted = not self.strange_words or _SPECIFIC.search(self.phrase)
        return bool(trusted) and not self.beside_the_point


@lru_cache(maxsize=4096)
def read_name(name: object) -> Name:
    text = str(name)
    # Of "0=alive 1=dead" and "alive=0 dead=1", the right reading finds the most codes.
    pattern = max(_LEGENDS, key=lambda pattern: len(pattern.findall(text)))
    legend = {match["code"]: match["text"].strip() for match in pattern.finditer(text)}
    runs = re.findall("[A-Za-z]+", pattern.sub(" ", text))
    return Name(tuple(word for run in runs for word in _words(run)), legend)


def _words(run: str) -> list[str]:
    """Splits `OStime`, `vitalstatus` and `daysToDeath` alike."""
    known = _WORD.findall(run.lower())
    if "".join(known) == run.lower():
        return known
    parts = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", run)
    return [word for part in parts for word in _words(part)] if parts[1:] else [run.lower()]
