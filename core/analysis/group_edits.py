"""Changes to a study's saved groups. Each takes the latest groups and returns the new list."""

from dataclasses import replace
from itertools import count
from typing import Any

from core.analysis.record import Group
from core.common.errors import InputError

LONGEST_NAME = 60


def unused_name(groups: list[Group], stem: str = "Selection") -> str:
    taken = {group.name for group in groups}
    return next(name for n in count(1) if (name := f"{stem} {n}") not in taken)


def checked_name(groups: list[Group], typed: str) -> str:
    name = " ".join(typed.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(f"Give the group a name of 1 to {LONGEST_NAME} characters.")
    if any(group.name == name for group in groups):
        raise InputError(f"There is already a group called “{name}”. Choose another name.")
    return name


def named(groups: list[Group], name: str) -> Group:
    for group in groups:
        if group.name == name:
            return group
    raise InputError(f"The group “{name}” has just been renamed or deleted. Nothing changed.")


def added(groups: list[Group], group: Group) -> list[Group]:
    return [*groups, replace(group, name=checked_name(groups, group.name))]


def changed(groups: list[Group], name: str, /, **fields: Any) -> list[Group]:
    old = named(groups, name)
    return [replace(group, **fields) if group is old else group for group in groups]


def renamed(groups: list[Group], name: str, typed: str) -> list[Group]:
    """Groups that were found inside it follow it to its new name."""
    samples, new = set(named(groups, name).samples), checked_name(groups, typed)

    def following(group: Group) -> Group:
        source = group.source
        if source and source.within == name and samples.issuperset(group.samples):
            return replace(group, source=replace(source, within=new))
        return group

    return [following(group) for group in changed(groups, name, name=new)]


def without(groups: list[Group], name: str) -> list[Group]:
    old = named(groups, name)
    return [group for group in groups if group is not old]
