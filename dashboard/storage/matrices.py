"""A study's write-once folder: the matrix as `.npy` files, and the files it was read from."""

import os
import shutil
import weakref
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from core.common.hashing import matrix_parts
from dashboard.storage.home import flush_listing

# The folder of each memory map that this process still holds.
_mapped: list[str] = []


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
    flush_listing(folder)
    flush_listing(folder.parent)


def read_matrix(folder: Path, shape: tuple[int, int]) -> Any:
    def part(name: str) -> np.ndarray:
        mapped = np.load(folder / f"{name}.npy", mmap_mode="r", allow_pickle=False)
        _mapped.append(str(folder))
        weakref.finalize(mapped.base, _mapped.remove, str(folder))
        return np.asarray(mapped)

    if (folder / "indptr.npy").exists():
        return sparse.csr_matrix((part("data"), part("indices"), part("indptr")), shape=shape)
    return part("values")


def is_mapped(folder: Path) -> bool:
    return str(folder) in _mapped


def remove_matrix(folder: Path) -> bool:
    """Keeps the folder's other files. False if the matrix is in use."""
    for part in folder.glob("*.npy"):
        with suppress(OSError):
            part.unlink()
    return not any(folder.glob("*.npy"))


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)
