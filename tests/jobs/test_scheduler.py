import itertools
import os
import signal
import time
from dataclasses import asdict

import psutil
import pytest

from core.analysis.analysis import Scope
from core.analysis.job import Job
from dashboard.services import Services
from tests.jobs import work
from tests.small_study import small_record


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    services = Services(tmp_path_factory.mktemp("home"))
    yield services
    services.close()


@pytest.fixture
def analysis(services):
    return services.analysis(asdict(Scope(services.store.add(small_record()))))


@pytest.fixture
def follow(services):
    def follow(watcher, job, until=lambda progress: progress.done):
        deadline = time.monotonic() + 120
        while not until(progress := services.jobs.ask(watcher, job)):
            assert time.monotonic() < deadline and not progress.done, progress
        return progress

    return follow


def started(progress):
    return progress.result is not None


def test_a_long_job_shows_partial_results_and_lets_others_take_turns(follow, analysis, tmp_path):
    long = Job(work.until_file, analysis, path=str(tmp_path / "go"))
    assert follow("one", long, started).message == "Waiting"
    assert follow("two", Job(work.shape, analysis, tag="turns")).result == ("turns", 40, 600)
    assert not (tmp_path / "go.ended").exists()
    (tmp_path / "go").touch()
    assert follow("one", long).result == "released"
    assert analysis.cache.read(long.key) == "released"


def test_a_job_rests_once_all_its_pages_have_left_and_goes_on_after_a_reload(
    services, follow, analysis, tmp_path
):
    def advances():
        follow("other plot", Job(work.shape, analysis, tag=next(tags)))
        steps.unlink(missing_ok=True)
        for _ in range(2):
            # Between two jobs the long one gets a turn, if it is to have any.
            time.sleep(0.1)
            follow("other plot", Job(work.shape, analysis, tag=next(tags)))
        return steps.exists()

    steps, tags = tmp_path / "go.stepped", itertools.count()
    long = Job(work.until_file, analysis, path=str(tmp_path / "go"))
    for watcher in ("page curve", "page2 curve"):
        follow(watcher, long, started)
    services.jobs.leave("page")
    assert advances()
    services.jobs.leave("page2")
    assert not advances()
    assert not (tmp_path / "go.ended").exists()
    (tmp_path / "go").touch()
    assert follow("reloaded curve", long).result == "released"


def test_a_job_is_dropped_once_its_last_watcher_moves_on(follow, analysis, tmp_path):
    long = Job(work.until_file, analysis, path=str(tmp_path / "go"))
    for watcher in ("one", "two"):
        follow(watcher, long, started)
    follow("one", Job(work.shape, analysis, tag="first"))
    assert not (tmp_path / "go.ended").exists()
    assert follow("two", Job(work.shape, analysis, tag="second")).result[0] == "second"
    assert (tmp_path / "go.ended").exists()


def test_a_superseded_step_that_never_ends_does_not_block_the_next(follow, analysis, tmp_path):
    sign = tmp_path / "begun"
    follow("one", Job(work.stuck, analysis, path=str(sign)), lambda _: sign.exists())
    assert follow("one", Job(work.shape, analysis, tag="after")).result[0] == "after"


def test_a_killed_worker_is_replaced_and_its_job_finishes(follow, analysis, tmp_path):
    long = Job(work.until_file, analysis, path=str(tmp_path / "go"))
    worker = follow("one", long, started).result
    os.kill(worker, signal.SIGKILL)
    follow("one", long, lambda progress: progress.result != worker)
    (tmp_path / "go").touch()
    assert follow("one", long).result == "released"
    assert not psutil.pid_exists(worker)


def test_a_refusal_is_passed_on_and_asking_again_tries_again(follow, analysis, tmp_path):
    job = Job(work.refusing_without, analysis, path=str(tmp_path / "file"))
    assert follow("one", job).error == "No such luck."
    (tmp_path / "file").touch()
    assert follow("one", job).result == "found"


def test_a_job_for_a_study_that_has_changed_since_gives_no_answer(services, follow, analysis):
    services.store.edit(analysis.record.id, lambda _: {"excluded": ["S01"]})
    assert "changed" in follow("one", Job(work.shape, analysis, tag="stale")).error


@pytest.mark.slow
def test_a_job_that_keeps_killing_the_worker_is_given_up(follow, analysis):
    assert "memory" in follow("one", Job(work.dying, analysis)).error
    assert follow("one", Job(work.shape, analysis, tag="alive")).result[0] == "alive"
