"""Shares the worker between jobs in turns, and drops the jobs that nobody wants any more."""

import threading
import time
from dataclasses import dataclass
from pathlib import Path

from core.analysis.job import Job, Progress
from dashboard.jobs import worker
from dashboard.jobs.process import start_worker
from dashboard.storage.isolation import Child

# A page that has not asked for this long was closed. Browsers slow hidden pages to once a minute.
_ABANDONED_SECONDS = 90
# Restarting the worker costs about this much, so a superseded step may run that long.
_GRACE_SECONDS = 2
_MOST_CRASHES = 2


@dataclass
class _Task:
    order: worker.Order
    progress: Progress
    last_turn: float = 0
    crashes: int = 0


class Scheduler:
    """`started` is a worker that is already loading; else one is started for the first job."""

    def __init__(self, home: Path, started: Child | None = None) -> None:
        self._home, self._worker = home, started
        self._tasks: dict[str, _Task] = {}
        self._watchers: dict[str, tuple[str, float]] = {}
        self._absent: set[str] = set()
        self._changed = threading.Condition()
        self._closed = self._restarting = False
        self._thread = threading.Thread(target=self._run, name="jobs", daemon=True)
        self._thread.start()

    def ask(self, watcher: str, job: Job, wait: float = 0.1) -> Progress:
        """The job's progress, starting it if need be. It supersedes `watcher`'s earlier job."""
        with self._changed:
            self._watchers[watcher] = job.key, time.monotonic()
            self._absent.discard(watcher)
            task = self._tasks.get(job.key)
        if task is None and (result := job.analyses[0].cache.read(job.key)) is not None:
            return Progress(1, result=result, done=True)
        with self._changed:
            scopes = tuple(analysis.scope for analysis in job.analyses)
            order = worker.Order(job.key, job.work, scopes, job.settings)
            asked = self._tasks.setdefault(job.key, task or _Task(order, Progress(0, "Starting")))
            self._changed.notify_all()
            self._changed.wait_for(lambda: asked.progress.done, wait)
            if asked.progress.error:
                # Forgotten once told, so that asking again tries again.
                self._tasks.pop(job.key, None)
            return asked.progress

    def withdraw(self, watcher: str) -> None:
        with self._changed:
            self._watchers.pop(watcher, None)

    def leave(self, page: str) -> None:
        """Pause what only this page watches. Nothing is lost yet, since it may just be reloading.

        A watcher is named by its page, a space, and what it shows.
        """
        with self._changed:
            self._absent |= {name for name in self._watchers if name.startswith(f"{page} ")}

    def drop(self, study_id: str) -> None:
        """Stop this study's jobs, whoever watches them."""
        with self._changed:
            self._tasks = {
                key: task
                for key, task in self._tasks.items()
                if all(scope.study != study_id for scope in task.order.scopes)
            }

    def restart_worker(self) -> None:
        """Returns once the worker has ended and so holds no file. Unfinished jobs begin again."""
        with self._changed:
            self._restarting = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._closed or not self._restarting)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._thread.join()

    def _run(self) -> None:
        while task := self._next_task():
            progress = self._give_turn(task)
            with self._changed:
                task.progress, task.last_turn = progress, time.monotonic()
                self._changed.notify_all()
        self._stop_worker()

    def _next_task(self) -> _Task | None:
        with self._changed:
            while not self._closed:
                if self._restarting:
                    self._stop_worker()
                    self._restarting = False
                    self._changed.notify_all()
                if waiting := self._awaited():
                    return min(waiting, key=lambda task: task.last_turn)
                self._changed.wait(_ABANDONED_SECONDS)
        return None

    def _awaited(self) -> list[_Task]:
        unfinished = self._unfinished()
        self._absent &= self._watchers.keys()
        keys = {key for name, (key, _) in self._watchers.items() if name not in self._absent}
        return [task for key, task in unfinished.items() if key in keys]

    def _unfinished(self) -> dict[str, _Task]:
        with self._changed:
            oldest = time.monotonic() - _ABANDONED_SECONDS
            self._watchers = {name: ask for name, ask in self._watchers.items() if ask[1] > oldest}
            wanted = {key for key, _ in self._watchers.values()}
            self._tasks = {key: task for key, task in self._tasks.items() if key in wanted}
            return {key: task for key, task in self._tasks.items() if not task.progress.done}

    def _give_turn(self, task: _Task) -> Progress:
        try:
            self._worker = self._worker or start_worker(self._home)
            pipe = self._worker.pipe
            pipe.send((task.order, set(self._unfinished())))
            grace_ends = time.monotonic() + _GRACE_SECONDS
            while not pipe.poll(0.1):
                dropped = task.order.key not in self._unfinished()
                if self._closed or self._restarting or (dropped and time.monotonic() > grace_ends):
                    self._stop_worker()
                    return task.progress
            return pipe.recv()
        except (EOFError, OSError):
            self._stop_worker()
            task.crashes += 1
            if task.crashes <= _MOST_CRASHES:
                return task.progress
            reason = "This kept stopping, probably for lack of memory. Try fewer samples or genes."
            return Progress(1, done=True, error=reason)
        except Exception as error:
            return worker.failure(error)

    def _stop_worker(self) -> None:
        if self._worker is not None:
            self._worker.close()
            self._worker = None
