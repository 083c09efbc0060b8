"""What else may make a split (a batch, sex, depth or bad samples), and how to take it out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from core.common.arrays import dense
from core.common.errors import InputError
from core.geometry.matrix import Matrix
from core.groups import Verdict
from core.groups.depth import names_depth
from core.groups.results import FEWEST
from core.groups.sheet import REPRODUCES
from core.groups.technical_measures import DEPTH, DETECTED, LOADING, MISSING, genes_detected
from core.quality import SampleQuality
from core.samples.columns import column_kind, name_words
from core.stats.association import phi
from core.subtypes.candidates import in_two
from core.subtypes.views import TINY, most_variable

SEX, QUALITY = "sex", "quality"
FEMALE_GENES = {"XIST", "TSIX"}
MALE_GENES = {
    "RPS4Y", "RPS4Y1", "RPS4Y2", "DDX3Y", "DBY", "KDM5D", "JARID1D", "SMCY", "EIF1AY", "UTY",
    "USP9Y", "ZFY", "PRKY", "NLGN4Y", "TMSB4Y", "TXLNGY", "CYORF15A", "CYORF15B", "TTTY14",
    "TTTY15", "EIF2S3Y",
}  # fmt: skip
_MEASURES = {DEPTH: "depth", LOADING: "loading", MISSING: "missing"}


def sex_genes(names: pd.Index) -> np.ndarray:
    """1 for a gene of males, -1 for one of females, and otherwise 0."""
    symbols = names.astype(str).str.upper()
    return symbols.isin(MALE_GENES).astype(float) - symbols.isin(FEMALE_GENES)


def with_cause(
    verdict: Verdict, members: np.ndarray, sex: np.ndarray | None
) -> tuple[Verdict, str | None]:
    """`members` and `sex` are over the samples that were compared."""
    matches = [match for match in verdict.columns if match.reproduces]
    if verdict.lead == "quality":
        return verdict, QUALITY
    if verdict.lead in ("batch", "measure"):
        technical = (match for match in matches if match.role == "technical")
        return verdict, min(technical, key=lambda match: match.measured).column
    if any(_names_sex(match.column) and not match.partner for match in matches):
        return verdict, SEX
    if sex is not None and len(sex) > 1:
        male = in_two(sex[:, None])[0][0]
        if abs(phi((male & members).sum(), male.sum(), members.sum(), len(male))) >= REPRODUCES:
            said = "This is probably sex: XIST or genes of the Y chromosome divide these samples."
            return replace(verdict, headline=f"{said} {verdict.headline}"), SEX
    return verdict, None


def without(
    causes: Sequence[str],
    values: Matrix,
    sheet: pd.DataFrame,
    quality: SampleQuality,
    sexes: np.ndarray,
    usable: np.ndarray,
) -> np.ndarray:
    """What is left of each gene once the causes are regressed out."""
    terms = [np.ones((len(usable), 1))]
    for cause in causes:
        terms += map(_terms, _columns(cause, values, sheet, quality, sexes))
    design = np.hstack(terms)
    if np.linalg.matrix_rank(design[usable]) > usable.sum() / 2:
        raise InputError("What is set aside has too many values: too little would be left.")
    if sparse.issparse(values):
        left = values[:, most_variable(values)].astype(np.float32).toarray()
    else:
        left = values[:, sexes == 0] if SEX in causes else values.copy()
    inverse = np.zeros(design.T.shape, left.dtype)
    # The levels add up to the intercept, and the default cut-off can miss that.
    inverse[:, usable] = np.linalg.pinv(design[usable], rtol=1e-9)
    left -= design.astype(left.dtype) @ (inverse @ left)
    if not sparse.issparse(values):
        for cause in causes:
            if cause == DETECTED or (cause in sheet and names_depth(cause)):
                depth = _columns(cause, values, sheet, quality, sexes)[0]
                left *= _trust(left[usable], depth[usable])
    return left


def _trust(left: np.ndarray, depth: pd.Series) -> np.ndarray | float:
    """A weight per gene. Rare genes stay noisy in shallow samples, and would drown the rest."""
    if not pd.api.types.is_numeric_dtype(depth):
        return 1.0
    deep = (depth > depth.median()).to_numpy(bool, na_value=False)
    if min(deep.sum(), (~deep).sum()) < FEWEST:
        return 1.0
    return np.minimum(left[deep].std(axis=0) / (left[~deep].std(axis=0) + TINY), 1)


def _columns(
    cause: str, values: Matrix, sheet: pd.DataFrame, quality: SampleQuality, sexes: np.ndarray
) -> list[pd.Series]:
    if cause == SEX:
        columns = [sheet[name] for name in sheet if _names_sex(name)]
        if columns or sexes.any():
            return columns
        raise InputError("Sex cannot be set aside: no column or gene name tells it.")
    if cause in sheet:
        return [sheet[cause]]
    if cause == DETECTED:
        return [np.log1p(genes_detected(values))]
    if cause not in _MEASURES:
        raise InputError(f"“{cause}” cannot be set aside: the sample sheet has no such column.")
    measure = quality.table[_MEASURES[cause]]
    if measure.isna().all() and cause != MISSING:
        return [pd.Series(dense(values.mean(axis=1)).ravel())]
    return [np.log1p(measure) if cause == DEPTH else measure]


def _terms(column: pd.Series) -> np.ndarray:
    """A term for each level, or a parabola for a number. Blanks are a level of their own."""
    dated = pd.api.types.is_datetime64_any_dtype(column)
    if dated and column.nunique() > len(column) / 4:
        column = (column - column.min()).dt.total_seconds()
    if column_kind(column) == "numeric" and pd.api.types.is_numeric_dtype(column):
        scores = ((column - column.mean()) / column.std()).fillna(0).to_numpy(float)
        return np.column_stack([scores, scores**2, column.isna()])
    codes = pd.factorize(column)[0]
    if codes.max() > len(codes) / 2:
        raise InputError(f"“{column.name}” cannot be set aside: few samples share a value of it.")
    return codes[:, None] == np.unique(codes)


def _names_sex(column: str) -> bool:
    return not {"sex", "gender"}.isdisjoint(name_words(column))
