import multiprocessing
import random
import time
from contextlib import suppress
from dataclasses import replace

import pytest

from dashboard.storage.store import Store
from tests.storage import writers

KILLS = 150


@pytest.fixture(scope="module")
def forks():
    context = multiprocessing.get_context("forkserver")
    # Each writer would otherwise import all these anew, as it starts or first opens the store.
    lazy = ["pydantic.type_adapter", "pyarrow.pandas_compat"]
    context.set_forkserver_preload([writers.__name__, "pytest", *lazy])
    return context


def folders(home):
    return {path.name for path in (home / "studies").iterdir() if path.is_dir()}


def kill_a_writer(forks, home, seed):
    """All that the writer said before it died."""
    ours, theirs = forks.Pipe(duplex=False)
    writer = forks.Process(target=writers.write_forever, args=(home, theirs, seed))
    writer.start()
    theirs.close()
    said = [ours.recv()]
    time.sleep(random.Random(seed).uniform(0, 0.04))
    writer.kill()
    writer.join()
    assert writer.exitcode == -9
    with ours, suppress(EOFError, OSError):
        while True:
            said.append(ours.recv())
    return said


@pytest.mark.slow
def test_what_was_saved_survives_kills_at_random_moments(tmp_path, forks):
    saved, torn = {}, 0
    for seed in range(KILLS):
        said = kill_a_writer(forks, tmp_path, seed)
        states = [saved, *(state for state in said if state != "saved")]
        allowed = states[-1:] if said[-1] == "saved" else states[-2:]
        journal = (tmp_path / "workspace.sqlite-journal").exists()
        store = Store(tmp_path)
        saved = writers.stamps(store)
        assert saved in allowed
        listed = {entry.folder for entry in store.entries()}
        torn += journal or folders(tmp_path) != listed
        store.sweep()
        assert folders(tmp_path) == listed
    assert torn >= 3, "hardly any kill fell in mid-write, so this proved nothing"


def test_a_full_disk_refuses_the_change_and_loses_nothing(tmp_path, forks):
    store = Store(tmp_path)
    study = store.add(replace(writers.TEMPLATE, name="0"))
    expected, outcomes = {study: 0}, set()
    with forks.Pool(1) as pool:
        for room in [*range(0, 200_000, 9_000), 10**7]:
            edit, add = pool.apply(writers.write_with_no_room, (tmp_path, study, room))
            expected |= {} if edit else {study: room + 1}
            expected |= {} if add else {f"added-{room}": 0}
            assert writers.stamps(Store(tmp_path)) == expected
            assert len(folders(tmp_path)) == len(expected)
            assert all("disk has space" in reason for reason in (edit, add) if reason)
            outcomes.add((edit is None, add is None))
    assert outcomes >= {(False, False), (True, True)}


def test_edits_from_several_processes_are_all_kept(tmp_path, forks):
    study = Store(tmp_path).add(writers.TEMPLATE)
    with forks.Pool(3) as pool:
        pool.starmap(writers.append_groups, [(tmp_path, study, prefix, 15) for prefix in "abc"])
    assert len({group.name for group in Store(tmp_path).load(study).groups}) == 45
