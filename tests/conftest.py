"""What the quick subset leaves out, beside the tests that are marked one by one."""

import os

import pytest

# A module that has one of these starts processes, or reads the public studies.
SLOW_TOOLS = {"multiprocessing", "running", "shared_path", "shared_study", "subprocess"}
# These take several seconds each, in simulations or in whole analyses.
SLOW_MODULES = {
    "test_calibration",
    "test_contract",
    "test_corrected_batches",
    "test_erasing",
    "test_large",
    "test_lists",
    "test_properties",
    "test_report",
    "test_same_numbers",
    "test_scheduler",
}

# UMAP compiles itself at every start, and optimising it takes longer than running it on test data.
os.environ.setdefault("NUMBA_OPT", "0")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.stem in SLOW_MODULES or SLOW_TOOLS & vars(item.module).keys():
            item.add_marker("slow")
