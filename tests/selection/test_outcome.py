"""One reading of survival, kept with the study, for the page, report, file, command and script."""

import argparse
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from core.analysis.analysis import Analysis, Scope
from core.analysis.record import Record
from core.analysis.sample_groups import SampleGroup, class_group
from core.analysis.survival import changed_choice
from core.common.errors import InputError
from dashboard.address import View
from dashboard.cli import judging
from dashboard.export.script import python_script
from dashboard.storage.cache import Cache
from dashboard.storage.opening import add_files, read_record
from dashboard.storage.store import Store
from tests.export.test_h5ad import export
from tests.small_study import small_study, write_files

NO_VIEW = View({})


def followed():
    """Twenty patients with two samples each. `state` is 1 for a death and 2 for none."""
    study, rng = small_study(), np.random.default_rng(0)
    study.obs["os_days"] = np.repeat(rng.integers(1, 900, 20), 2)
    study.obs["state"] = np.repeat(rng.choice([1, 1, 2], 20), 2)
    study.obs["pfs_days"] = study.obs["os_days"] // 2
    study.obs["pfs_status"] = np.repeat(rng.integers(0, 2, 20), 2)
    return study


def chosen(record, *changes):
    for part, value in changes:
        record = replace(record, survival=changed_choice(record, part, value))
    return record


def outcome_of(record):
    return Analysis(record).outcome()


def test_a_column_of_another_endpoint_brings_its_partner():
    study = followed()
    study.obs["dead"] = 2 - study.obs["state"]
    record = chosen(Record.of(study, "Followed"), ("values", {"0": "unknown"}))
    assert outcome_of(record).values == {"0": "unknown", "1": "event"}
    for change in (("time", "pfs_days"), ("event", "pfs_status")):
        now = outcome_of(chosen(record, change))
        assert (now.time, now.event, now.values["0"]) == ("pfs_days", "pfs_status", "censored")
    assert outcome_of(chosen(record, ("time", "age"))).event == "dead"
    with pytest.raises(InputError, match="no column"):
        chosen(record, ("event", "gone"))
    del study.obs["dead"]
    assert outcome_of(replace(record, id="without")).event == "pfs_status"


def test_the_choice_is_stored_and_used_everywhere(tmp_path):
    (folder := tmp_path / "files").mkdir()
    write_files(folder, followed())
    store = Store(tmp_path / "home")
    study_id = add_files(store, folder / "expression.csv", folder / "samples.csv")
    answers = ("time", "os_days"), ("event", "state"), ("values", {"1": "event", "2": "censored"})
    store.edit(study_id, lambda now: {"survival": chosen(now, *answers).survival})
    analysis = Analysis(Store(tmp_path / "home").load(study_id), Scope(study_id, "class"), Cache())

    patients = analysis.sheet.dropna().drop_duplicates("subject")
    sides = (patients[(patients["class"] == "A") == inside] for inside in (True, False))
    data = (stats.CensoredData.right_censored(s["os_days"], s["state"] == 2) for s in sides)
    expected = pytest.approx(stats.logrank(*data).pvalue)

    side = class_group(analysis, "class", "A")
    found = analysis.survival(side)
    assert (found.p_value, found.group.n + found.other.n) == (expected, 20)
    selection = {"mask": analysis.mask_text(side.members), "origin": ["class", "A"]}
    exec(python_script(store, analysis, NO_VIEW, selection), names := {})
    assert names["survival"].p_value == expected
    arguments = argparse.Namespace(members=None, value="A", out=None, adjust=None)
    judged = judging.judge(analysis, NO_VIEW, arguments)
    assert judging.as_json(analysis, judged)["survival"]["p_value"] == expected
    exported = export(analysis, tmp_path / "analysis.h5ad", {})
    assert outcome_of(read_record(exported)[0]).values == answers[-1][1]


def test_an_outcome_neither_explains_a_group_nor_is_tested_against_itself():
    study = followed()
    first = np.arange(40) // 2 % 3 == 0
    study.obs = study.obs[["subject", "state"]].assign(T1=study.obs["os_days"] + 1000 * first)
    record = Record.of(study, "Followed")
    answers = ("time", "T1"), ("event", "state"), ("values", {"1": "event", "2": "censored"})
    cache = Cache()
    before, after = (Analysis(r, Scope(), cache) for r in (record, chosen(record, *answers)))
    assert [match.column for match in before.verdict(SampleGroup(first)).columns] == ["T1"]
    assert after.verdict(SampleGroup(first)).columns == ()
    with pytest.raises(InputError, match="bound to differ"):
        after.survival(class_group(after, "state", "1"), None, outcome_of(after.record))
