"""What the batch panel shows: the columns behind the leading axes, and a trial correction."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.analysis.analysis import Analysis, whole_study
from core.analysis.columns import known_columns, role_of
from core.common.arrays import dense, evenly
from core.common.wording import listed
from core.geometry import Geometry
from core.preparation import batches
from core.samples.columns import column_kind
from core.samples.labels import encode_labels
from core.stats.inference import ALPHA

AXES = 5
MOST_COLUMNS = 10
MOST_BATCHES = 200
MOST_PREVIEWED = 1500
DEPTH, MISSING = "Depth (measured)", "Missing (measured)"


@dataclass(frozen=True)
class Picture:
    coords: np.ndarray
    shares: np.ndarray
    batch_share: float  # of all variance, between batches


@dataclass(frozen=True)
class Trial:
    """The same genes and samples (`rows`) before and after; `after` is None if it is refused."""

    rows: np.ndarray
    before: Picture
    after: Picture | None
    signal_lost: float | None
    refusal: str | None
    notes: tuple[str, ...]


def batch_choices(analysis: Analysis) -> list[str]:
    """Sheet columns that could be batches, the technical ones first."""
    sheet = known_columns(analysis.record)
    grouping = [
        name
        for name in sheet
        if column_kind(sheet[name]) == "categorical" and sheet[name].nunique() <= MOST_BATCHES
    ]
    return sorted(grouping, key=lambda name: not is_technical(analysis, name))


def is_technical(analysis: Analysis, name: str) -> bool:
    sheet = analysis.record.study.obs
    if name not in sheet:
        return name in (DEPTH, MISSING)
    return role_of(analysis.record, name) == "technical"


def drivers(analysis: Analysis) -> tuple[pd.DataFrame, np.ndarray]:
    """The columns that explain most of the leading axes, strongest first; and the axes' shares."""
    vectors, shares = _leading_axes(analysis.geometry, AXES)
    vectors, shares = vectors[:, shares > 0], shares[shares > 0]
    prepared, sheet = analysis.prepared, analysis.known_sheet.copy()
    if prepared.depth is not None and np.ptp(prepared.depth) > 0.01 * prepared.depth.mean():
        sheet[DEPTH] = np.log(prepared.depth)
    sheet[MISSING] = prepared.missing
    table = batches.axis_drivers(vectors, sheet)
    weight = table["explained"] * shares[table["axis"].to_numpy(int)]
    strongest = weight.groupby(table["column"]).sum().sort_values(ascending=False, kind="stable")
    return table.set_index("column").loc[strongest.index[:MOST_COLUMNS]].reset_index(), shares


def drivers_sentence(analysis: Analysis, table: pd.DataFrame) -> str:
    strong = table[(table["p_value"] < ALPHA) & (table["explained"] >= 0.2)]
    if strong.empty:
        return "None of the main trends in the data follows a column of the sample sheet closely."
    top = strong.sort_values(["axis", "explained"], ascending=[True, False]).iloc[0]
    share = f"{top['explained']:.0%} of that trend"
    trend = f"PC {top['axis'] + 1} follows {top['column']}, which explains {share}."
    technical = [name for name in strong["column"].unique() if is_technical(analysis, name)]
    if not technical:
        return f"No technical column stands out. {trend}"
    sentence = f"Something technical shapes the plot: {listed(technical)}. {trend}"
    if DEPTH in technical and analysis.record.recipe.normalise == "none":
        sentence += " The samples are not normalised. Choose a normalisation under Preparation."
    return sentence


def trial(analysis: Analysis, column: str) -> Trial:
    """What correcting `column` would do, whether or not the recipe does it now."""
    plain = whole_study(analysis, batch=None, protected=None)
    return plain.memoised("batch trial", lambda: _trial(plain, column), column)


def protected_column(analysis: Analysis, batch: str) -> str | None:
    """The label column, unless the user is merely colouring by the batch or by a drawn group."""
    label = analysis.label
    if label == batch and is_technical(analysis, batch):
        return None
    return label if label in known_columns(analysis.record) else None


def _trial(analysis: Analysis, column: str) -> Trial:
    rows = evenly(len(analysis.samples), MOST_PREVIEWED)
    X, sheet = dense(analysis.embedding_input[rows]), analysis.sheet
    batch = encode_labels(sheet[column].iloc[rows], len(rows))

    def picture(values: np.ndarray) -> Picture:
        vectors, shares = _leading_axes(Geometry(values), 2)
        return Picture(vectors * np.sqrt(shares), shares, batches.variance_explained(values, batch))

    before = picture(X)
    try:
        codes, notes = batches.correctable_batches(
            sheet, column, protected_column(analysis, column)
        )
    except batches.CorrectionRefused as refusal:
        return Trial(rows, before, None, None, str(refusal), ())
    corrected, lost = batches.remove_batch_effect(X, codes[rows]), None
    if analysis.labels is not None and analysis.label != column:
        lost = batches.class_signal_lost(X, corrected, analysis.labels.iloc[rows])
    if len(rows) < len(sheet):
        notes += (f"This preview uses {len(rows):,} of the {len(sheet):,} samples.",)
    after = picture(corrected)
    # An axis has no direction of its own; a needless flip would look like a change.
    signs = np.where((before.coords * after.coords).sum(axis=0) < 0, -1, 1)
    return Trial(rows, before, replace(after, coords=after.coords * signs), lost, None, notes)


def _leading_axes(geometry: Geometry, count: int) -> tuple[np.ndarray, np.ndarray]:
    vectors, values = geometry.principal(count)
    return vectors, values / max(geometry.squared_radii.sum(), np.finfo(float).tiny)
