"""Limits, archives that never end, and files that point outside themselves."""

import gzip
import io
import subprocess
import sys
import tarfile
import zipfile

import anndata as ad
import h5py
import numpy as np
import pytest
import xlsxwriter
from scipy import io as sio
from scipy import sparse

from core import InputError, read_study
from core.reading import files

TEXT = "gene,a,b,c\nTP53,1,2,3\nMYC,4,5,6\nKRAS,7,8,9\n"


@pytest.mark.parametrize(
    ("name", "exact", "words"),
    [
        ("SAMPLES", 3, "3 samples"),
        ("FEATURES", 3, "3 features"),
        ("UPLOAD_BYTES", len(TEXT), f"{len(TEXT)} bytes"),
    ],
)
def test_limits_are_exact(write, monkeypatch, name, exact, words):
    monkeypatch.setenv(f"EIGENSCOPE_MAX_{name}", str(exact))
    assert read_study(write(TEXT)).shape == (3, 3)
    monkeypatch.setenv(f"EIGENSCOPE_MAX_{name}", str(exact - 1))
    with pytest.raises(InputError, match=f"{words}.*limit is {exact - 1}"):
        read_study(write(TEXT))


def test_archives_stop_unpacking(write, monkeypatch):
    nested = TEXT.encode()
    for _ in range(6):
        nested = gzip.compress(nested)
    with pytest.raises(InputError, match="nested"):
        read_study(write(nested))
    filler = write(gzip.compress(b"0" * 10**6) * 5)
    monkeypatch.setattr(files, "TRUSTED_BYTES", 10**6)
    with pytest.raises(InputError, match="times its size"):
        read_study(filler)
    monkeypatch.setenv("EIGENSCOPE_MAX_UNPACKED_BYTES", "1000")
    with pytest.raises(InputError, match="once unpacked"):
        read_study(filler)


def test_members_and_links_stay_inside(write, tmp_path):
    private, escaped = write(TEXT, "private.csv"), tmp_path / "escaped.csv"
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr(f"../../../../../..{escaped}", TEXT)
    assert read_study(path).shape == (3, 3)
    assert not escaped.exists()

    link = tarfile.TarInfo("link.csv")
    link.type, link.linkname = tarfile.SYMTYPE, str(private)
    with tarfile.open(path := tmp_path / "a.tar", "w") as archive:
        archive.addfile(link)
    (folder := tmp_path / "folder").mkdir()
    (folder / "link.csv").symlink_to(private)
    for holder in (path, folder):
        with pytest.raises(InputError, match="None of the files"):
            read_study(holder)


def h5ad(path, X=None):
    ad.AnnData(np.ones((2, 2)) if X is None else X).write_h5ad(path)
    return h5py.File(path, "r+")


@pytest.mark.parametrize("way", ["link", "soft link", "storage", "virtual"])
def test_hdf5_never_reads_another_file(tmp_path, way):
    h5ad(other := tmp_path / "other.h5ad").close()
    with h5ad(path := tmp_path / "a.h5ad") as root:
        del root["X"]
        if way == "link":
            root["X"] = h5py.ExternalLink(other, "X")
        elif way == "soft link":
            root["uns/away"], root["X"] = (
                h5py.ExternalLink(other, "/"),
                h5py.SoftLink("/uns/away/X"),
            )
        elif way == "storage":
            root.create_dataset("X", (2, 2), "u1", external=[(other, 0, 4)])
        else:
            layout = h5py.VirtualLayout((2, 2), float)
            layout[:] = h5py.VirtualSource(other, "X", (2, 2))
            root.create_virtual_dataset("X", layout)
    with pytest.raises(InputError, match="link to another file"):
        read_study(path)


@pytest.mark.parametrize(
    ("part", "value"), [("indices", 10**9), ("indices", -1), ("indptr", 10**6)]
)
def test_sparse_indices_are_checked(tmp_path, part, value):
    with h5ad(path := tmp_path / "a.h5ad", sparse.csc_matrix(np.eye(3))) as root:
        root["X"][part][1] = value
    with pytest.raises(InputError, match="damaged"):
        read_study(path)


def test_a_matlab_file_that_crashes_its_parser_is_only_refused(write):
    sio.savemat(buffer := io.BytesIO(), {"X": np.ones((2, 2))})
    content = bytearray(buffer.getvalue())
    assert read_study(write(bytes(content))).shape == (2, 2)
    content[176] = 0  # the type of the values, which SciPy looks up without checking
    with pytest.raises(InputError, match="damaged"):
        read_study(write(bytes(content)))


UNDER_A_CAP = """
import resource, sys, psutil
from core import InputError, read_study
import scipy.io, python_calamine
cap = psutil.Process().memory_info().vms + 400 * 10**6
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sys.argv[1:]:
    try:
        print(read_study(path).shape)
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
def test_huge_claims_are_refused_under_a_memory_cap(write, tmp_path):
    with h5ad(claimed := tmp_path / "a.h5ad") as root:
        del root["X"]
        root.create_dataset("X", (400_000, 900_000), "f4", chunks=(10, 10))
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "gene")
        sheet.write(1_000_000, 16_000, 1)
    market = "%%MatrixMarket matrix coordinate real general\n{} {} {}\n1 1 1\n"
    expected = {
        claimed: "memory",
        write(buffer.getvalue(), "far.xlsx"): "memory",
        write(market.format(9, 9, 10**11), "a/matrix.mtx"): "memory",
        write(market.format(9, 10**9, 1), "b/matrix.mtx"): "limit is 500,000",
        write("gene,a,b\n" + "G,1,2\n" * 1_500_000, "long.csv"): "limit is 1,000,000",
        write(
            "gene" + ",s" * 600_000 + ("\nG" + ",1" * 600_000) * 2, "wide.csv"
        ): "limit is 500,000",
        write("gene" + ",s" * 5_000_000 + "\nG,1\n", "wider.csv"): "limit",
        write(TEXT): "(3, 3)",
    }
    answers = subprocess.check_output([sys.executable, "-c", UNDER_A_CAP, *expected], text=True)
    for words, answer in zip(expected.values(), answers.splitlines(), strict=True):
        assert words in answer
