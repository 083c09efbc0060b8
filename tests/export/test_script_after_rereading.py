"""A copied script gives its numbers for as long as its study is kept, under any later reading."""

import numpy as np
import pytest

from core import InputError
from dashboard.address import View
from dashboard.export.script import python_script
from dashboard.services import Services
from dashboard.storage.changes import cells_change
from dashboard.storage.opening import add_study, read_kept
from dashboard.storage.rereading import read_again
from tests.small_study import small_study, write_files


def coordinates(script):
    exec(script, names := {})
    return names["coordinates"]


def test_scripts_outlast_corrections_and_go_with_the_study(tmp_path):
    (folder := tmp_path / "batch" / "dropped folder").mkdir(parents=True)
    write_files(folder, small_study(24, 120))
    small_study(24, 100, seed=1).to_df().T.to_csv(folder / "other.csv", index_label="gene")
    services = Services(tmp_path / "home")
    services.close()
    store, copied = services.store, []
    first, other = ({"table": f"dropped folder/{name}.csv"} for name in ("expression", "other"))

    def copy(study_id):
        analysis = services.analysis({"study": study_id, "label": "class"})
        script = python_script(store, analysis, View({"method": "lda"}), None)
        copied.append((script, analysis.embedding("lda").coords))

    study_id = add_study(store, *read_kept(folder.parent, **first), folder.parent)
    store.edit(study_id, cells_change("class", {0: "B"}))
    copy(study_id)
    # The second has no place for the edited cell, so the third goes back to a study set aside.
    for options in (other, other | {"annotation_columns": ["S01"]}, other):
        copy(study_id := read_again(store, study_id, options))
    store.sweep()
    assert len(store.entries()) == 1 and not np.allclose(copied[0][1], copied[1][1])
    for script, expected in copied:
        np.testing.assert_allclose(coordinates(script), expected, atol=1e-9)

    store.delete(study_id)
    assert not [path for path in (store.home / "studies").iterdir() if path.is_dir()]
    with pytest.raises(InputError):
        coordinates(copied[0][0])
