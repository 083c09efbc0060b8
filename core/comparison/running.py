"""Spreading tasks over workers, and keeping each result so that an interrupted run resumes."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    wait,
)
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from core.common.errors import InputError
from core.comparison.tasks import run_task

RESTARTS = 3

# Opens an executor, and says how many tasks it should be given at a time.
Workers = Callable[[], AbstractContextManager[tuple[Executor, int]]]
# What a worker does with a task: a module's function, so that it can be sent.
Run = Callable[[Any], pd.DataFrame]


@dataclass(frozen=True)
class Finished:
    """`position` is the task's place in the list. `resumed` rows come from an earlier run."""

    position: int
    rows: pd.DataFrame
    resumed: bool


@contextmanager
def local_workers(count: int | None = None) -> Iterator[tuple[Executor, int]]:
    """Processes on this machine, by default one per core."""
    import loky

    count = count or loky.cpu_count()
    executor = loky.ProcessPoolExecutor(count)
    try:
        yield executor, 2 * count
    finally:
        executor.shutdown(kill_workers=True)


@contextmanager
def cluster_workers(address: str, timeout: float = 10) -> Iterator[tuple[Executor, int]]:
    """The workers of a Dask scheduler, which gives a lost worker's tasks to the others."""
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise InputError(
            'A scheduler needs the Dask extra. In the Eigenscope folder, run: pip install ".[dask]"'
        ) from None
    try:
        client = Client(address, timeout=timeout, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answered at {address} ({error}). Start one with `dask scheduler`, "
            "and workers with `dask worker ADDRESS`."
        ) from None
    # A task carries its matrix on purpose: data scattered beforehand would die with its worker.
    large_tasks = dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"})
    with large_tasks, _closed_plainly(client, address):
        if not (threads := sum(client.nthreads().values())):
            try:
                client.wait_for_workers(1, timeout)
            except TimeoutError:
                raise InputError(
                    f"The scheduler has no workers. Start some with `dask worker {address}`."
                ) from None
        yield client.get_executor(pure=False), max(2 * threads, 16)


@contextmanager
def _closed_plainly(client: Any, address: str) -> Iterator[None]:
    """A cluster that fails gets one sentence, in place of Dask's tracebacks and its log."""
    from distributed import KilledWorker

    log = logging.getLogger("distributed.client")
    usual = log.level
    log.setLevel(logging.CRITICAL)
    try:
        yield
    except KilledWorker:
        raise InputError(
            "The cluster's workers keep dying, most likely for lack of memory. Give them more, "
            "and run the same command; finished work is kept."
        ) from None
    except Exception as error:
        if client.status == "running" and not isinstance(error, CancelledError):
            raise
        raise InputError(
            f"The Dask scheduler at {address} was lost. Start it again, and run the same "
            "command; finished work is kept."
        ) from None
    finally:
        client.close()
        log.setLevel(usual)


def run_tasks(
    tasks: Sequence[Any], workers: Workers, folder: Path, version: str = "", run: Run = run_task
) -> Iterator[Finished]:
    """Each task's rows as they arrive, starting with those that `folder` already holds.

    A result is filed under the hash of its task and the code's `version`, so changed data or
    settings are never answered from an earlier run.
    """
    import joblib

    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"{joblib.hash((version, task), 'sha1')}.parquet" for task in tasks]
    pending = {}
    for position, (task, file) in enumerate(zip(tasks, files, strict=True)):
        if (rows := _saved(file)) is None:
            pending[position] = task
        else:
            yield Finished(position, rows, resumed=True)
    for position, rows in _outlasting_failures(pending, workers, run):
        rows.to_parquet(partial := files[position].with_suffix(".partial"))
        partial.replace(files[position])
        yield Finished(position, rows, resumed=False)


def in_order(finished: Sequence[Finished]) -> pd.DataFrame:
    """One table, the same however the work was spread."""
    ordered = sorted(finished, key=lambda done: done.position)
    return pd.concat([done.rows for done in ordered], ignore_index=True)


def _saved(file: Path) -> pd.DataFrame | None:
    try:
        return pd.read_parquet(file)
    except (OSError, ValueError):
        return None


def _outlasting_failures(
    pending: dict[int, Any], workers: Workers, run: Run
) -> Iterator[tuple[int, pd.DataFrame]]:
    """One dead process breaks a whole local pool, so the pool is started again."""
    failures = 0
    while pending:
        try:
            with workers() as (executor, width):
                for position, rows in _spread(dict(pending), executor, width, run):
                    del pending[position]
                    failures = 0
                    yield position, rows
        except BrokenExecutor:
            if (failures := failures + 1) >= RESTARTS:
                raise InputError(
                    "The workers keep dying, most likely for lack of memory. Run the same command "
                    "with fewer --jobs; finished work is kept."
                ) from None


def _spread(
    tasks: dict[int, Any], executor: Executor, width: int, run: Run
) -> Iterator[tuple[int, pd.DataFrame]]:
    """Only `width` tasks are out at a time, since each carries a copy of its matrix."""
    waiting = iter(tasks.items())
    running: dict[Future, int] = {}
    while True:
        for position, task in islice(waiting, width - len(running)):
            running[executor.submit(run, task)] = position
        if not running:
            return
        # The timeout lets Ctrl-C through on Windows.
        for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future.result()
