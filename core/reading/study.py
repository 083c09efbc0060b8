"""The public readers: a whole study, more annotation for one, and gene sets."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import pandas as pd

from core.common.errors import InputError
from core.common.read_options import AmbiguousInput, ReadOptions
from core.reading.annotation import dated, sheet_column
from core.reading.choosing import choose_matrix
from core.reading.files import Unpacker
from core.reading.formats.genepattern import read_cls, read_gmt
from core.reading.formats.tenx import with_partners
from core.reading.gene_tables import join_genes
from core.reading.inventory import Inventory, require_any, take_inventory
from core.reading.numbers import is_text
from core.reading.outdated import still_true
from core.reading.refusals import require_study
from core.reading.sheets import SheetJoiner, count_named, in_joining_order
from core.reading.tables import Table
from core.reading.text import TextTable

if TYPE_CHECKING:
    from anndata import AnnData

Paths = str | PathLike[str] | Sequence[str | PathLike[str]]


def read_study(
    path: Paths,
    samples: Paths | None = None,
    *,
    genes: Paths | None = None,
    min_samples: int = 2,
    **options: Any,
) -> "AnnData":
    """Read an expression matrix, with samples in rows and values as in the file.

    Parameters
    ----------
    path : path or list of paths
        A file, an archive or a folder. Sample sheets, gene tables and gene sets among them are
        recognised.
    samples, genes : path or list of paths, optional
        A sample sheet and a gene table.
    min_samples : int
        1 admits the file of a single sample, which is no study by itself.
    **options
        The fields of `ReadOptions`.

    Returns
    -------
    AnnData
        The study. `uns["reading"]` says how the files were read.

    Raises
    ------
    AmbiguousInput
        If the files can be read in several ways. It lists the choices.
    InputError
        If they cannot be read.
    """
    settings = ReadOptions(**options)
    with _unpacked(settings, path, samples, genes) as (found, sheet, gene_table):
        _set_aside(found, [*sheet.tables, *gene_table.tables])
        chosen, candidates = choose_matrix(found, sheet.tables, settings)
        study = chosen.read().to_study(chosen.name)
        require_study(study, min_samples)
        # An .h5ad file has no type for dates.
        for title, column in study.obs.select_dtypes("category").items():
            study.obs[title] = dated(title, column.array, None)
        study.uns["reading"]["tables"] = [candidate.name for candidate in candidates][:100]
        found.tables = [table for table in found.tables if table not in chosen.tables]
        joiner = SheetJoiner(study, settings.sheet_key if samples is None else None)
        if {table.source for table in chosen.tables} & {table.source for table in found.tables}:
            joiner.settled.update(study.obs.columns)
        refusals = _add_companions(study, found, joiner)
        questions = [refusal for refusal in refusals if isinstance(refusal, AmbiguousInput)]
        if questions and samples is None and "sheet" not in study.uns["reading"]:
            raise questions[0]
        if samples is not None:
            require_any(sheet, sheet.tables + sheet.class_files, "a sample sheet")
            _add_classes(study, sheet)
            if sheet.tables:
                _add_sheets(study, sheet.tables, settings.sheet_key)
        if genes is not None:
            require_any(gene_table, gene_table.tables, "a gene table")
            join_genes(study, _naming(gene_table.tables, study.var_names.tolist()))
    return study


def annotate_study(study: "AnnData", path: Paths, **options: Any) -> "AnnData":
    """Add sample sheets, gene tables or gene sets to a study.

    Parameters
    ----------
    study : AnnData
        Left as it was.
    path : path or list of paths
        The files to add.
    **options
        The fields of `ReadOptions`.

    Returns
    -------
    AnnData
        A study with the same values and the further annotation.

    Raises
    ------
    InputError
        If none of the files fits the study.
    """
    from anndata import AnnData

    settings = ReadOptions(**options)
    annotated = AnnData(study.X, uns=copy.deepcopy(dict(study.uns)))
    annotated.obs, annotated.var = study.obs.copy(), study.var.copy()
    earlier = annotated.uns.get("reading", {})
    added: dict[str, Any] = {"notes": []}
    annotated.uns["reading"] = added
    with _unpacked(settings, path) as (found,):
        usable = found.tables + found.class_files + found.gene_set_files
        require_any(found, usable, "a sample sheet, a gene table or a list of gene sets")
        refusals = _add_companions(annotated, found, SheetJoiner(annotated, settings.sheet_key))
        if len(refusals) == len(usable):
            raise refusals[0]
    notes = still_true(earlier.get("notes", []), added.get("sheet"), added.get("gene_table"))
    annotated.uns["reading"] = earlier | added | {"notes": [*dict.fromkeys(notes + added["notes"])]}
    return annotated


def read_gene_sets(path: Paths) -> dict[str, list[str]]:
    """Read gene sets in GMT format.

    Parameters
    ----------
    path : path or list of paths
        Files, archives or folders.

    Returns
    -------
    dict
        Each set's name and its genes, in file order.
    """
    with _unpacked(ReadOptions(), path) as (found,):
        tables = found.gene_set_files + [t for t in found.tables if isinstance(t, TextTable)]
        require_any(found, tables, "a list of gene sets in GMT format")
        return {name: genes for table in tables for name, genes in read_gmt(table).items()}


@contextmanager
def _unpacked(options: ReadOptions, *groups: Paths | None) -> Iterator[list[Inventory]]:
    # The separator is the matrix's alone; the reader of that one table applies it.
    shared = replace(options, separator=None)
    with TemporaryDirectory(prefix="eigenscope-") as scratch:
        unpacker = Unpacker(Path(scratch))
        try:
            yield [take_inventory(unpacker.files(_paths(group)), shared) for group in groups]
        except MemoryError:
            raise InputError("There is not enough free memory to read these files.") from None
        except OSError as error:
            raise InputError(f"A file cannot be read: {error}.") from None


def _paths(group: Paths | None) -> list[Path]:
    if isinstance(group, str | PathLike):
        return with_partners(Path(group))
    if isinstance(group, pd.DataFrame):
        raise InputError("A table is read from its file. Save it, and give the path.")
    return [] if group is None else [Path(path) for path in group]


def _set_aside(found: Inventory, named: list[Table]) -> None:
    """A sheet that is named outright may also lie in the folder; it is no candidate matrix."""
    paths = {table.file.path.resolve() for table in named if isinstance(table, TextTable)}
    rest = [
        t for t in found.tables if not (isinstance(t, TextTable) and t.file.path.resolve() in paths)
    ]
    found.tables = rest or found.tables


def _naming(tables: list[Table], names: list[str]) -> Table:
    return max(tables, key=lambda table: count_named(table, names)) if tables[1:] else tables[0]


def _add_sheets(study: "AnnData", tables: list[Table], key: str | None) -> None:
    """Join tables that were named as the sample sheet. At least one of them must fit."""
    samples, genes = study.obs_names.tolist(), study.var_names.tolist()
    tables = [t for t in tables if not _is_another_matrix(t, samples, genes)] or tables
    counts = [count_named(table, samples) for table in tables] if tables[1:] else [0]
    joiner, refusals = SheetJoiner(study, key), []
    for at in in_joining_order(tables, counts):
        try:
            joiner.join(tables[at])
        except InputError as refusal:
            if counts[at] and not joiner.settled:
                raise
            refusals.append(refusal)
    if len(refusals) == len(tables):
        raise next((r for r in refusals if isinstance(r, AmbiguousInput)), refusals[0])
    study.uns["reading"]["notes"] += map(_not_used, refusals)


def _not_used(refusal: InputError) -> str:
    return f"Not used: {getattr(refusal, 'question', refusal)}"


def _add_companions(study: "AnnData", found: Inventory, joiner: SheetJoiner) -> list[InputError]:
    """Join each table to the samples or the genes, whichever it names. Returns the refusals."""
    notes = study.uns["reading"]["notes"]
    samples, genes = study.obs_names.tolist(), study.var_names.tolist()
    counts = [count_named(table, samples) for table in found.tables]
    refusals = []
    _add_classes(study, found)
    for at in in_joining_order(found.tables, counts):
        table = found.tables[at]
        as_sheet, as_genes = counts[at] / len(samples), count_named(table, genes) / len(genes)
        try:
            if _is_another_matrix(table, samples, genes):
                raise InputError(f"{table.name} looks like another matrix.")
            if as_genes > as_sheet:
                join_genes(study, table)
            else:
                joiner.join(table)
        except InputError as refusal:
            if as_sheet and not _is_another_matrix(table, samples, genes):
                raise
            refusals.append(refusal)
            notes.append(_not_used(refusal))
    for table in found.gene_set_files:
        study.uns["gene_sets"] = study.uns.get("gene_sets", {}) | read_gmt(table)
    notes += [f"Not used: {reason}" for reason in found.unreadable[:3]]
    return refusals


def _is_another_matrix(table: Table, samples: list[str], genes: list[str]) -> bool:
    """A sheet may name genes too, as columns of mutations do, but is not mostly their values."""
    cells = {cell for _, row in table.head for cell in row if not cell.isdigit()}
    named, last = len(cells.intersection(genes)), table.head[-1][1]
    values = 2 * named >= min(len(table.head), len(last)) and 2 * sum(map(is_text, last)) <= len(
        last
    )
    return len(cells.intersection(samples)) > 1 and named > 1 and values


def _add_classes(study: "AnnData", found: Inventory) -> None:
    for table in found.class_files:
        for name, cells in read_cls(table, study.n_obs).items():
            title = f"{name} ({table.file.base})" if found.class_files[1:] else name
            study.obs[title] = sheet_column(title, cells, study.uns["reading"]["notes"])
        study.uns["reading"] |= {"sheet": table.name, "matched": study.n_obs}
