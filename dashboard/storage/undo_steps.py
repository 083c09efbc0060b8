"""What one edit changed in a record, and the change that takes just that back.

A step holds each changed part as it was before and after. Undo restores a part only where it still
is as the edit left it, so whatever was changed since, in any window, stays.
"""

from base64 import b64decode, b64encode
from typing import Any

import orjson
import pandas as pd

from core.analysis.record import DECISIONS, Record
from dashboard.storage.changes import differing, texts_of, written
from dashboard.storage.documents import TABLES, decision_from, document, to_json
from dashboard.storage.tables import table_from_bytes, table_to_bytes

# By document: a pair of the changed parts, before and after. It is plain JSON.
Step = dict[str, list[Any]]

_READING_LISTS = ("notes", "own_columns", "own_gene_columns")


def step_of(record: Record, changed: dict[str, Any]) -> Step:
    """`changed` is what a `Change` returned for `record`. Empty if it changes nothing."""
    step: Step = {}
    for key, new in changed.items():
        old = document(record, key)
        if key in TABLES:
            if names := differing(old, new):
                step[key] = [_packed(old[[n for n in names if n in old]]), _packed(new[names])]
            continue
        old, new = _plain(old), _plain(new)
        if isinstance(old, dict) and isinstance(new, dict):
            old, new = _not_in(old, new), _not_in(new, old)
        if old != new:
            step[key] = [old, new]
    return step if step.keys() - {"reading"} else {}


def taken_back(record: Record, step: Step) -> tuple[dict[str, Any], bool]:
    """The fields that undo `step` in the record as it is now, and whether they undo all of it."""
    fields: dict[str, Any] = {}
    whole = True
    for key in step.keys() - {*TABLES, "reading"}:
        value, undone = _decision(key, _plain(document(record, key)), *step[key])
        fields[key] = decision_from(key, value) if key in DECISIONS else value
        whole &= undone
    reading = _reading(record.study.uns["reading"], *step.get("reading", ({}, {})))
    recipe = fields.get("recipe", record.recipe)
    in_use = {fields.get("subject", record.subject), recipe.batch, recipe.protected}
    for key in step.keys() & TABLES:
        before, after = map(_unpacked, step[key])
        needed = in_use if key == "sheet" else set()
        fields[key], kept = _columns(document(record, key), before, after, needed)
        if key == "sheet":
            # A column that stays for the sake of later edits is still drawn from the data.
            stay = {n: d for n, d in record.derived.items() if n in kept and n not in before}
            derived = stay | fields.get("derived", record.derived)
            fields["derived"] = {n: d for n, d in derived.items() if n in fields[key]}
        if kept:
            own, whole = TABLES[key][1], False
            reading[own] = list(dict.fromkeys([*reading.get(own, ()), *kept]))
    return fields | {"reading": reading}, whole


def _decision(key: str, now: Any, before: Any, after: Any) -> tuple[Any, bool]:
    if key == "excluded":
        return sorted(_members(now, before, after)), True
    if not all(isinstance(each, dict) for each in (now, before, after)):
        return (before, True) if now == after else (now, False)
    names = before.keys() | after.keys()
    ours = {name for name in names if now.get(name) == after.get(name)}
    if ours != names and "separate" not in DECISIONS[key].traits:
        return now, False
    return _restored(now, before, ours), ours == names


def _reading(now: dict[str, Any], before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    """What it says of an added file goes as one, unless a later file has taken its place."""
    names = before.keys() | after.keys()
    told = names - {*_READING_LISTS}
    ours = told if all(now.get(name) == after.get(name) for name in told) else set()
    return _restored(now, before, ours) | {
        name: _members(*(each.get(name, []) for each in (now, before, after)))
        for name in names - told
    }


def _columns(
    now: pd.DataFrame, before: pd.DataFrame, after: pd.DataFrame, needed: set[Any]
) -> tuple[pd.DataFrame, list[str]]:
    """The table with the edit taken back cell by cell, and the columns that keep later work."""
    table, kept = now.copy(), []
    for name in after.columns.intersection(now.columns):
        texts, put_in = texts_of(now, name), texts_of(after, name)
        if name in needed and name not in before:
            kept.append(name)
        elif texts != put_in:
            earlier = texts_of(before, name) if name in before else [""] * len(now)
            cells = zip(texts, put_in, earlier, strict=True)
            table[name] = written(name, [old if t == new else t for t, new, old in cells], {})
            kept.append(name)
        elif name in before:
            table[name] = before[name].array
        else:
            del table[name]
    return table, kept


def _members(now: list[str], before: list[str], after: list[str]) -> list[str]:
    if now == after:
        return before
    added, gone = {*after} - {*before}, {*before} - {*after} - {*now}
    return [name for name in now if name not in added] + [name for name in before if name in gone]


def _restored(now: dict[str, Any], before: dict[str, Any], names: set[str]) -> dict[str, Any]:
    rest = {name: value for name, value in now.items() if name not in names or name in before}
    return rest | {name: value for name, value in before.items() if name in names}


def _not_in(entries: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if key not in other or other[key] != value}


def _plain(value: Any) -> Any:
    """As it comes back from the page: lists for tuples, and a dict for a recipe."""
    return orjson.loads(to_json(value))


def _packed(columns: pd.DataFrame) -> str:
    return b64encode(table_to_bytes(columns.reset_index(drop=True))).decode()


def _unpacked(text: str) -> pd.DataFrame:
    return table_from_bytes(b64decode(text))
