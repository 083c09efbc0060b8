"""Reading a study's files again under other options, without losing the user's work."""

from dataclasses import replace
from typing import Any

import numpy as np
import orjson
import pandas as pd
from anndata import AnnData

from core.columns import guess_subject
from core.errors import InputError
from core.preparation import default_recipe
from core.reading.annotation import column_texts, sheet_column
from core.reading.matrix import unique_names
from dashboard.opening import read_kept
from dashboard.storage.record import Panel, Record
from dashboard.storage.store import Store


def read_again(store: Store, study_id: str, options: dict[str, Any]) -> str:
    """Read a study's files under other options. Returns the id of the study that results.

    It replaces the earlier study only if all the user's work could be carried over.
    """
    source = store.source(study_id)
    if source is None:
        raise InputError("The files of this study were not kept. Upload them again.")
    fresh, _ = read_kept(source, **options)
    old = store.load(study_id)
    new, whole = _carried_over(old, fresh)
    if not whole:
        new.study.uns["reading"]["notes"].append(
            "Your edits or groups refer to samples or genes that this reading lacks, so the "
            f"earlier one stays in the list of studies as “{old.name} (earlier reading)”."
        )
    view = next(orjson.loads(entry.view) for entry in store.entries() if entry.id == study_id)
    same = old.study.obs_names.equals(new.study.obs_names) and old.study.shape == new.study.shape
    # A selection is a list of positions, so it only fits the same samples.
    kept = {key: value for key, value in view.items() if value and (same or key == "label")}
    store.add(new, kept, source)
    if whole and store.load(study_id).revision == old.revision:
        store.delete(study_id)
    else:
        store.edit(study_id, lambda record: {"name": f"{record.name} (earlier reading)"})
    return new.id


def _carried_over(old: Record, fresh: Record) -> tuple[Record, bool]:
    """`fresh` with the user's work on `old`, and whether all of that found a place."""
    samples = set(fresh.study.obs_names)
    places = _gene_keys(fresh.study).get_indexer(_gene_keys(old.study))
    groups = [replace(g, samples=[s for s in g.samples if s in samples]) for g in old.groups]
    panels = {key: _moved(panel, places) for key, panel in old.panels.items()}
    columns_fit = _carry_columns(old.study, fresh.study)
    genes_fit = _carry_gene_columns(old.study, fresh.study)
    recipe_fits = old.recipe.batch in (None, *fresh.study.obs)
    own_recipe = recipe_fits and old.recipe != default_recipe(old.study)
    own_subject = old.subject in (None, *fresh.study.obs) and old.subject != guess_subject(
        old.study.obs
    )
    new = replace(
        fresh,
        name=old.name,
        recipe=old.recipe if own_recipe else fresh.recipe,
        subject=old.subject if own_subject else guess_subject(fresh.study.obs),
        roles=old.roles,
        excluded=[sample for sample in old.excluded if sample in samples],
        groups=[group for group in groups if group.samples],
        panels={key: panel for key, panel in panels.items() if panel.genes},
        gene_sets=fresh.gene_sets | old.gene_sets,
    )
    panels_fit = all((places[panel.genes] >= 0).all() for panel in old.panels.values())
    samples_fit = (new.groups, new.excluded) == (old.groups, old.excluded)
    return new, all((columns_fit, genes_fit, recipe_fits, panels_fit, samples_fit))


def _moved(panel: Panel, places: np.ndarray) -> Panel:
    return replace(panel, genes=[at for at in places[panel.genes].tolist() if at >= 0])


def _own(study: AnnData) -> list[str]:
    return [name for name in study.uns["reading"].get("own_columns", ()) if name in study.obs]


def _carry_columns(old: AnnData, new: AnnData) -> bool:
    """Copy the columns that the user made or edited. True if every filled cell has a place."""
    columns = _own(old)
    if new.obs_names.isin(old.obs_names).any():
        for name in columns:
            read = column_texts(new.obs[name]) if name in new.obs else [""] * new.n_obs
            edited = dict(zip(old.obs_names, column_texts(old.obs[name]), strict=True))
            texts = [edited.get(*pair) for pair in zip(new.obs_names, read, strict=True)]
            new.obs[name] = sheet_column(name, texts, None)
        new.uns["reading"]["own_columns"] = columns
    return bool(old.obs[columns].dropna(how="all").index.isin(new.obs_names).all())


def _carry_gene_columns(old: AnnData, new: AnnData) -> bool:
    columns = old.uns["reading"].get("own_gene_columns", [])
    if not new.var_names.isin(old.var_names).any():
        return not columns
    for name in columns:
        new.var[name] = old.var[name].set_axis(_gene_keys(old)).reindex(_gene_keys(new)).array
    new.uns["reading"]["own_gene_columns"] = columns
    return True


def _gene_keys(study: AnnData) -> pd.Index:
    return pd.Index(unique_names(study.var_names))
