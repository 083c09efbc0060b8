"""Jobs for the scheduler's tests. The worker imports them by name."""

import os
import time
from pathlib import Path

from core.analysis.job import Progress
from core.common.errors import InputError


def until_file(analysis, path):
    """Its partial result is the worker's process id. It marks its steps, and its end."""
    try:
        while not Path(path).exists():
            time.sleep(0.01)
            Path(f"{path}.stepped").touch()
            yield Progress(0.5, "Waiting", os.getpid())
        yield Progress(1, result="released")
    finally:
        Path(f"{path}.ended").touch()


def stuck(analysis, path):
    Path(path).touch()
    time.sleep(600)
    yield Progress(1)


def shape(analysis, tag):
    yield Progress(1, result=(tag, *analysis.record.study.shape))


def refusing_without(analysis, path):
    if not Path(path).exists():
        raise InputError("No such luck.")
    yield Progress(1, result="found")


def dying(analysis):
    os._exit(1)
    yield


def caching_its_name(analysis):
    for turn in range(10**6):
        analysis.cache.write(str(turn % 5), analysis.record.name)
        time.sleep(0.01)
        yield Progress(0.5, result=os.getpid())
