"""A study's write-once folder: the matrix as `.npy` files, and the files it was read from."""

import os
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from dashboard.storage.record import matrix_parts


def write_folder(folder: Path, matrix: Any, source: Path | None) -> None:
    """Returns once the matrix is on the disk itself, so that a power cut cannot lose it."""
    folder.mkdir(mode=0o700)
    for name, part in matrix_parts(matrix).items():
        (path := folder / f"{name}.npy").touch(mode=0o600)
        with path.open("wb") as file:
            np.lib.format.write_array_header_1_0(
                file, np.lib.format.header_data_from_array_1_0(part)
            )
            # np.save would report a full disk as a bare count of bytes.
            file.write(part.data)
            file.flush()
            os.fsync(file.fileno())
    if source is not None:
        shutil.copytree(source, folder / "source", copy_function=_link_or_copy)
    _flush_listing(folder)
    _flush_listing(folder.parent)


def read_matrix(folder: Path, shape: tuple[int, int]) -> Any:
    def part(name: str) -> np.ndarray:
        return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r", allow_pickle=False))

    if (folder / "indptr.npy").exists():
        return sparse.csr_matrix((part("data"), part("indices"), part("indptr")), shape=shape)
    return part("values")


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)


def _flush_listing(folder: Path) -> None:
    if os.name != "nt":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
