"""Many users at once on one server: errors, crossed results, lost edits and memory.

Each changes method and κ as fast as it is answered, and saves a group now and then. Half of them
share one study; the others have one each, of its own size. Browsers try the whole product, but use
up the processor themselves, so scripts then ask the same of the server alone, far more often.
"""

import argparse
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil

from benchmarks.common import print_table
from benchmarks.load_users import USERS, Plot
from core.analysis.analysis import Analysis, Scope
from dashboard.storage.cache import Cache
from dashboard.storage.store import Store
from tests import running
from tests.small_study import small_record

_METHODS = ("pca", "isomap", "lle", "lem")
_PLOTS_PER_EDIT = 3


@dataclass
class Outcome:
    plots: int = 0
    crossed: int = 0
    groups: int = 0
    lost: int = 0
    errors: list[str] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)


@dataclass
class Visit:
    """What one user was shown: plots, and the members of each group that was listed as saved."""

    plots: list[Plot] = field(default_factory=list)
    groups: dict[str, list[int]] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--kinds", nargs="+", choices=USERS, default=list(USERS))
    arguments = parser.parse_args()
    rows, errors = [], []
    for kind in arguments.kinds:
        with TemporaryDirectory() as home:
            found = run(Path(home), kind, arguments.users, arguments.seconds)
        memory = found.megabytes
        counts = found.plots, found.crossed, found.groups, found.lost, len(found.errors)
        sizes = (f"{size:.0f} MB" for size in (memory[len(memory) // 2], memory[-1], max(memory)))
        rows.append([f"{arguments.users} {kind}", *counts, *sizes])
        errors += found.errors
    titles = ["Users", "Plots", "Crossed or stale", "Groups saved", "Lost or altered", "Errors"]
    print_table([*titles, "Memory at half time", "At the end", "At most"], rows)
    print(*dict.fromkeys(errors), sep="\n")


def run(home: Path, kind: str, users: int, seconds: float) -> Outcome:
    store, outcome = Store(home), Outcome()
    studies = [store.add(small_record("Shared"))] * (users - users // 2)
    for n in range(users // 2):
        # Ids of digits alone are rare, and the easiest to misread in an address.
        record = replace(small_record(n_samples=46 + n, seed=n + 1), id=str(10**11 + n))
        studies.append(store.add(record))
    ready = threading.Barrier(users + 1, timeout=900)
    with running.server(home) as server, ThreadPoolExecutor(users) as pool:
        visits = [
            pool.submit(_work, USERS[kind](server, study), number, ready, seconds)
            for number, study in enumerate(studies)
        ]
        with suppress(threading.BrokenBarrierError):
            ready.wait()
        while wait(visits, timeout=1).not_done or not outcome.megabytes:
            outcome.megabytes.append(_megabytes(server.process.pid))
        tracebacks = server.log.read_text().count("Traceback")
        outcome.errors += ["The server logged a traceback."] * tracebacks
    for study, visit in zip(studies, visits, strict=True):
        check(Analysis(store.load(study), Scope(study), Cache()), visit.result(), outcome)
    return outcome


def check(analysis: Analysis, visit: Visit, outcome: Outcome) -> None:
    """Count what the study, as it is stored, does not bear out."""
    stored = {group.name: group.samples for group in analysis.record.groups}
    outcome.plots += len(visit.plots)
    outcome.crossed += sum(not _shows(analysis, plot) for plot in visit.plots)
    outcome.groups += len(visit.groups)
    outcome.lost += sum(
        stored.get(name) != list(analysis.names[members]) for name, members in visit.groups.items()
    )
    outcome.errors += visit.faults


def _shows(analysis: Analysis, plot: Plot) -> bool:
    axis = analysis.embedding(plot.method, plot.kappa).coords[:, 0]
    return len(axis) == len(plot.across) and abs(np.corrcoef(axis, plot.across)[0, 1]) > 0.99999


def _work(opening: Any, number: int, ready: threading.Barrier, seconds: float) -> Visit:
    rng, visit = random.Random(number), Visit()
    try:
        with opening as user:
            ready.wait()
            end = time.monotonic() + seconds
            while time.monotonic() < end:
                name, members = f"{number}-{len(visit.groups)}", sorted(rng.sample(range(40), 8))
                user.save_group(name, members)
                visit.groups[name] = members
                for _ in range(_PLOTS_PER_EDIT):
                    visit.plots.append(user.plot(*rng.sample(_METHODS, 2), rng.randrange(5, 30)))
            return replace(visit, faults=user.faults)
    except BaseException:
        ready.abort()
        raise


def _megabytes(pid: int) -> float:
    server = psutil.Process(pid)
    total = server.memory_info().rss
    for child in server.children():
        with suppress(psutil.NoSuchProcess):
            total += child.memory_info().rss
    return total / 1e6


if __name__ == "__main__":
    main()
