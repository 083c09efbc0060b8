"""Sorting a set of files by content into matrices, tables, labels and gene sets."""

import re
from dataclasses import dataclass, field

from core.common.errors import InputError
from core.common.read_options import ReadOptions
from core.reading.files import File
from core.reading.formats import genepattern, tenx
from core.reading.formats.hdf5 import HDF5_MAGIC
from core.reading.tables import Table
from core.reading.text import TextTable, is_text_file
from core.reading.typed_tables import ParquetTable
from core.reading.workbooks import WORKBOOK_MAGIC, worksheets

# Files that people do try, and what to do instead.
UNREADABLE = (
    (rb"RD[XA][23]\n|X\n\0\0\0", "an R data file. In R, save the matrix with write.csv"),
    (rb"\x80[\x02-\x05]", "a Python pickle, which could run code. Save it as .h5ad or CSV"),
    (rb"\x93NUMPY", "a NumPy array, which has no names. Save it as .h5ad or CSV"),
    (rb"MATLAB 7\.3", "a MATLAB 7.3 file. In MATLAB, save it with the -v7 flag"),
    (rb"%PDF|\x89PNG|\xff\xd8\xff|GIF8", "a document or picture. Use the table behind it"),
    (rb"(?i)\s*<(!doctype|html|\?xml)", "a web page or XML, as a failed download leaves"),
    (rb'\s*(\{\s*"|\[\s*[\[{])', "JSON. Save the matrix as CSV"),
    (rb"BAM\x01|@HD\t|\[CEL\]|[@>].*\r?\n[ACGTN]{20}", "raw data. Quantify it first"),
)


@dataclass
class Inventory:
    containers: list[File] = field(default_factory=list)  # HDF5 and MATLAB
    triplets: list[tenx.Triplet] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    class_files: list[TextTable] = field(default_factory=list)
    gene_set_files: list[TextTable] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)  # a sentence for each


def take_inventory(files: list[File], options: ReadOptions) -> Inventory:
    found = Inventory()
    markets = [file for file in files if file.start.lower().startswith(tenx.MTX_MAGIC)]
    found.triplets = [tenx.find_triplet(file, files) for file in markets]
    taken = {file for t in found.triplets for file in (t.matrix, t.barcodes, t.features)}
    for file in files:
        if file not in taken:
            _sort(file, found, options)
    return found


def require_any(found: Inventory, wanted: list, what: str) -> None:
    if not wanted:
        raise InputError(" ".join(found.unreadable[:3]) or f"None of the files is {what}.")


def _sort(file: File, found: Inventory, options: ReadOptions) -> None:
    if kind := next((kind for magic, kind in UNREADABLE if re.match(magic, file.start)), None):
        found.unreadable.append(
            f"{file.name} is not an expression matrix that can be read: it is {kind}."
        )
    elif file.start.startswith((HDF5_MAGIC, b"MATLAB 5")):
        found.containers.append(file)
    elif file.start.startswith(WORKBOOK_MAGIC):
        _add_tables(file, worksheets(file), found)
    elif file.start.startswith(b"PAR1") and not is_text_file(file):
        _add_tables(file, [ParquetTable(file)], found)
    elif not is_text_file(file):
        found.unreadable.append(
            f"{file.name} is not an expression matrix: it is a binary file of an unknown kind. "
            "Use CSV, tab-separated text, Excel, Parquet or .h5ad."
        )
    elif genepattern.is_cls(table := TextTable(file, options)):
        found.class_files.append(table)
    elif genepattern.is_gmt(table):
        found.gene_set_files.append(table)
    else:
        _add_tables(file, [table], found)


def _add_tables(file: File, tables: list[Table], found: Inventory) -> None:
    filled = [table for table in tables if table.head]
    found.tables += filled
    if not filled:
        found.unreadable.append(f"{file.name} is empty. Export or download it again.")
