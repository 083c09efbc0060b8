"""Real worker processes, started and killed by these tests, on this machine alone."""

import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice

import pandas as pd
import psutil
import pytest

import core
from core.comparison.running import cluster_workers, in_order, local_workers, run_tasks
from core.comparison.tasks import Plan, run_task, study_tasks
from core.evaluation.protocol import make_protocol
from tests.evaluation.studies import planted


def tasks_of(seeds, repeats=6, plan=None):
    tasks = []
    for seed in seeds:
        X, labels = planted(shift=0.8, seed=seed)
        protocol = make_protocol(core.Geometry(X), labels, repeats=repeats)
        tasks += study_tasks(f"study {seed}", protocol, plan or Plan(dims=(2, 3)))
    return tasks


@pytest.fixture(scope="module")
def tasks():
    return tasks_of([0, 1])


@pytest.fixture(scope="module")
def expected(tasks):
    return pd.concat(map(run_task, tasks), ignore_index=True)


@contextmanager
def in_this_process():
    with ThreadPoolExecutor(1) as executor:
        yield executor, 1


def test_an_interrupted_run_resumes_and_redoes_only_what_changed(tasks, expected, tmp_path):
    run = run_tasks(tasks, in_this_process, tmp_path)
    list(islice(run, 5))
    run.close()
    next(tmp_path.glob("*.parquet")).write_bytes(b"cut short")
    finished = list(run_tasks(tasks_of([0, 1]), in_this_process, tmp_path))
    assert sum(done.resumed for done in finished) == 4
    pd.testing.assert_frame_equal(in_order(finished), expected, check_exact=True)

    def resumed(tasks, version=""):
        return [done.resumed for done in run_tasks(tasks, in_this_process, tmp_path, version)]

    assert resumed(tasks_of([0, 2], repeats=1)) == [True, False]
    assert resumed(tasks_of([0], repeats=1, plan=Plan(dims=(2, 3), kappa=5))) == [False]
    assert resumed(tasks[:1], version="newer") == [False]


def test_local_processes_give_the_same_numbers_though_one_is_killed(tasks, expected, tmp_path):
    pools = []

    @contextmanager
    def workers():
        with local_workers(2) as (executor, width):
            pools.append(executor)
            yield executor, width

    run = run_tasks(tasks, workers, tmp_path)
    finished = [next(run)]
    psutil.Process(next(iter(pools[0]._processes))).kill()
    finished += run
    assert len(pools) == 2
    pd.testing.assert_frame_equal(in_order(finished), expected, check_exact=True)


@contextmanager
def dask_command(folder, *words):
    folder.mkdir()
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    command = [sys.executable, "-m", "dask", *words, *loopback]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_numbers_though_a_worker_is_killed(tasks, expected, tmp_path):
    distributed = pytest.importorskip("distributed")
    with ExitStack() as stack:
        file = tmp_path / "scheduler.json"
        options = "scheduler", "--port", "0", "--scheduler-file", str(file)
        stack.enter_context(dask_command(tmp_path / "scheduler", *options))
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        with pytest.raises(core.InputError, match="no workers"), cluster_workers(address, 2):
            pass
        workers = {
            name: stack.enter_context(
                dask_command(
                    tmp_path / name, "worker", address, "--name", name, "--nthreads=1", "--no-nanny"
                )
            )
            for name in ("doomed", "survivor")
        }
        watcher = stack.enter_context(distributed.Client(address, set_as_default=False))
        watcher.wait_for_workers(2, timeout=90)
        known = watcher.scheduler_info(n_workers=2)["workers"]
        [doomed] = [at for at, worker in known.items() if worker["name"] == "doomed"]
        run = run_tasks(tasks, partial(cluster_workers, address), tmp_path / "parts")
        finished = [next(run)]
        assert watcher.processing()[doomed], "the worker must die with work in hand"
        workers["doomed"].kill()
        finished += run
        assert len(watcher.nthreads()) == 1
    pd.testing.assert_frame_equal(in_order(finished), expected, check_exact=True)


def test_a_scheduler_that_does_not_answer_gets_a_plain_reason():
    pytest.importorskip("distributed")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with (
            pytest.raises(core.InputError, match="No Dask scheduler"),
            cluster_workers(address, 0.5),
        ):
            pass
