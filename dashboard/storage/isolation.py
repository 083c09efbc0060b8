"""Reading users' files in another process, so that a reader's crash cannot end the server.

One process waits with its libraries loaded. A result comes back through a private file, which is
read only once the process has let go of it, so a large matrix is never in memory twice.
"""

import gc
import logging
import multiprocessing
import os
import pickle
import signal
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from importlib import import_module
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

from core.common.errors import InputError
from dashboard.loading import loading_libraries

T = TypeVar("T")

STOPPED = (
    "Reading stopped before the end: a file is damaged, or needs more memory than is free. "
    "Save it again, as CSV if it is a workbook, or use fewer samples or genes."
)
_RESULT = "result"

log = logging.getLogger(__name__)


class Child:
    """A process that runs `target(its end of the pipe, *arguments)`."""

    def __init__(self, target: Callable[..., None], *arguments: Any, name: str) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(None, target, name, (theirs, *arguments), daemon=True)
        with theirs, ThreadPoolExecutor(1) as starter:
            starter.submit(_start_deaf_to_interrupts, self.process).result()

    def close(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


_waiting: list[Child] = []
_lock = threading.Lock()


def prepare_reader() -> None:
    """Start a process now, so that it has loaded its libraries by the time files arrive."""
    with _lock:
        if not _waiting:
            _waiting.append(Child(_serve, name="reader"))


def isolated(read: Callable[..., T], /, *arguments: Any, **options: Any) -> T:
    """`read(*arguments, **options)`, where a crash is only an `InputError`."""
    reader = _take_reader()
    with tempfile.TemporaryDirectory(prefix="eigenscope-") as scratch:
        try:
            reader.pipe.send((partial(read, *arguments, **options), scratch, dict(os.environ)))
            refusal = reader.pipe.recv()
        except (EOFError, OSError):
            reader.close()
            prepare_reader()
            raise InputError(STOPPED) from None
        _give_back(reader)
        if refusal is not None:
            raise refusal
        try:
            with Path(scratch, _RESULT).open("rb") as file:
                return pickle.load(file)
        except MemoryError:
            raise InputError("There is not enough free memory to hold this study.") from None


def _start_deaf_to_interrupts(process: Any) -> None:
    """Start `process` so that Ctrl-C cannot interrupt its imports. The calling thread goes deaf."""
    if hasattr(signal, "pthread_sigmask"):
        # The process inherits the mask. Starting the tracker lifts the mask, hence the order.
        resource_tracker.ensure_running()
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    process.start()


def _take_reader() -> Child:
    with _lock:
        reader = _waiting.pop() if _waiting else None
    return reader if reader and reader.process.is_alive() else Child(_serve, name="reader")


def _give_back(reader: Child) -> None:
    with _lock:
        _waiting.append(reader)
        spare = _waiting.pop() if _waiting[1:] else None
    if spare:
        spare.close()


def _serve(pipe: Connection) -> None:
    follow_server()
    # When memory runs out, Linux is to end this process and not the server.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    with loading_libraries():
        import_module("dashboard.storage.opening")
    with suppress(EOFError):
        while True:
            refusal = _read_into(*pipe.recv())
            _release_memory()
            pipe.send(refusal)


def _read_into(read: Callable[[], Any], scratch: str, settings: dict[str, str]) -> Exception | None:
    os.environ.clear()
    os.environ.update(settings)
    # The server removes this folder, so a crash leaves no unpacked file behind.
    tempfile.tempdir = scratch
    try:
        result = read()
        with Path(scratch, _RESULT).open("wb") as file:
            pickle.dump(result, file, pickle.HIGHEST_PROTOCOL)
    except InputError as refusal:
        # Its traceback would keep what was read so far.
        return pickle.loads(pickle.dumps(refusal))
    except OSError as error:
        return InputError(f"The files could not be read: {error.strerror or error}.")
    except Exception as error:
        log.error("Reading failed", exc_info=error)
        return InputError(STOPPED)
    return None


def _release_memory() -> None:
    import pyarrow

    gc.collect()
    pyarrow.default_memory_pool().release_unused()


def follow_server() -> None:
    """In a child process: leave Ctrl-C to the server, and never outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_server() -> None:
        if server := multiprocessing.parent_process():
            server.join()
            os._exit(0)

    threading.Thread(target=end_with_server, daemon=True).start()
