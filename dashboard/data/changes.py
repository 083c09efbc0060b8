"""Changes to a stored study's annotation, and reading its files again without losing them.

`reading["own_columns"]` and `reading["own_gene_columns"]` list what the user added or edited,
which a new reading of the files could not bring back.
"""

from dataclasses import replace
from typing import Any

import orjson
import pandas as pd
from anndata import AnnData

from core.columns import guess_subject
from core.errors import InputError
from core.preparation import default_recipe
from core.reading.annotation import column_texts, sheet_column
from dashboard.opening import read_kept
from dashboard.storage.record import Record
from dashboard.storage.store import Change, Store


def cells_change(column: str, cells: dict[int, str]) -> Change:
    """Write text into one column, by sample position. The column is made if it is new."""

    def change(record: Record) -> dict[str, Any]:
        sheet = record.study.obs
        texts = column_texts(sheet[column]) if column in sheet else [""] * len(sheet)
        for position, text in cells.items():
            texts[position] = text.strip()
        return _with_columns(record, {column: sheet_column(column, texts, None)})

    return change


def annotation_change(before: AnnData, after: AnnData) -> Change:
    """What `annotate_study` added, laid over any edit that was made in the meantime."""
    columns, genes = _differing(before.obs, after.obs), _differing(before.var, after.var)

    def change(record: Record) -> dict[str, Any]:
        changed = _with_columns(record, columns)
        own = {"own_gene_columns": [*changed["reading"].get("own_gene_columns", ()), *genes]}
        own["own_columns"] = changed["reading"]["own_columns"]
        # The key chosen among this sheet's columns means nothing to the study's own files.
        changed["reading"] = after.uns["reading"] | own | ({"sheet_keys": []} if columns else {})
        return changed | {
            "genes": _assigned(record.study.var, genes),
            "gene_sets": record.gene_sets | after.uns.get("gene_sets", {}),
            "subject": record.subject or guess_subject(after.obs[list(columns)]),
        }

    return change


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
    store.add(new, view if same and view.get("label") else {}, source)
    if whole and store.load(study_id).revision == old.revision:
        store.delete(study_id)
    else:
        store.edit(study_id, lambda record: {"name": f"{record.name} (earlier reading)"})
    return new.id


def _carried_over(old: Record, fresh: Record) -> tuple[Record, bool]:
    """`fresh` with the user's work on `old`, and whether all of that found a place."""
    study, reading = fresh.study, old.study.uns["reading"]
    samples, genes = set(study.obs_names), _positions(study.var_names)
    columns = [name for name in reading.get("own_columns", ()) if name in old.study.obs]
    touched = {*old.excluded, *(sample for group in old.groups for sample in group.samples)}
    touched |= set(old.study.obs[columns].dropna(how="all").index)
    if samples & set(old.study.obs_names):
        _carry_columns(old.study, study, columns)
    places = [genes.get(key) for key in _positions(old.study.var_names)]
    panels = {
        key: replace(panel, genes=[at for g in panel.genes if (at := places[g]) is not None])
        for key, panel in old.panels.items()
    }
    gene_columns = reading.get("own_gene_columns", [])
    if kept_genes := genes.keys() & _positions(old.study.var_names).keys():
        table = old.study.var.set_axis(list(map(str, _positions(old.study.var_names))))
        for name in gene_columns:
            study.var[name] = table[name].reindex(list(map(str, genes))).array
        study.uns["reading"]["own_gene_columns"] = gene_columns
    groups = [replace(g, samples=[s for s in g.samples if s in samples]) for g in old.groups]
    recipe_fits = old.recipe.batch is None or old.recipe.batch in study.obs
    own_recipe = old.recipe != default_recipe(old.study)
    own_subject = old.subject != guess_subject(old.study.obs)
    new = replace(
        fresh,
        name=old.name,
        recipe=old.recipe if own_recipe and recipe_fits else fresh.recipe,
        subject=old.subject if own_subject and old.subject in (None, *study.obs) else fresh.subject,
        roles=old.roles,
        excluded=[sample for sample in old.excluded if sample in samples],
        groups=[group for group in groups if group.samples],
        panels={key: panel for key, panel in panels.items() if panel.genes},
        gene_sets=fresh.gene_sets | old.gene_sets,
    )
    genes_fit = all(len(panels[key].genes) == len(p.genes) for key, p in old.panels.items())
    return new, touched <= samples and genes_fit and recipe_fits and bool(
        kept_genes or not gene_columns
    )


def _carry_columns(old: AnnData, new: AnnData, columns: list[str]) -> None:
    for name in columns:
        read = column_texts(new.obs[name]) if name in new.obs else [""] * new.n_obs
        edited = dict(zip(old.obs_names, column_texts(old.obs[name]), strict=True))
        texts = [edited.get(sample, text) for sample, text in zip(new.obs_names, read, strict=True)]
        new.obs[name] = sheet_column(name, texts, None)
    new.uns["reading"]["own_columns"] = columns


def _positions(names: pd.Index) -> dict[tuple[str, int], int]:
    """Each gene's position, by its name and which copy of that name it is."""
    copies = names.to_series().groupby(names.to_numpy()).cumcount()
    return {key: i for i, key in enumerate(zip(names, copies, strict=True))}


def _with_columns(record: Record, columns: dict[str, Any]) -> dict[str, Any]:
    reading = record.study.uns["reading"]
    own = list(dict.fromkeys([*reading.get("own_columns", ()), *columns]))
    return {
        "sheet": _assigned(record.study.obs, columns),
        "reading": reading | {"own_columns": own},
    }


def _assigned(table: pd.DataFrame, columns: dict[str, Any]) -> pd.DataFrame:
    table = table.copy()
    for name, values in columns.items():
        table[name] = values
    return table


def _differing(before: pd.DataFrame, after: pd.DataFrame) -> dict[str, Any]:
    names = [name for name in after if name not in before or not after[name].equals(before[name])]
    return {name: after[name].array for name in names}
