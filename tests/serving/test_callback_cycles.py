"""Dash holds a callback that is part of a cycle until no other is running, as while a job polls."""

from collections import Counter
from contextlib import closing
from graphlib import CycleError, TopologicalSorter

import pytest

from dashboard.services import Services
from dashboard.web.app import create_app


def sort_callbacks(callbacks):
    outputs = [
        {part.partition("@")[0] for part in c["output"].strip(".").split("...")} for c in callbacks
    ]
    waits_for = {}
    for number, callback in enumerate(callbacks):
        inputs = {f"{i['id']}.{i['property']}" for i in callback["inputs"]} - outputs[number]
        waits_for[callback["output"]] = [
            other["output"] for other, made in zip(callbacks, outputs, strict=True) if made & inputs
        ]
    TopologicalSorter(waits_for).prepare()


@pytest.fixture
def callbacks(tmp_path):
    with closing(Services(tmp_path)) as services:
        return create_app(services)._callback_list


def test_no_callback_hides_another(callbacks):
    """One without outputs is named after its inputs, and of two with one name only one runs."""
    names = Counter(callback["output"] for callback in callbacks)
    assert [c["inputs"] for c in callbacks if names[c["output"]] > 1] == []


def test_no_callback_waits_for_its_own_result(callbacks):
    sort_callbacks(callbacks)
    loop = {"output": "label-column.data", "inputs": [{"id": "label", "property": "options"}]}
    with pytest.raises(CycleError):
        sort_callbacks([*callbacks, loop])
