"""Processes that write to a store until they are killed, or until the disk is full."""

import itertools
import random
import resource
from dataclasses import replace

from core.analysis.record import Group
from core.common.errors import InputError
from dashboard.storage.store import Store
from tests.small_study import small_record

TEMPLATE = small_record(n_samples=60, n_genes=300)


def stamp(number):
    """An edit that writes `number` in three places, so that a torn write would show."""
    return lambda record: {
        "name": str(number),
        "groups": [Group(str(number), [f"S{i}" for i in range(3000)])],
        "sheet": record.study.obs.assign(stamp=number),
    }


def stamps(store):
    """Study -> its stamp, after checking that the study is whole."""
    found = {}
    for entry in store.entries():
        record = store.load(entry.id)
        assert (record.study.X == TEMPLATE.study.X).all()
        assert [group.name for group in record.groups] == [record.name][: int(record.name)]
        assert set(record.study.obs.get("stamp", [0])) == {int(record.name)}
        found[entry.id] = int(record.name)
    return found


def write_forever(home, pipe, seed):
    """Sends the state that each change will lead to, and then that it has been saved."""
    store, rng = Store(home), random.Random(seed)
    state = stamps(store)
    for number in itertools.count(seed * 10**6 + 1):
        chosen, luck = rng.choice([*state] or [None]), rng.random()
        if chosen is None or (luck < 0.35 and len(state) < 3):
            pipe.send(state := state | {f"study-{number}": 0})
            store.add(replace(TEMPLATE, id=f"study-{number}", name="0"))
        elif luck > 0.7:
            pipe.send(state := {id: value for id, value in state.items() if id != chosen})
            store.delete(chosen)
        else:
            pipe.send(state := state | {chosen: number})
            store.edit(chosen, stamp(number))
        pipe.send("saved")


def append_groups(home, study, prefix, count):
    store = Store(home)
    for number in range(count):
        group = Group(f"{prefix}{number}", ["S01"])
        store.edit(study, lambda record, new=group: {"groups": [*record.groups, new]})


def write_with_no_room(home, study, room):
    """What an edit and an add say when no file may grow past `room` bytes; None is success."""
    store, answers = Store(home), []
    _, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, hard))
    added = replace(TEMPLATE, id=f"added-{room}", name="0")
    for action in (lambda: store.edit(study, stamp(room + 1)), lambda: store.add(added)):
        try:
            action()
            answers.append(None)
        except InputError as error:
            answers.append(str(error))
    resource.setrlimit(resource.RLIMIT_FSIZE, (hard, hard))
    return answers
