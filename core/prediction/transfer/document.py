"""The classifier's file: plain JSON with a line per gene and per sample, checked when read."""

from base64 import b64decode, b64encode
from dataclasses import asdict, fields
from typing import Annotated, Any, Self

import numpy as np
import orjson
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from core.common.errors import InputError
from core.common.limits import format_bytes
from core.prediction.transfer import landmarks
from core.prediction.transfer.confidence import Calibration
from core.prediction.transfer.contents import Contents, FrozenClass, Origin, Prognosis
from core.prediction.transfer.matching import MOST_IDS, Gene
from core.prediction.transfer.rule import Shape
from core.prediction.transfer.summary import BACKGROUND, FACTORS, MOST_MARKERS, Summary
from core.samples.labels import MOST_CLASSES

FORMAT, VERSION = "eigenscope-classifier", 1
MOST_BYTES = 20_000_000
COLUMNS = {
    "genes": ["symbol", "identifiers", "mean in each class", "deviation", "factors"],
    "sketch_genes": ["position in genes", "mean", "axes"],
    "samples": ["name", "class", "place on axes", "place in eigenplot", "fingerprint"],
}

Score = Annotated[float, Field(ge=-100, le=100)]
Size = Annotated[float, Field(ge=0, le=100)]
Place = Annotated[float, Field(ge=-1e30, le=1e30)]
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1, le=10**9)]


class _Part(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, strict=True, defer_build=True)


class _Survival(_Part):
    worse: bool
    p_value: Share
    hazard_ratio: Annotated[float, Field(ge=0)] | None


class _Class(_Part):
    name: str
    size: Count
    recall: Share | None
    z: float | None
    survival: _Survival | None
    value: bool | Annotated[int, Field(gt=-(2**53), lt=2**53)] | float | None


class _Rule(_Part):
    n_candidates: Count
    n_markers: Count
    discounts_factors: bool
    is_panel: bool
    temperature: Annotated[float, Field(ge=0.1)]
    likeness: Score
    shift: Score
    foreign: Score
    strangeness: Score
    misfit: Score
    misfit_between: Score
    margin: Score


_Gene = tuple[
    str,
    Annotated[list[str], Field(min_length=1, max_length=MOST_IDS)],
    list[Score],
    Size,
    Annotated[list[Score], Field(max_length=FACTORS)],
]
_Axes = Field(min_length=1, max_length=landmarks.AXES)


class _Document(_Part):
    origin: Origin
    classes: Annotated[list[_Class], Field(min_length=2, max_length=MOST_CLASSES)]
    rule: _Rule
    axis_names: Annotated[list[str], Field(min_length=1, max_length=3)]
    genes: Annotated[list[_Gene], Field(min_length=1, max_length=MOST_MARKERS + BACKGROUND)]
    sketch_genes: Annotated[
        list[tuple[int, Score, Annotated[list[Score], _Axes]]],
        Field(min_length=1, max_length=landmarks.GENES),
    ]
    samples: Annotated[
        list[tuple[str, int, list[Place], list[Place], str]],
        Field(min_length=2, max_length=landmarks.MOST_SAMPLES),
    ]

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        names, n_genes = [each.name for each in self.classes], len(self.genes)
        positions = [row[0] for row in self.sketch_genes]
        n_axes, n_bytes = len(self.sketch_genes[0][2]), (len(positions) + 7) // 8
        sizes = {(len(s[2]), len(s[3]), len(b64decode(s[4], validate=True))) for s in self.samples}
        agree = {
            "classes": len(set(names)) == len(names) and self.origin.rest in (None, *names),
            "rule": self.rule.n_candidates <= n_genes,
            "genes": {(len(row[2]), len(row[4])) for row in self.genes}
            == {(len(names), len(self.genes[0][4]))},
            "sketch_genes": positions == sorted({*positions} & {*range(n_genes)})
            and all(len(row[2]) == n_axes for row in self.sketch_genes),
            "samples": sizes == {(n_axes, len(self.axis_names), n_bytes)}
            and all(-1 <= row[1] < len(names) for row in self.samples),
        }
        if faulty := [part for part, sound in agree.items() if not sound]:
            raise ValueError(f"its “{faulty[0]}” do not fit the rest")
        return self


def to_json(contents: Contents) -> bytes:
    summary, sketch = contents.summary, contents.landmarks
    numbers = (part.T.tolist() for part in (summary.means, summary.sd, summary.factors))
    prints = [b64encode(row.tobytes()).decode() for row in np.packbits(sketch.signs, axis=1)]
    places = (part.tolist() for part in (sketch.codes, sketch.scores, sketch.coords))
    rule = {"n_candidates": summary.n_candidates, **contents.shape._asdict()}
    parts = {
        "format": FORMAT,
        "version": VERSION,
        "origin": contents.origin,
        "classes": list(contents.groups),
        "rule": rule | asdict(contents.calibration),
        "axis_names": sketch.axis_names,
        "columns": COLUMNS,
        "genes": [(*gene, *row) for gene, *row in zip(contents.kept_genes, *numbers, strict=True)],
        "sketch_genes": _rows(
            sketch.genes.tolist(), sketch.centre.tolist(), sketch.axes.T.tolist()
        ),
        "samples": _rows(sketch.names, *places, prints),
    }
    lines = (b'"%b": %b' % (key.encode(), _lines(part)) for key, part in parts.items())
    return b"{\n" + b",\n".join(lines) + b"\n}\n"


def require_size(size: int, what: str) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"{what} is too large to be an Eigenscope classifier, which has at most "
            f"{format_bytes(MOST_BYTES)}. Choose the .json file that Eigenscope saved."
        )


def from_json(text: bytes, what: str) -> Contents:
    require_size(len(text), what)
    text = text.removeprefix(b"\xef\xbb\xbf")
    again = "Save it again from the study that it was made in."
    try:
        found = orjson.loads(text)
    except orjson.JSONDecodeError:
        if FORMAT.encode() in text[:200]:
            raise InputError(f"{what} is a damaged or incomplete classifier. {again}") from None
        found = None
    if not isinstance(found, dict) or found.get("format") != FORMAT:
        raise InputError(
            f"{what} is not an Eigenscope classifier. Choose the .json file that Eigenscope saved."
        )
    if type(version := found.get("version")) is int and version > VERSION:
        raise InputError(
            f"{what} was saved by a newer Eigenscope (its format is version {version}, and this "
            f"one reads {VERSION}). Update Eigenscope to use it."
        )
    if type(version) is not int or version != VERSION:
        raise InputError(f"{what} is a damaged classifier: its “version” is not valid. {again}")
    try:
        return _contents(_Document.model_validate_json(text))
    except ValidationError as error:
        raise InputError(f"{what} is a damaged classifier: {_fault(error)}. {again}") from None


def _fault(error: ValidationError) -> str:
    first = error.errors(include_input=False, include_url=False)[0]
    if first["loc"]:
        return f"its “{first['loc'][0]}” cannot be read"
    said = first["msg"].removeprefix("Value error, ")
    return said if said.startswith("its ") else "part of it cannot be read"


def _contents(document: _Document) -> Contents:
    rule = document.rule
    symbols, ids, *numbers = zip(*document.genes, strict=True)
    means, sd, factors = (np.array(part, dtype=float).T for part in numbers)
    genes, centre, axes = (np.array(part).T for part in zip(*document.sketch_genes, strict=True))
    names, codes, scores, coords, prints = zip(*document.samples, strict=True)
    packed = np.array([np.frombuffer(b64decode(text), np.uint8) for text in prints])
    signs = np.unpackbits(packed, axis=1, count=len(genes)).astype(bool)
    places = np.array(codes), np.array(scores), signs, np.array(coords)
    return Contents(
        document.origin,
        tuple(map(_frozen_class, document.classes)),
        tuple(map(Gene, symbols, map(tuple, ids))),
        Summary(means, sd, factors, rule.n_candidates),
        Shape(rule.n_markers, rule.discounts_factors, rule.is_panel),
        Calibration(**{field.name: getattr(rule, field.name) for field in fields(Calibration)}),
        landmarks.Landmarks(genes, centre, axes, names, *places, tuple(document.axis_names)),
    )


def _frozen_class(part: _Class) -> FrozenClass:
    survival = Prognosis(**part.survival.model_dump()) if part.survival else None
    return FrozenClass(part.name, part.size, part.recall, part.z, survival, part.value)


def _rows(*columns: Any) -> list[tuple[Any, ...]]:
    return list(zip(*columns, strict=True))


def _lines(part: Any) -> bytes:
    if isinstance(part, list):
        return b"[\n" + b",\n".join(map(orjson.dumps, part)) + b"\n]"
    return orjson.dumps(part)
