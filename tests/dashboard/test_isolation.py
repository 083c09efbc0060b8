"""A reader's crash is an error message, and the next file is read as usual."""

import os
import tempfile
from pathlib import Path

import numpy as np
import pytest

from core.common.errors import InputError
from core.reading import AmbiguousInput, read_study
from dashboard.storage.isolation import isolated
from dashboard.storage.opening import read_annotation, read_kept


def test_a_crash_leaves_no_file_and_the_next_reading_works(tmp_path):
    assert isolated(os.getpid) == isolated(os.getpid) != os.getpid()
    assert not Path(isolated(tempfile.mkdtemp)).exists()
    with pytest.raises(InputError, match="Reading stopped"):
        isolated(os._exit, 134)
    (matrix := tmp_path / "m.tsv").write_text("gene\ta\tb\tc\nTP53\t1,234\t5\t6\nMYC\t7\t8\t9\n")
    with pytest.raises(AmbiguousInput) as question:
        read_kept(tmp_path)
    options = question.value.choices[0].options
    study = read_kept(tmp_path, **options)[0].study
    assert np.array_equal(study.X, read_study(matrix, **options).X) and study.X[0, 0] == 1234
    (sheet := tmp_path / "s.csv").write_text("sample,class\nb,B\na,A\nc,A\n")
    assert read_annotation(study, sheet).obs["class"].tolist() == [*"ABA"]
    with pytest.raises(InputError, match="Reading stopped"):
        isolated(np.empty, 2**55)
