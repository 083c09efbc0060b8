from dashboard.storage.opening import add_files
from dashboard.storage.store import Store
from tests.small_study import small_study, write_files


def test_a_name_that_is_taken_gets_a_number(tmp_path):
    store = Store(tmp_path / "home")
    write_files(tmp_path, small_study())
    added = [add_files(store, tmp_path / "expression.csv", None) for _ in range(3)]
    first, *later = (store.load(study).name for study in added)
    assert later == [f"{first} (2)", f"{first} (3)"]
