"""Starting the worker. This needs no numerical library, so it can be done before they load."""

import os
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path

from dashboard.loading import loading_libraries
from dashboard.storage.isolation import Child, follow_server

# Most first jobs are a search for subtypes or for groups.
_LIKELY = "core.analysis.subtypes"


def start_worker(home: Path) -> Child:
    return Child(_work, home, name="worker")


def _work(pipe: Connection, home: Path) -> None:
    """Leave the processor to the plot, leave Ctrl-C to the server, and never outlive it."""
    follow_server()
    if hasattr(os, "nice"):
        os.nice(10)
    with loading_libraries():
        from dashboard.jobs.worker import serve

        import_module(_LIKELY)
    serve(pipe, home)
