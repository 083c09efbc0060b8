"""A block of table rows held as bytes and cell boundaries, and its conversion to numbers.

No cell becomes a Python object, and a whole block is converted in one Arrow call. The cost per
cell is therefore the same for 5 columns as for 500,000.
"""

import csv
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.common.limits import require_memory
from core.reading.numbers import PLAIN, NumberStyle

NEWLINE = ord("\n")
PADDING = " \t\r\n\0"
SWAP_MARKS = bytes.maketrans(b",.", b".,")


class NotANumber(Exception):
    """Raised with the cell's row in the block, its column in the table, and its text."""

    def __init__(self, row: int, column: int, text: str) -> None:
        self.row, self.column, self.text = row, column, text


@dataclass(frozen=True)
class Cells:
    """Cell (i, j) is `data[starts[i, j]:ends[i, j]]`. Short rows are padded with empty cells."""

    data: bytes
    starts: np.ndarray
    ends: np.ndarray
    counts: np.ndarray  # cells that each row really has
    lines: np.ndarray  # each row's number in the file, from 1

    @classmethod
    def from_rows(cls, rows: list[list[str]], lines: list[int], width: int) -> "Cells":
        flat = pa.array(list(chain.from_iterable(row or [""] for row in rows)), pa.string())
        _, offsets, data = flat.buffers()
        edges = np.frombuffer(offsets, np.int32, len(flat) + 1)
        counts = np.array([len(row) or 1 for row in rows])
        return _arranged(bytes(data) + b"\n", edges[:-1], edges[1:], counts, np.array(lines), width)

    def keep(self, rows: np.ndarray) -> "Cells":
        parts = (self.starts, self.ends, self.counts, self.lines)
        return self if rows.all() else Cells(self.data, *(part[rows] for part in parts))

    def filled(self) -> np.ndarray:
        return self.ends > self.starts

    def text(self, column: int) -> list[str]:
        return self._decoded(self.starts[:, column], self.ends[:, column])

    def strings(self, column: int) -> pa.Array:
        """As `text`, untidied and without a Python object for each cell."""
        edges = np.column_stack([self.starts[:, column], self.ends[:, column]]).astype(np.int32)
        return _strings(self.data, np.append(edges, edges[-1, -1]), None).drop_null()

    def row(self, row: int) -> list[str]:
        return self._decoded(self.starts[row], self.ends[row])

    def numbers(self, columns: np.ndarray, style: NumberStyle) -> np.ndarray:
        """The values of ascending `columns`, with NaN for missing. They may be read-only."""
        adjacent = columns[-1] - columns[0] == len(columns) - 1
        chosen = slice(columns[0], columns[-1] + 1) if adjacent else columns
        edges = np.empty(2 * len(self.lines) * len(columns) + 1, np.int32)
        pairs = edges[:-1].reshape(-1, len(columns), 2)
        pairs[..., 0], pairs[..., 1] = self.starts[:, chosen], self.ends[:, chosen]
        edges[-1] = edges[-2]
        data = self.data.translate(SWAP_MARKS) if style.decimal == "comma" else self.data
        # A cast that fails is slow, so it is tried on every cell only if a few look promising.
        if _end_in_digit(data, edges[1::62]).all():
            with suppress(pa.ArrowInvalid):
                return _floats(_strings(data, edges, None)).reshape(-1, len(columns))
        values, odd = _plain_numbers(data, edges)
        if odd.any():
            spellings = _strings(self.data, edges, odd).drop_null().dictionary_encode()
            texts, codes = spellings.dictionary.to_pylist(), spellings.indices.to_numpy()
            parsed = [style.parse(text) for text in texts]
            if None in parsed:
                first = parsed.index(None)
                row, at = divmod(np.flatnonzero(odd)[np.argmax(codes == first)], len(columns))
                raise NotANumber(row, columns[at], texts[first].strip())
            values[odd] = np.array(parsed)[codes]
        return values.reshape(-1, len(columns))

    def _decoded(self, starts: np.ndarray, ends: np.ndarray) -> list[str]:
        spans = zip(starts.tolist(), ends.tolist(), strict=True)
        return tidied([self.data[start:end].decode() for start, end in spans])


def tidied(texts: list[str]) -> list[str]:
    """Each made `tidy`. One look at them all shows that most rows need nothing."""
    joined = "".join(texts)
    clean = joined.isascii() and not any(mark in joined for mark in PADDING)
    return texts if clean else [tidy(text) for text in texts]


def tidy(text: str) -> str:
    """A cell without padding or invisible marks, and with accents in one form on every system."""
    if text.isascii():
        return text.strip(PADDING)
    return unicodedata.normalize("NFC", text.strip().strip("\0\ufeff\u200b"))


def split_block(block: bytes, first_line: int, width: int, separator: str, quote: str) -> Cells:
    """Split whole lines into cells, at least `width` to a row."""
    aligned = separator == " " and any(gap in b"\n" + block for gap in (b"  ", b"\n ", b" \n"))
    if not aligned:
        data = np.frombuffer(block, np.uint8)
        ends = np.flatnonzero((data == ord(separator)) | (data == NEWLINE)).astype(np.int32)
        starts = np.empty_like(ends)
        starts[0] = 0
        np.add(ends[:-1], 1, out=starts[1:])
        last_cells = np.searchsorted(ends, np.flatnonzero(data == NEWLINE).astype(np.int32))
        if quote.encode() not in block or _unquote(data, starts, ends, quote):
            counts = np.diff(last_cells, prepend=-1)
            lines = first_line + np.arange(len(counts))
            return _arranged(block, starts, ends, counts, lines, width)
    numbered = list(split_lines(block.decode().split("\n")[:-1], first_line, separator, quote))
    return Cells.from_rows([row for _, row in numbered], [line for line, _ in numbered], width)


def split_lines(
    lines: list[str], first_line: int, separator: str, quote: str
) -> Iterator[tuple[int, list[str]]]:
    """Numbered rows under full quoting rules. A quote that never closes is just a character."""
    done = 0
    while done < len(lines):
        rest = (lines[at].strip(" ") + "\n" for at in range(done, len(lines)))
        reader = csv.reader(
            rest, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True
        )
        begun = done
        try:
            for row in reader:
                yield first_line + done, row
                done = begun + reader.line_num
        except csv.Error:
            yield (
                first_line + done,
                [cell.strip(quote + " ") for cell in lines[done].split(separator)],
            )
            done += 1


def _unquote(data: np.ndarray, starts: np.ndarray, ends: np.ndarray, quote: str) -> bool:
    """Move the boundaries inside quotes, if every pair of quotes wraps exactly one cell."""
    marks = np.flatnonzero(data == ord(quote)).astype(np.int32)
    opening, closing = marks[::2], marks[1::2]
    cells = np.searchsorted(ends, opening)
    if not (np.array_equal(starts[cells], opening) and np.array_equal(ends[cells], closing + 1)):
        return False
    starts[cells] += 1
    ends[cells] -= 1
    return True


def _arranged(
    data: bytes,
    starts: np.ndarray,
    ends: np.ndarray,
    counts: np.ndarray,
    lines: np.ndarray,
    width: int,
) -> Cells:
    width = max(width, int(counts.max()))
    if (counts == width).all():
        return Cells(data, starts.reshape(-1, width), ends.reshape(-1, width), counts, lines)
    require_memory(32 * width * len(counts), "Reading rows of such unequal length")
    present = np.arange(width) < counts[:, None]
    padded_starts = np.repeat(ends[np.cumsum(counts) - 1, None], width, axis=1)
    padded_ends = padded_starts.copy()
    padded_starts[present], padded_ends[present] = starts, ends
    return Cells(data, padded_starts, padded_ends, counts, lines)


def _plain_numbers(data: bytes, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Values of the cells that Arrow can convert, and a mask of the filled cells it cannot."""
    filled = edges[1::2] > edges[:-1:2]
    plain = filled & _end_in_digit(data, edges[1::2])
    strings = _strings(data, edges, plain)
    try:
        values = _floats(strings)
    except pa.ArrowInvalid:
        strings = pc.ascii_trim_whitespace(strings)
        regular = pc.match_substring_regex(strings, f"^{PLAIN}$").fill_null(False)
        values = _floats(pc.if_else(regular, strings, None))
        plain = regular.to_numpy(zero_copy_only=False)[::2]
    return np.where(plain, values, np.nan), filled & ~plain


def _end_in_digit(data: bytes, ends: np.ndarray) -> np.ndarray:
    return np.frombuffer(data, np.uint8).take(ends - 1) - np.uint8(ord("0")) < 10


def _strings(data: bytes, edges: np.ndarray, wanted: np.ndarray | None) -> pa.Array:
    """A view of `data` in which wanted cells alternate with nulls that cover the separators."""
    if wanted is None:
        valid = np.full(len(edges) // 8 + 1, 0b01010101, np.uint8)
    else:
        valid = np.packbits(wanted.astype("<u2").view(np.uint8), bitorder="little")
    buffers = (pa.py_buffer(part) for part in (edges, data, valid))
    return pa.StringArray.from_buffers(len(edges) - 1, *buffers)


def _floats(strings: pa.Array) -> np.ndarray:
    return np.frombuffer(strings.cast(pa.float64()).buffers()[1], np.float64, len(strings))[::2]
