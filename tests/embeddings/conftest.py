import os
import warnings
from importlib import import_module
from unittest.mock import DEFAULT, patch

import pytest

from core.embeddings import METHODS


@pytest.fixture(autouse=True)
def umap_compiled_on_demand(request):
    """On import, UMAP spends a minute compiling code that no embedding of ours runs."""
    if "umap" not in request.node.name or not METHODS["umap"].available:
        return
    # Optimising the rest takes longer than running it on test data.
    os.environ.setdefault("NUMBA_OPT", "0")
    dispatcher = "numba.core.dispatcher.Dispatcher"
    with (
        patch.multiple(dispatcher, compile=DEFAULT, disable_compile=DEFAULT),
        warnings.catch_warnings(action="ignore"),
    ):
        import_module("umap")
