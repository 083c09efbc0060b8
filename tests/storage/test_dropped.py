"""Files that are classified without becoming a study."""

import pandas as pd
import pytest

import core
from core.common.errors import InputError
from dashboard.results import replication_exhibits as exhibits
from dashboard.results.replication import trial
from dashboard.storage import dropped
from dashboard.storage.opening import add_study, read_record
from dashboard.storage.store import Store
from tests.small_study import small_study
from tests.storage.test_erasing import SECRET, eventually, traces

STUDY = small_study()
STUDY.var["symbol"] = STUDY.var_names
PROBES = pd.Index([f"{1000 + at}_at" for at in range(STUDY.n_vars)], name="probe")


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "home")
    store.classifiers.add("Mine", core.train_classifier(STUDY[:24].copy(), "class"))
    return store


def applied(store, folder, values):
    folder.mkdir(exist_ok=True)
    values.to_csv(folder / "new.csv", index_label="gene")
    return trial(dropped.read_dropped(store, folder), *store.classifiers.values(), is_file=True)


@pytest.mark.parametrize("count", [1, 3, 16])
def test_any_number_of_samples_get_their_classes_and_leave_no_trace(store, tmp_path, count):
    new = STUDY[24 : 24 + count]
    shown = applied(store, tmp_path / "new", new.to_df().T.rename(columns={"S25": SECRET}))
    assert shown.predictions["label"].tolist() == list("AABBCC" * 3)[:count]
    assert (shown.found is not None) == (count == 16) and len(shown.places) == count
    assert (SECRET in exhibits.headline(shown)) == (count == 1)
    assert store.entries() == [] and not traces(store.home)


def test_a_kept_platform_table_names_the_probes(store, tmp_path):
    values = STUDY.to_df().T.set_axis(PROBES)
    with pytest.raises(InputError, match="none of the"):
        applied(store, tmp_path / "new", values[["S27"]])
    (folder := tmp_path / "study").mkdir()
    values.to_csv(folder / "matrix.csv")
    pd.DataFrame({"symbol": STUDY.var_names}, PROBES).to_csv(folder / "chip.csv")
    add_study(store, *read_record(folder), folder)
    assert applied(store, tmp_path / "new", values[["S27"]]).predictions["label"].tolist() == ["B"]


def test_values_are_held_for_a_while_and_few_at_a_time(monkeypatch):
    held = dropped.Dropped()
    first, second, *_ = (held.hold(number) for number in range(dropped.MOST_HELD + 1))
    assert held.get(second) == 1
    with pytest.raises(InputError, match="Drop the file again"):
        held.get(first)
    monkeypatch.setattr(dropped, "HELD_MINUTES", 0)
    brief = held.hold(9)
    eventually(lambda: brief not in held._held)
