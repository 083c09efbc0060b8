"""From files to a stored study: the one way in for uploads and for the command line."""

from __future__ import annotations

import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from anndata import AnnData
from scipy import sparse

from core.analysis.record import Record
from core.reading import annotate_study, read_study
from core.reading.files import list_files
from core.reading.formats.tenx import with_partners
from dashboard.storage.isolation import isolated
from dashboard.storage.restore import restore

if TYPE_CHECKING:
    from dashboard.storage.store import Store

# Where a kept folder holds files that were named outright. Readers skip hidden folders.
SHEET_FOLDER, GENES_FOLDER = ".samples", ".genes"


def read_record(
    paths: Path | Sequence[Path],
    samples: Path | None = None,
    genes: Path | None = None,
    **options: Any,
) -> tuple[Record, dict[str, Any]]:
    """A study with its default decisions, and the view to open it with."""
    study = read_study(paths, samples, genes=genes, **options)
    reading = study.uns["reading"]
    reading["options"] = {name: value for name, value in options.items() if value not in (None, ())}
    gene_sets = study.uns.pop("gene_sets", {})
    record = replace(Record.of(study, _study_name(reading)), gene_sets=gene_sets)
    return restore(record, [paths] if isinstance(paths, Path) else paths)


def read_kept(folder: Path, **options: Any) -> tuple[Record, dict[str, Any]]:
    """As `read_record`, for an uploaded batch or the files kept with a study."""
    samples, genes = (folder / name for name in (SHEET_FOLDER, GENES_FOLDER))
    named = (path if path.is_dir() else None for path in (samples, genes))
    return isolated(read_record, folder, *named, **options)


def read_annotation(study: AnnData, path: Path, **options: Any) -> AnnData:
    """As `annotate_study`, in the reading process. The values neither go there nor come back."""
    bare = AnnData(sparse.csr_matrix(study.shape), uns=study.uns)
    bare.obs, bare.var = study.obs, study.var
    return isolated(annotate_study, bare, path, **options)


def add_files(
    store: Store, path: Path, samples: Path | None, genes: Path | None = None, **options: Any
) -> str:
    """Read files named on the command line into the store, with a copy of them. Returns the id."""
    record, view = read_record(path, samples, genes, **options)
    with TemporaryDirectory(prefix="eigenscope-") as scratch:
        for place, given in {".": path, SHEET_FOLDER: samples, GENES_FOLDER: genes}.items():
            if given is not None:
                _copy_into(Path(scratch, place), given)
        return add_study(store, record, view, Path(scratch))


def add_study(store: Store, record: Record, view: dict[str, Any], source: Path) -> str:
    """Store a study that was just read, with a number after its name if that is taken."""
    # The commands read studies and store none, so they are spared loading the store.
    from dashboard.storage.platforms import keep, platforms_for

    taken = {entry.name for entry in store.entries()}
    names = chain([record.name], (f"{record.name} ({number})" for number in count(2)))
    free = next(name for name in names if name not in taken)
    platforms = platforms_for(store, record.study)
    study_id = store.add(replace(record, name=free), view, source)
    keep(store, study_id, *platforms)
    return study_id


def _copy_into(folder: Path, path: Path) -> None:
    for file in (file for named in with_partners(path) for file in list_files(named)):
        (folder / file.name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file.path, folder / file.name)


def _study_name(reading: dict[str, Any]) -> str:
    """The matrix file's name without its endings, or its folder's if every study has that name."""
    *folders, file = reading["file"].split("/")
    stem = re.sub(r"(\.[A-Za-z]\w{0,4})+(?=$|: )", "", file) or file
    if "files" in reading:
        folders = reading["files"][0].split("/")[:-1]
    if folders and (stem in ("matrix", "expression", "data") or "files" in reading):
        return folders[0]
    return stem
