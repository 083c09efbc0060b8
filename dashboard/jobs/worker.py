"""The worker process. It advances whichever job the scheduler names, for a short while."""

import logging
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from core.analysis.analysis import Analysis, Scope
from core.analysis.job import Job, Progress, Work
from core.common.errors import InputError
from dashboard.storage.cache import Cache
from dashboard.storage.store import Store

TURN_SECONDS = 0.25

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Order:
    """A job in a form that crosses the pipe: identifiers and settings, never a matrix."""

    key: str
    work: Work
    scopes: tuple[Scope, ...]
    settings: dict[str, Any]


def serve(pipe: Connection, home: Path) -> None:
    # One core is left to the plot.
    threadpool_limits(max(1, (os.cpu_count() or 2) - 1))
    store, cache = Store(home), Cache(home / "cache")
    running: dict[str, tuple[Iterator[Progress], Progress]] = {}
    while True:
        try:
            order, wanted = pipe.recv()
        except EOFError:
            return
        running = {key: state for key, state in running.items() if key in wanted}
        steps, last = running.pop(order.key, (_steps(order, store, cache), Progress(0)))
        progress = _take_turn(steps, last)
        if not progress.done:
            running[order.key] = steps, progress
        pipe.send(progress)


def _steps(order: Order, store: Store, cache: Cache) -> Iterator[Progress]:
    analyses = [Analysis(store.load(scope.study), scope, cache) for scope in order.scopes]
    job = Job(order.work, *analyses, **order.settings)
    if job.key != order.key:
        raise InputError("The study was changed in another window. Reload the page.")
    progress = Progress(0)
    for progress in job.steps():
        yield progress
    cache.write(job.key, progress.result)


def _take_turn(steps: Iterator[Progress], progress: Progress) -> Progress:
    end = time.monotonic() + TURN_SECONDS
    try:
        for progress in steps:
            if time.monotonic() > end:
                return progress
    except InputError as error:
        return Progress(1, done=True, error=str(error))
    except Exception as error:
        return failure(error)
    return replace(progress, share=1, done=True)


def failure(error: Exception) -> Progress:
    log.error("A job failed", exc_info=error)
    return Progress(1, done=True, error=f"This could not be computed ({error!r}).")
