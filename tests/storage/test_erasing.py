import io
import os
import resource
import shutil
import sqlite3
import sys
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from core.analysis.job import Job
from core.analysis.record import Group
from core.common.errors import InputError
from dashboard.jobs import erasing
from dashboard.services import Services
from dashboard.storage import deletions
from dashboard.storage.store import Store
from dashboard.web.app import create_app
from tests.jobs import work
from tests.small_study import small_record
from tests.storage.windows import refuse_files_in_use

SECRET = "Jane Roe"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the simulation needs Linux")


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def services(home, monkeypatch):
    monkeypatch.setattr(erasing, "UNDO_SECONDS", 600)
    monkeypatch.setattr(erasing, "_TICK_SECONDS", 0.02)
    with closing(Services(home)) as started:
        yield started


@pytest.fixture
def study(services, tmp_path):
    (source := tmp_path / "source").mkdir()
    (source / "expression.csv").write_text(SECRET)
    record = replace(small_record(SECRET), groups=[Group(SECRET * 20_000, ["S01"])])
    return services.store.add(record, source=source)


def traces(home):
    files = (path for path in home.rglob("*") if path.is_file())
    return {
        path.relative_to(home).parts[0] for path in files if SECRET.encode() in path.read_bytes()
    }


def eventually(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def end_undo(services):
    services.store.deletions.end_undo(0)


def erased(services):
    end_undo(services)
    eventually(lambda: not services.store.deletions.due())


def batch_with(services, study, name="file.csv", text=SECRET):
    batch = services.uploads.new_batch(study)
    services.uploads.receive(batch, name, len(text), io.BytesIO(text.encode()))
    return batch


def test_undo_brings_all_back_until_the_study_is_erased(services, home, study):
    before, folder = services.store.load(study), services.delete(study).folder
    assert services.store.entries() == []
    with pytest.raises(InputError, match="deleted"):
        services.store.load(study)
    services.store.sweep()
    assert services.undo_delete(folder).id == study
    after = Store(home).load(study)
    assert after.groups == before.groups and (after.study.X == before.study.X).all()
    assert traces(home) == {"workspace.sqlite", "studies"}

    del before, after
    services.delete(study)
    erased(services)
    assert traces(home) == set() and not any(home.rglob("*.npy"))
    with pytest.raises(InputError, match="too late"):
        services.undo_delete(folder)


def test_the_offer_runs_out_by_itself(services, home, study, monkeypatch):
    services.delete(study)
    monkeypatch.setattr(erasing, "UNDO_SECONDS", 0.1)
    eventually(lambda: os.listdir(home / "studies") == ["lock"])  # noqa: PTH208
    assert traces(home) == set()


@pytest.mark.parametrize("killed", [False, True])
def test_a_stop_or_a_kill_during_the_offer_still_erases(services, home, study, tmp_path, killed):
    other = services.store.add(small_record("Other"))
    services.cache.write("result", SECRET)
    batch_with(services, study)
    services.delete(study)
    assert traces(home) == {"workspace.sqlite", "studies", "cache", "uploads"}
    if killed:
        # The folder as a kill at this moment leaves it.
        home = shutil.copytree(home, tmp_path / "left")
        with closing(Services(home)):
            assert traces(home) == set()
    else:
        services.close()
        assert traces(home) == set()
    assert Store(home).load(other).study.X.shape == (40, 600)


def test_an_example_opens_fresh_after_a_reset_which_can_be_undone(services, home):
    example = services.entry("example-plasma").id
    services.store.edit(example, lambda _: {"groups": [Group(SECRET, [])]})
    folder = services.delete(example).folder
    fresh = services.entry(example)
    assert services.store.load(example).groups == []
    assert services.undo_delete(folder).revision > fresh.revision
    erased(services)
    assert [entry.folder for entry in services.store.entries()] == [folder]
    assert [group.name for group in services.store.load(example).groups] == [SECRET]

    services.delete(example)
    services.entry(example)
    erased(services)
    assert traces(home) == set() and Store(home).load(example).groups == []


def test_only_its_own_leftovers_leave_the_uploads(services, home, study):
    other = services.store.add(small_record("Other"))
    first_try = batch_with(services, other, "expression.csv")
    os.utime(services.uploads.folder(first_try), (time.time() - 60,) * 2)
    batch_with(services, study), batch_with(services, None)
    waiting = {batch_with(services, other, name, "") for name in ("new.csv", "expression.csv")}
    services.delete(study)
    late_export = batch_with(services, study)
    os.utime(services.uploads.folder(late_export), (time.time() + 5,) * 2)
    erased(services)
    assert {path.name for path in (home / "uploads").iterdir()} == waiting


@on_linux
def test_a_running_job_stops_and_files_in_use_are_released(services, home, study, monkeypatch):
    refused = refuse_files_in_use(monkeypatch)
    other = services.store.add(small_record("Other", seed=1))
    job, others = (
        Job(work.caching_its_name, services.analysis({"study": id})) for id in (study, other)
    )
    job.analyses[0].embedding("pca")
    eventually(lambda job=job: services.jobs.ask("one", job).result)
    assert "cache" in traces(home)
    folder = home / "studies" / services.delete(study).folder
    del job
    with pytest.raises(PermissionError):
        (folder / "values.npy").unlink()
    erased(services)
    assert refused and not folder.exists()
    eventually(lambda: services.jobs.ask("two", others).result)
    assert traces(home) == set()


@on_linux
def test_a_file_that_is_still_held_goes_later(services, home, study, monkeypatch):
    refuse_files_in_use(monkeypatch)
    download = batch_with(services, study)
    with services.uploads.files(download)[0].open(), next(home.rglob("expression.csv")).open():
        services.uploads.discard(download)
        services.delete(study)
        end_undo(services)
        eventually(lambda: services.eraser.held_up)
        assert traces(home) == {"studies", "uploads"}
    erased(services)
    eventually(lambda: not services.eraser.held_up)
    assert traces(home) == set()


def test_a_result_that_comes_in_late_is_erased_too(services, home, study):
    slow_request = services.analysis({"study": study})
    services.delete(study)
    end_undo(services)
    eventually(lambda: services.eraser.held_up)
    slow_request.cached("name", lambda: SECRET)
    del slow_request
    erased(services)
    assert traces(home) == set()


@on_linux
def test_an_earlier_reading_loses_its_matrix_and_is_erased_with_its_heir(
    services, home, study, monkeypatch
):
    refused = refuse_files_in_use(monkeypatch)
    source, heir = services.store.source(study), services.store.add(small_record("Again"))
    assert services.store.delete(study, services.store.load(study).revision, heir)
    erased(services)
    services.store.sweep()
    assert refused and [path.name for path in source.parent.iterdir()] == ["source"]
    services.delete(heir)
    erased(services)
    assert traces(home) == set()


@contextmanager
def file_size_limit(size):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@on_linux
@pytest.mark.parametrize("room", [0, 60_000])
def test_with_no_room_the_files_go_at_once_and_the_rest_later(services, home, study, room):
    other = services.store.add(small_record("Other"))
    with file_size_limit(room):
        services.undo_delete(services.delete(study).folder)
        services.delete(study)
        end_undo(services)
        eventually(lambda: services.eraser.held_up)
        assert traces(home) == {"workspace.sqlite"}
        assert [Store(home).load(entry.id).id for entry in services.store.entries()] == [other]
    erased(services)
    assert traces(home) == set()


def test_documents_too_large_for_the_room_left_go_in_pieces(services, home, study, monkeypatch):
    transaction, refusals = deletions.transaction, []

    @contextmanager
    def with_little_room(home):
        with transaction(home) as database:
            yield database
            journal = Path(f"{home / 'workspace.sqlite'}-journal")
            if journal.exists() and journal.stat().st_size > 50_000:
                refusals.append(journal.stat().st_size)
                raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(deletions, "transaction", with_little_room)
    other = services.store.add(small_record("Other"))
    services.delete(study)
    erased(services)
    assert len(refusals) == 1 and traces(home) == set()
    assert Store(home).load(other).study.obs.equals(small_record().study.obs)


def test_a_released_workspace_takes_a_deletion_and_its_undo(tmp_path):
    home = shutil.copytree(Path(__file__).with_name("fixtures") / "workspace-1", tmp_path / "home")
    with closing(Services(home)) as services:
        client, before = create_app(services).server.test_client(), services.store.entry("dense")
        offer = client.post("/studies/delete", json={"study": "dense"}).json["offer"]
        client.post("/studies/delete", json={"study": "sparse"})
        client.post("/studies/undo", json={"folder": offer["folder"]})
    assert Store(home).entries() == [before]
    assert [path.parent.name for path in home.rglob("*.npy")] == [before.folder]
