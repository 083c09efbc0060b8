"""Importing the libraries, which is most of a command's time on a small study."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any

# SciPy copies every name in NumPy, and so would load these too.
_SELDOM_USED = ("f2py", "testing", "ctypeslib", "polynomial")


@contextmanager
def loading_libraries() -> Iterator[None]:
    """For the block that first imports `core`'s methods, in a process of Eigenscope's own."""
    # Arrow's own allocator claims 80 MB for small tables, which doubles the time to name genes.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    with for_good():
        if "anndata" not in sys.modules:
            numpy = vars(import_module("numpy"))
            for name in _SELDOM_USED:
                numpy.setdefault(name, _Later(f"numpy.{name}"))
            _load_anndata()
        yield


@contextmanager
def for_good() -> Iterator[None]:
    """Modules live until the end, so the collector need not search them, now or on exit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def zarr_is_optional() -> bool:
    """Other versions of AnnData ask Zarr for its version or its settings, even to read HDF5."""
    from importlib.metadata import version

    series, _, patch = version("anndata").rpartition(".")
    return series == "0.12" and patch.isdecimal() and int(patch) >= 6


def _load_anndata() -> None:
    """AnnData loads Dask and Zarr to recognise their arrays, which we never make.

    They would take a third of a short command's time. Both can still be imported afterwards.
    """
    stand_ins: dict[str, Any] = {"dask": None}
    if zarr_is_optional():
        stand_ins["zarr"] = zarr = ModuleType("zarr")
        vars(zarr).update({name: type(name, (), {}) for name in ("Array", "Group")})
    absent = stand_ins.keys() - sys.modules.keys()
    sys.modules.update({name: stand_ins[name] for name in absent})
    try:
        import_module("anndata")
    finally:
        for name in absent:
            del sys.modules[name]


class _Later(ModuleType):
    """Stands for a module until something in it is used."""

    def __getattr__(self, name: str) -> Any:
        return getattr(import_module(self.__name__), name)
