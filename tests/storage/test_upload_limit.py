import io

import pytest

from core import InputError
from dashboard.storage.uploads import Uploads


def test_the_limit_counts_the_files_of_one_batch_together(tmp_path, monkeypatch):
    monkeypatch.setenv("EIGENSCOPE_MAX_UPLOAD_BYTES", "10")
    uploads = Uploads(tmp_path)
    batch, other = uploads.new_batch(), uploads.new_batch()
    for each in (batch, other):
        uploads.receive(each, "a.txt", 6, io.BytesIO(b"123456"))
    with pytest.raises(InputError, match="12 bytes"):
        uploads.receive(batch, "b.txt", 6, io.BytesIO(b"123456"))
    assert [path.name for path in uploads.files(batch)] == ["a.txt"]
