"""Run a recipe on a study."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from core.common.denoising import marked_for_denoising
from core.common.errors import InputError
from core.common.limits import require_memory
from core.common.wording import counted
from core.preparation import dense_steps, levels, sparse_steps
from core.preparation.batches import correctable_batches, remove_batch_effect
from core.preparation.cleaning import Cleaned, clean, fits_dense
from core.preparation.defaults import FEWEST_GENES, default_recipe
from core.preparation.recipe import Recipe
from core.preparation.scale import Scale, describe_scale
from core.stats.scaling import standardised
from core.stats.sparse_sums import take_columns

if TYPE_CHECKING:
    from anndata import AnnData

# A gene with more gaps than this would draw the filling, not the samples.
MOST_GAPS_IN_PICTURES = 0.5


@dataclass(frozen=True)
class Prepared:
    """Matrices are samples x genes, dense or sparse; some may be one and the same object.

    Attributes
    ----------
    samples, genes : numpy.ndarray
        Positions in `study.obs` and `study.var` of those that were kept.
    values : matrix
        All kept genes: normalised, filled, corrected if asked, never scaled.
    measured : matrix
        The same, with NaN for what was filled in.
    uncorrected : matrix
        `measured` before batch correction.
    embedding_input : matrix
        The variable genes, scaled if asked. It tells `Geometry` whether to denoise them.
    variable : numpy.ndarray
        Their positions in `values`.
    scale : {"log2", "ln", "linear", "z"}
        The scale of `values`.
    depth : numpy.ndarray or None
        Each sample's total in the file; None unless those are amounts.
    missing : numpy.ndarray
        Each sample's share of missing values.
    notes : tuple of str
        What was adjusted or left out, in plain words.
    batches : numpy.ndarray or None
        The codes that `embedding_input` was corrected by; -1 for no batch.
    loading : numpy.ndarray or None
        Each sample's log2 level before normalisation.
    """

    samples: np.ndarray
    genes: np.ndarray
    values: Any
    measured: Any
    uncorrected: Any
    embedding_input: Any
    variable: np.ndarray
    scale: Scale
    depth: np.ndarray | None
    missing: np.ndarray
    notes: tuple[str, ...]
    batches: np.ndarray | None = None
    loading: np.ndarray | None = None


def prepare(study: "AnnData", recipe: Recipe | None = None) -> Prepared:
    """Make a study's values fit for analysis.

    Parameters
    ----------
    study : AnnData
        Left as it was.
    recipe : Recipe, optional
        By default, the study's `default_recipe`.

    Returns
    -------
    Prepared
        The values for each use, and the samples and genes that were kept.

    Raises
    ------
    InputError
        If a step cannot be applied to these values.

    Examples
    --------
    >>> study = core.load_example("khan")
    >>> core.prepare(study, core.Recipe(variable_genes=500)).embedding_input.shape
    (83, 500)
    """
    if study.X is None or 0 in study.shape:
        raise InputError("The study has no samples or no genes left to prepare.")
    recipe = recipe or default_recipe(study)
    unit = default_recipe(study).unit if recipe.unit == "auto" else recipe.unit
    scale = "log2" if recipe.log or unit == "log10" else unit
    if unit == "log10" and recipe.unit == "auto" and not recipe.log:
        scale = "z"  # Values stay as they are, and no fold change is defined for base 10.
    cleaned = clean(study, recipe, scale)
    values, batches, batch_notes = _corrected(study, recipe, cleaned)
    late_batches = batches if values is cleaned.values else None
    variable, chosen, gene_notes = _embedding_input(values, recipe, cleaned, late_batches)
    amounts = unit == "linear" and len(cleaned.genes) >= FEWEST_GENES and cleaned.totals.min() > 0
    loading = levels.loading_of(study.X, unit)
    uncorrected, measured = _without_filling(values, cleaned, batches)
    return Prepared(
        samples=cleaned.samples,
        genes=cleaned.genes,
        values=values,
        measured=measured,
        uncorrected=uncorrected,
        embedding_input=chosen,
        variable=variable,
        scale=describe_scale(scale, study.X, recipe, cleaned.totals),
        depth=cleaned.totals if amounts else None,
        missing=cleaned.sample_gaps,
        notes=cleaned.notes + batch_notes + gene_notes,
        batches=batches,
        loading=None if loading is None else loading[cleaned.samples],
    )


def _without_filling(values: Any, cleaned: Cleaned, batches: np.ndarray | None) -> tuple[Any, Any]:
    """The values with their gaps, before and after correction. No filling moves a batch's mean."""
    if cleaned.gaps is None:
        return cleaned.values, values
    require_memory(values.nbytes * (1 if batches is None else 4), "Preparing this study")
    uncorrected = np.where(cleaned.gaps, np.nan, cleaned.values)
    if batches is None:
        return uncorrected, uncorrected
    means = pd.DataFrame(uncorrected).groupby(batches).mean()
    own = np.where(means.isna(), means.mean(), means)[means.index.get_indexer(batches)]
    measured = remove_batch_effect(np.where(cleaned.gaps, own, uncorrected), batches)
    measured[cleaned.gaps] = np.nan
    return uncorrected, measured


def _corrected(
    study: "AnnData", recipe: Recipe, cleaned: Cleaned
) -> tuple[Any, np.ndarray | None, tuple[str, ...]]:
    """Corrected values, or the same values if those would not fit; and the batch codes."""
    X = cleaned.values
    if recipe.batch is None:
        return X, None, ()
    sheet = study.obs.iloc[cleaned.samples]
    codes, notes = correctable_batches(sheet, recipe.batch, recipe.protected)
    if not sparse.issparse(X) or fits_dense(X):
        return remove_batch_effect(X, codes), codes, notes
    partial = (
        "Batches are corrected in pictures and verdicts only, because correcting every gene "
        "would fill in the zeros of this large sparse matrix."
    )
    return X, codes, (*notes, partial)


def _embedding_input(
    values: Any, recipe: Recipe, cleaned: Cleaned, batches: np.ndarray | None
) -> tuple[np.ndarray, Any, tuple[str, ...]]:
    variable = np.arange(values.shape[1])
    notes: tuple[str, ...] = ()
    if recipe.variable_genes is not None:
        variable, notes = _most_variable(values, int(recipe.variable_genes), cleaned.gene_gaps)
    chosen = values
    if len(variable) < values.shape[1]:
        is_sparse = sparse.issparse(values)
        chosen = take_columns(values, variable) if is_sparse else values.take(variable, axis=1)
    if batches is not None:
        chosen = remove_batch_effect(chosen, batches)
    return variable, for_embedding(chosen, recipe), notes


def for_embedding(chosen: Any, recipe: Recipe) -> Any:
    """The recipe's last steps, on the genes that are embedded."""
    chosen = standardised(chosen) if recipe.standardise else chosen
    return marked_for_denoising(chosen) if recipe.denoise else chosen


def _most_variable(values: Any, count: int, gaps: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    eligible, notes = np.flatnonzero(gaps <= MOST_GAPS_IN_PICTURES), []
    if len(eligible) < max(FEWEST_GENES, len(gaps) // 10):
        eligible = np.arange(len(gaps))
    if patchy := len(gaps) - len(eligible):
        notes.append(f"Samples are not compared on {counted(patchy, 'gene')} that most lack.")
    if count < len(eligible):
        steps = sparse_steps if sparse.issparse(values) else dense_steps
        order = np.argsort(-steps.variances(values)[eligible], kind="stable")
        eligible = np.sort(eligible[order[:count]])
        notes.append(f"Samples are compared on the {count:,} most variable of {len(gaps):,} genes.")
    return eligible, tuple(notes)
