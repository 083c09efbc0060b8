"""What the quick subset leaves out, beside the tests that are marked one by one."""

import os

import pytest

# A module that has one of these starts processes, or reads the public studies.
SLOW_TOOLS = {"multiprocessing", "running", "shared_path", "shared_study", "subprocess"}

# UMAP compiles itself at every start, and optimising it takes longer than running it on test data.
os.environ.setdefault("NUMBA_OPT", "0")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_TOOLS & vars(item.module).keys():
            item.add_marker("slow")
