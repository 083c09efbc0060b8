"""The one object that holds a study and the decisions about it, and gives every result."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar, Unpack

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from core.analysis import deferred
from core.analysis.cache import MemoryCache
from core.analysis.columns import drawn_columns, group_column, known_columns, sample_columns
from core.analysis.decisions import Arguments, Scope, decide
from core.analysis.masks import pack_mask, unpack_mask
from core.analysis.record import Panel, Record
from core.common.errors import InputError
from core.common.hashing import fingerprint
from core.embeddings import METHODS, Embedding, embed
from core.geometry import Geometry
from core.geometry.matrix import dense
from core.geometry.memo import Share
from core.preparation import Prepared, Recipe, prepare, sparse_steps
from core.preparation.batches import CorrectionRefused
from core.preparation.pipeline import for_embedding
from core.quality import SampleQuality, assess_quality
from core.samples.labels import Classes, encode_labels

T = TypeVar("T")

# Axes computed for every picture, so that choosing other axes needs no new fit.
PICTURE_AXES = 6


class Analysis:
    """A study, the decisions about it, and every result that follows.

    The page, the commands, the report and copied scripts all ask this object. Results are
    computed when first asked for, and then kept, so do not change the study afterwards. Every
    per-sample array has one entry per sample in use, in the order of `names`.

    Parameters
    ----------
    study : AnnData or Record
        Values as read, with samples in rows. A `Record` brings its stored decisions.
    scope : Scope, optional
        A page's label column, subset, panel and metric. What the study lacks is passed over.
    cache : MemoryCache, optional
        To share results between analyses.
    label, subject : str or None
        The columns of classes, and of patients or donors. Each is guessed unless given.
    recipe : Recipe
        By default `core.default_recipe(study)`.
    excluded : list of str
        Samples to leave out before anything is computed.
    subset : (str, str)
        A column and the one class of it to analyse.
    metric : {"euclidean", "correlation"}
    panel : Panel
        Genes to embed with, from `gene_panel`.
    groups : dict or list of Group
        Sample names by group. A group counts as picked by looking at the data.
    roles : dict
        Columns whose role, such as "technical", is not the guessed one.
    derived : dict
        The `Derivation` of each sheet column that was computed from the matrix.
    collections : dict
        More gene sets for `pathways`, by title: a GMT file, or gene names by set.
    survival : dict
        Arguments of `core.read_survival`.
    covariates : list of str
        Columns to adjust hazard ratios for. By default the sheet's age, stage and grade.
    subtypes : dict
        The `SubtypeChoices` made on the page, by subset; "" stands for the whole study.

    Raises
    ------
    InputError
        If an argument names a column, class or sample that the study lacks.

    Examples
    --------
    >>> analysis = core.Analysis(core.load_example("khan"))
    >>> picture = analysis.embedding("isomap", kappa=8)
    >>> best = analysis.marker_table("Ewing sarcoma").head()
    """

    # Each kind of result is a module of functions that take the analysis first. It is
    # imported when one of them is first used, and is named in `deferred` for the type checker.
    sample_group = deferred.sample_groups.sample_group
    with_column = deferred.derived.with_column
    verdict = deferred.verdicts.verdict
    suggestions = deferred.suggestions.suggestions
    gradient_score = deferred.gradients.gradient_score
    signature_score = deferred.score_sources.signature_score
    gene_set_score = deferred.score_sources.gene_set_score
    axis_score = deferred.score_sources.axis_score
    score_genes = deferred.gradients.score_genes
    subtypes = deferred.subtypes.subtypes
    subtype_markers = deferred.subtype_markers.subtype_markers
    subtype_profiles = deferred.subtype_markers.subtype_profiles
    subtype_agreement = deferred.subtype_checks.subtype_agreement
    subtype_consensus = deferred.subtype_checks.subtype_consensus
    subtype_survival = deferred.subtype_checks.subtype_survival
    differences = deferred.differences.differences
    markers = deferred.markers.markers
    marker_table = deferred.markers.marker_table
    pathways = deferred.pathways.pathways
    pathway_line = deferred.pathways.pathway_line
    outcome = deferred.survival.outcome
    survival = deferred.survival.survival
    column_survival = deferred.survival.column_survival
    gene_survival = deferred.survival.gene_survival
    survival_covariates = deferred.covariates.survival_covariates
    ranking = deferred.gene_ranking.ranked_genes
    gene_panel = deferred.panels.gene_panel
    accuracy_by_gene_count = deferred.gene_counts.accuracy_by_gene_count
    predictions = deferred.predictions.predictions
    embedding_score = deferred.scores.embedding_score
    compare_embeddings = deferred.assessment.compare_embeddings
    freeze = deferred.freezing.freeze
    replication = deferred.replication.replication

    def __init__(
        self,
        study: AnnData | Record,
        scope: Scope | None = None,
        cache: MemoryCache | None = None,
        **decisions: Unpack[Arguments],
    ) -> None:
        record, scope = decide(study, scope, **decisions)
        cache = cache or MemoryCache()
        self.record, self.scope, self.cache = record, scope, cache
        identity = record.id, record.revision
        self.all_columns, known_key = cache.results.get(
            identity, lambda: (sample_columns(record), fingerprint(known_columns(record)))
        )
        # Keeping a result as a column must not set off the work that made it again.
        in_use = {record.subject, record.recipe.batch, record.recipe.protected}
        used = [self.all_columns[name] for name in record.derived if name in in_use]
        self._sheet_key = fingerprint(known_key, used)
        self.label = scope.label if scope.label in self.all_columns else None
        self.panel: Panel | None = record.panels.get(scope.panel or "")
        self._chosen = self._choose_samples()
        batches = record.recipe.batch and self._sheet_key
        chosen = pack_mask(self._chosen, record.study.n_obs)
        self._prepared_key = fingerprint(record.matrix_hash, record.recipe, chosen, batches)
        self._geometry_key = fingerprint(self._prepared_key, self.panel, scope.metric)
        # Once for each edit: hashing a large study's labels would be most of a request's work.
        labels = cache.results.get(
            (*identity, "labels", self.label),
            lambda: fingerprint(self.all_columns.get(self.label or "")),
        )
        decided = record.subject, record.verdict_roles, self.label, self.label_is_drawn
        self.key = fingerprint(self._geometry_key, self._sheet_key, labels, decided)

    def changed(self, **scope: Any) -> "Analysis":
        """The same study under another scope, such as `panel=None` for label-free genes."""
        new = replace(self.scope, **scope)
        return self if new == self.scope else Analysis(self.record, new, self.cache)

    def cached(self, name: str, compute: Callable[[], T], *settings: Any) -> T:
        """`compute()`, kept in memory and on disk under this analysis and `settings`."""
        return self.cache.get(fingerprint(self.key, name, settings), compute)

    def memoised(self, name: str, compute: Callable[[], T], *settings: Any) -> T:
        """As `cached`, in memory alone: for what is large, quick to make, or not plain data."""
        return self.cache.results.get(fingerprint(self.key, name, settings), compute)

    def from_values(self, name: str, compute: Callable[[], T], *, large: bool = True) -> T:
        """As `memoised`, for what is made from `prepared` alone, whatever the label.

        Only a few `large` objects are kept, so small ones among them would push `prepared` out.
        """
        memory = self.cache.working if large else self.cache.results
        return memory.get((self._prepared_key, name), compute)

    def from_names(self, name: str, compute: Callable[[], T], *settings: Any) -> T:
        """As `memoised`, for what depends on the genes' names, which `key` leaves out."""
        return self.memoised(name, compute, self.record.id, self.record.revision, *settings)

    @property
    def applied_recipe(self) -> Recipe:
        """The recipe, less a batch correction that the samples in use do not allow."""
        if self.prepared.batches is None:
            return replace(self.record.recipe, batch=None, protected=None)
        return self.record.recipe

    @property
    def units(self) -> np.ndarray:
        """A code per sample, shared by one subject's samples and by near-duplicates."""
        return self.memoised(
            "units", lambda: self.changed(panel=None).geometry.units(self.subjects)
        )

    def independent_units(self, codes: np.ndarray | None = None) -> np.ndarray:
        """As `units`, with any unnamed replicates, as `Geometry.independent_units` has them."""
        return self.changed(panel=None).geometry.independent_units(self.subjects, codes)

    @property
    def prepared(self) -> Prepared:
        """The values of the samples in use, after the recipe."""
        key = self._prepared_key
        return self.cache.working.get(key, lambda: self._sharing(key)("prepared", self._prepare))

    @property
    def samples(self) -> np.ndarray:
        """Positions in the study of the samples in use."""
        return self._chosen[self.prepared.samples]

    @property
    def names(self) -> pd.Index:
        """Names of the samples in use."""
        return self.record.study.obs_names[self.samples]

    @property
    def sheet(self) -> pd.DataFrame:
        """The sample sheet's rows for the samples in use."""
        return self.record.study.obs.iloc[self.samples]

    @property
    def known_sheet(self) -> pd.DataFrame:
        """`sheet` without its derived columns: all that may explain a group or an axis."""
        return known_columns(self.record).iloc[self.samples]

    @property
    def genes(self) -> pd.DataFrame:
        """A row per column of `prepared.values`: id, name (the symbol if known), description."""
        key = self._prepared_key, self.record.id, self.record.revision
        return self.cache.results.get(key, lambda: deferred.gene_names.gene_table(self))

    @property
    def labels(self) -> pd.Series | None:
        """The label column, if there is one."""
        return self.column(self.label) if self.label else None

    @property
    def classes(self) -> Classes:
        """The labels as codes and names."""
        return self.memoised("classes", lambda: encode_labels(self.labels, len(self.samples)))

    @property
    def label_is_drawn(self) -> bool:
        """The labels were picked from the data, so their accuracy is no evidence for them."""
        return self.label in drawn_columns(self.record)

    @property
    def subset_name(self) -> str | None:
        """The subset as it reads in a sentence."""
        if self.subset is None:
            return None
        column, value = self.subset
        return f"the group “{value}”" if column == group_column(value) else f"“{value}” ({column})"

    @property
    def subjects(self) -> pd.Series | None:
        """The subject column, if there is one."""
        subject = self.record.subject
        return self.column(subject) if subject and subject in self.all_columns else None

    @property
    def chosen_on(self) -> np.ndarray | None:
        """The samples whose labels chose the gene panel. They must never be test samples."""
        return deferred.gene_lists.choosers(self)

    @property
    def geometry(self) -> Geometry:
        """The distances between samples, shared by every method and κ."""

        def build() -> Geometry:
            on_all_genes = None if self.panel is None else self.changed(panel=None).geometry
            return Geometry(
                self.embedding_input,
                self.scope.metric,
                batches=self.prepared.batches,
                replicate_sets=None if on_all_genes is None else on_all_genes.apparent_replicates(),
                share=self._sharing(self._geometry_key),
            )

        growth = 32 * min(len(self._chosen), 4000) ** 2
        return self.cache.working.get(self._geometry_key, build, growth)

    @property
    def embedded_genes(self) -> np.ndarray:
        """The positions in `genes` of the geometry's columns."""
        if self.panel is None:
            return self.prepared.variable
        return np.flatnonzero(np.isin(self.prepared.genes, self.panel.genes))

    @property
    def embedding_input(self) -> Any:
        """The values that are embedded: the variable genes, or the panel's."""
        if self.panel is None:
            return self.prepared.embedding_input
        columns = self.embedded_genes
        if columns.size == 0:
            raise InputError("None of the panel's genes is measured in these samples.")
        return for_embedding(dense(self.prepared.values[:, columns]), self.record.recipe)

    @property
    def quality(self) -> SampleQuality:
        """Judged on all genes, before any scaling or batch correction."""

        def assess() -> SampleQuality:
            prepared, geometry = self.prepared, self.changed(panel=None).geometry
            return assess_quality(
                geometry,
                values=prepared.uncorrected,
                depth=prepared.depth,
                missing=prepared.missing,
                loading=prepared.loading,
            )

        return self.cache.results.get((self._prepared_key, "quality"), assess)

    def embedding(self, method: str, kappa: int = 10, dims: int = PICTURE_AXES) -> Embedding:
        """Place the samples on the axes of an embedding.

        Parameters
        ----------
        method : {"pca", "lda", "mds", "isomap", "lle", "lem", "mmp", "tsne", "umap"}
        kappa : int
            The number of neighbours, for methods that have one.
        dims : int
            The number of axes.

        Returns
        -------
        Embedding
            Its `coords` have a row per entry of `names`.
        """
        return self.cache.get(
            fingerprint(self.embedding_key(method, kappa), dims),
            lambda: embed(self.geometry, method, dims, kappa, self.labels, self.subjects),
        )

    def embedding_key(self, method: str, kappa: int) -> str:
        """Changes only when the picture does. Label-free ones are shared by every label column."""
        if method not in METHODS:
            raise InputError(f"Unknown method {method!r}. Choose from {', '.join(METHODS)}.")
        about = METHODS[method]
        key = self.key if about.uses_labels else self._geometry_key
        return fingerprint(key, method, about.uses_kappa and kappa)

    def column(self, name: str) -> pd.Series:
        """A column of the sheet or of a saved group, for the samples in use."""
        return self.all_columns[name].iloc[self.samples]

    def gene_row(self, position: int | None) -> int | None:
        """The row in `genes` of the gene at `position` in the study, unless it was dropped."""
        if position is None:
            return None
        rows = np.flatnonzero(self.prepared.genes == position)
        return int(rows[0]) if rows.size else None

    def gene_values(self, gene: int) -> np.ndarray:
        """Normalised, unscaled values of the gene at position `gene` in `genes`; NaN for a gap."""
        values = self.prepared.measured
        return sparse_steps.column(values, gene) if sparse.issparse(values) else values[:, gene]

    def members(self, selection: dict[str, Any] | None) -> np.ndarray:
        """The browser's selection as a mask over the samples in use."""
        return unpack_mask((selection or {}).get("mask", ""), self.record.study.n_obs)[self.samples]

    def mask_text(self, members: np.ndarray) -> str:
        """The reverse of `members`."""
        return pack_mask(self.samples[members], self.record.study.n_obs)

    def _choose_samples(self) -> np.ndarray:
        study = self.record.study
        chosen = np.ones(study.n_obs, dtype=bool)
        if self.record.excluded:
            chosen &= ~study.obs_names.isin(self.record.excluded)
        self.subset: list[str] | None = None
        if self.scope.subset and self.scope.subset[0] in self.all_columns:
            column, value = self.scope.subset
            classes = encode_labels(self.all_columns[column], study.n_obs)
            if value in classes.names:
                chosen &= classes.codes == classes.names.index(value)
                self.subset = [column, value]
        return np.flatnonzero(chosen)

    def _sharing(self, key: str) -> Share:
        study = self.record.study
        return self.cache.sharing(key, study.X.size * len(self._chosen) // study.n_obs)

    def _prepare(self) -> Prepared:
        study = self.record.study
        if len(self._chosen) < study.n_obs:
            study = AnnData(
                study.X[self._chosen], study.obs.iloc[self._chosen], study.var, study.uns
            )
        try:
            return prepare(study, self.record.recipe)
        except CorrectionRefused as refusal:
            # A subset, an exclusion or a new sheet can take away what the correction needed.
            prepared = prepare(study, replace(self.record.recipe, batch=None))
            note = f"Batches are not corrected in these samples. {refusal}"
            return replace(prepared, notes=(*prepared.notes, note))


def whole_study(analysis: Analysis, **recipe: Any) -> Analysis:
    """All samples that are not excluded, and the recipe's genes, with any change to the recipe."""
    record = replace(analysis.record, recipe=replace(analysis.record.recipe, **recipe))
    return Analysis(record, replace(analysis.scope, subset=None, panel=None), analysis.cache)
