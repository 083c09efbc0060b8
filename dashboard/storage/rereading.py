"""Reading a study's files again under other options, without losing the user's work."""

from dataclasses import replace
from typing import Any

import numpy as np
import orjson
import pandas as pd
from anndata import AnnData

from core.analysis.record import Record
from core.analysis.refitting import Refit, gene_keys
from core.common.arrays import dense
from core.common.errors import InputError
from core.reading.annotation import column_texts, gene_column
from core.reading.outdated import still_true
from dashboard.address import POSITIONAL
from dashboard.storage.changes import texts_of, written
from dashboard.storage.opening import read_kept
from dashboard.storage.platforms import keep, platforms_for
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
    fresh.study.uns["reading"]["replaces"] = [*old.study.uns["reading"].get("replaces", ()), old.id]
    if kept := _kept_reading(store, old, fresh):
        old = _taken_back(store, old, kept)
        # The folder of the study that was left may be gone, and this one has the same files.
        source = store.source(kept) or source
    as_read = old.study.obs[[]]
    if set(_own(old.study)) & set(fresh.study.obs):
        # Only cells that the user changed may overrule the new reading, which may match other rows.
        earlier, _ = read_kept(source, **old.study.uns["reading"].get("options", {}))
        as_read = earlier.study.obs
    new, whole = _carried_over(old, fresh, as_read)
    view = orjson.loads(store.entry(old.id).view)
    if not (old.study.obs_names.equals(new.study.obs_names) and old.study.shape == new.study.shape):
        view = {key: value for key, value in view.items() if key not in POSITIONAL}
    platforms = platforms_for(store, new.study, old.study)
    keep(store, store.add(new, view, source), *platforms)
    if not (whole and store.delete(old.id, old.revision, heir=new.id)):
        _keep_both(store, old, new)
    return new.id


def _keep_both(store: Store, old: Record, new: Record) -> None:
    name, reading = f"{old.name} (earlier reading)", new.study.uns["reading"]
    note = (
        "Some of your edits or groups could not be carried over to this reading, so the earlier "
        f"one stays in the list of studies as “{name}”."
    )
    store.edit(old.id, lambda _: {"name": name})

    def pointing_back(now: Record) -> dict[str, Any]:
        earlier = {"study": old.id, "own_revision": now.revision + 1}
        return {"reading": reading | {"notes": [*reading["notes"], note], "earlier": earlier}}

    store.edit(new.id, pointing_back)


def _kept_reading(store: Store, old: Record, fresh: Record) -> str | None:
    """The study that was set aside for `old`, if `fresh` goes back to its values."""
    earlier = old.study.uns["reading"].get("earlier", {}).get("study")
    stored = {(entry.id, entry.matrix_hash) for entry in store.entries()}
    goes_back = fresh.matrix_hash != old.matrix_hash and (earlier, fresh.matrix_hash) in stored
    return earlier if goes_back else None


def _taken_back(store: Store, left: Record, kept: str) -> Record:
    """The study that was set aside, under its name again. `left` stays only if it was edited."""
    unedited = left.study.uns["reading"]["earlier"]["own_revision"]
    if not store.delete(left.id, unedited, heir=kept):
        store.edit(left.id, lambda _: {"name": f"{left.name} (other reading)"})
    store.edit(kept, lambda _: {"name": left.name})
    return store.load(kept)


def _carried_over(old: Record, fresh: Record, as_read: pd.DataFrame) -> tuple[Record, bool]:
    """`fresh` with the user's work on `old`, and whether all of that found a place."""
    columns_fit = _carry_cells(old.study, fresh.study, as_read)
    genes_fit = _carry_gene_columns(old.study, fresh.study)
    _carry_added_files(old.study.uns["reading"], fresh.study.uns["reading"])
    genes = dict(enumerate(gene_keys(old.study)))
    refit = Refit(fresh, genes, old.study.obs_names, _same_values(old, fresh), old.study)
    new, lost = old.refitted(refit)
    return replace(new, name=old.name), columns_fit and genes_fit and not lost


def _same_values(old: Record, fresh: Record) -> bool:
    """Whether both readings are of one matrix, judged by a few samples that they share."""
    if old.matrix_hash == fresh.matrix_hash:
        return True
    rows = fresh.study.obs_names.get_indexer(old.study.obs_names)
    genes = gene_keys(fresh.study).get_indexer(gene_keys(old.study))
    some, shared = np.flatnonzero(rows >= 0)[:8], np.flatnonzero(genes >= 0)
    before = dense(old.study.X[some])[:, shared]
    after = dense(fresh.study.X[rows[some]])[:, genes[shared]]
    return before.size > 0 and np.array_equal(before, after, equal_nan=True)


def _carry_added_files(old: dict[str, Any], new: dict[str, Any]) -> None:
    """The study's own files, read again, bring back notes that a file added later had overtaken."""
    sheet, genes = (
        old.get(key) if new.get(own) and old.get(key) != new.get(key) else None
        for key, own in (("sheet", "own_columns"), ("gene_table", "own_gene_columns"))
    )
    new["notes"] = still_true(new["notes"], sheet, genes)


def _own(study: AnnData) -> list[str]:
    return [name for name in study.uns["reading"].get("own_columns", ()) if name in study.obs]


def _carry_cells(old: AnnData, new: AnnData, as_read: pd.DataFrame) -> bool:
    """Copy the cells in which the sheet differs from `as_read`. True if each has a place."""
    places, carried, fit = new.obs_names.get_indexer(old.obs_names).tolist(), [], True
    for name in _own(old):
        rows = zip(places, texts_of(old.obs, name), texts_of(as_read, name), strict=True)
        cells = {at: text for at, text, read in rows if text != read}
        fit &= cells.pop(-1, None) is None
        if cells:
            texts = [cells.get(at, text) for at, text in enumerate(texts_of(new.obs, name))]
            new.obs[name] = written(name, texts, {})
            carried.append(name)
    new.uns["reading"]["own_columns"] = carried
    return fit


def _carry_gene_columns(old: AnnData, new: AnnData) -> bool:
    columns = old.uns["reading"].get("own_gene_columns", [])
    if not new.var_names.isin(old.var_names).any():
        return not columns
    for name in columns:
        carried = old.var[name].set_axis(gene_keys(old)).reindex(gene_keys(new))
        pairs = zip(column_texts(carried), texts_of(new.var, name), strict=True)
        new.var[name] = gene_column([ours or read for ours, read in pairs])
    new.uns["reading"]["own_gene_columns"] = columns
    return True
