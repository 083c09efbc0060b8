"""What a job is, and what it reports."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from core.common.hashing import fingerprint

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis


@dataclass(frozen=True)
class Progress:
    """How far a job has come. `result` is all of it so far; the last one yielded is the answer."""

    share: float
    message: str = ""
    result: Any = None
    done: bool = False
    error: str | None = None


Work = Callable[..., Iterator[Progress]]


class Job:
    """`work(*analyses, **settings)`, where `work` is a module-level generator."""

    def __init__(self, work: Work, *analyses: Analysis, **settings: Any) -> None:
        self.work, self.analyses, self.settings = work, analyses, settings
        keys = [analysis.key for analysis in analyses]
        self.key = fingerprint(work.__module__, work.__qualname__, keys, settings)

    def steps(self) -> Iterator[Progress]:
        return self.work(*self.analyses, **self.settings)

    def result(self) -> Any:
        """Run to the end in this process, unless the answer is cached."""
        cache = self.analyses[0].cache
        return cache.get(self.key, lambda: deque(self.steps(), maxlen=1)[0].result)

    def run(self, start: float = 0, end: float = 1) -> Generator[Progress, None, Any]:
        """As part of a longer job, filling its share from `start` to `end`. Returns the result."""
        cache = self.analyses[0].cache
        if self.key in cache.finished:
            return self.result()
        if (result := cache.read(self.key)) is None:
            for progress in self.steps():
                result = progress.result
                yield Progress(start + (end - start) * progress.share, progress.message)
        return cache.get(self.key, lambda: result)
