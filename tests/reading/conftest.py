import pytest


@pytest.fixture
def write(tmp_path):
    """`write(text or bytes, name)` saves a file exactly as given and returns its path."""

    def write(content, name="matrix.txt"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
