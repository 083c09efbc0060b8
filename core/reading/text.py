"""Delimited text files: encoding, line ends and the separator."""

import codecs
import re
from collections import Counter, deque
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import islice

import numpy as np

from core.common.errors import InputError
from core.common.limits import limit, require_within
from core.common.read_options import SEPARATORS, ReadOptions, text_encoding
from core.reading.cells import NEWLINE, Cells, split_block, split_lines
from core.reading.files import File
from core.reading.numbers import is_number
from core.reading.tables import Row, Table

# Small enough for a block and its cell boundaries to stay in the processor's cache.
CHUNK_BYTES = 1 << 19
LONGEST_LINE = 1 << 26
# Tabs are seldom part of a cell, and spaces often are.
SEPARATOR_PRIOR = {"\t": 0.6, ";": 0.1, ",": 0.05, "|": 0.0, " ": -0.6}


class TextTable(Table):
    quote = '"'

    def __init__(self, file: File, options: ReadOptions) -> None:
        self.name, self.file, self.options = file.name, file, options

    @cached_property
    def encoding(self) -> str:  # type: ignore[override]
        if self._is_plain:
            return "utf-8"
        with self.file.path.open("rb") as stream:
            while chunk := stream.read(CHUNK_BYTES):
                if not chunk.isascii():
                    whole = chunk + stream.readline(CHUNK_BYTES)
                    return text_encoding(whole, self.options.encoding)
        return "utf-8"

    @cached_property
    def _is_plain(self) -> bool:
        """ASCII with LF at the ends of lines, as most large files are. It needs no decoding."""
        with self.file.path.open("rb") as stream:
            chunks = iter(partial(stream.read, CHUNK_BYTES), b"")
            return all(chunk.isascii() and b"\r" not in chunk for chunk in chunks)

    @cached_property
    def separator(self) -> str:  # type: ignore[override]
        if self.options.separator:
            return SEPARATORS[self.options.separator]
        lines = next(self._whole_lines(), b"").decode().split("\n", 1000)[:-1]
        if lines and (declared := re.fullmatch(r'"?sep=([\t;,| ])"?', lines[0])):
            return declared[1]
        if lines and lines[0].startswith("^"):
            return "\t"
        body = [line for line in lines if line.strip() and line[0] not in "#!^"]
        return _likeliest_separator(body[:100] or lines)

    def lines(self) -> Iterator[str]:
        for block in self._whole_lines():
            yield from block.decode().split("\n")[:-1]

    def rows(self) -> Iterator[Row]:
        line = 1
        for block in self._whole_lines():
            lines = block.decode().split("\n")[:-1]
            if len(block) > limit("features"):
                self._check_width(max(text.count(self.separator) for text in lines))
            yield from split_lines(lines, line, self.separator, self.quote)
            line += len(lines)

    def count_rows(self, stop_after: int) -> int:
        count = 0
        for block in self._whole_lines():
            count += _count_lines(block)
            if count > stop_after:
                break
        return count

    def ending(self) -> str:
        return b"".join(deque(self._whole_lines(), 2))[-CHUNK_BYTES:].decode(errors="ignore")

    def blocks(self, first_line: int, width: int) -> Iterator[Cells]:
        line = 1
        for block in self._whole_lines():
            count, skip = _count_lines(block), max(first_line - line, 0)
            if skip < count:
                rest = block.split(b"\n", skip)[-1]
                yield split_block(rest, line + skip, width, self.separator, self.quote)
            line += count

    def _check_width(self, separators: int) -> None:
        # A generous margin leaves exact refusals to the reader that knows which columns count.
        if separators > max(limit("features"), limit("samples")) + 1000:
            require_within("features", separators, f"{self.name}, counted by its columns,")

    def _whole_lines(self) -> Iterator[bytes]:
        """UTF-8 blocks that end at the end of a row, with every line end as LF."""
        rest = b""
        for chunk in self._chunks():
            block = rest + chunk
            if cut := _last_row_end(block, self.quote.encode()):
                yield block[:cut]
            rest = block[cut:]
            if len(rest) > LONGEST_LINE:
                raise InputError(f"{self.name} has a line over 64 MB, the limit for a table.")
        if rest:
            yield rest.rstrip(b"\n") + b"\n"

    def _chunks(self) -> Iterator[bytes]:
        if self._is_plain:
            with self.file.path.open("rb") as raw:
                yield from iter(partial(raw.read, CHUNK_BYTES), b"")
        else:
            with self.file.path.open(encoding=self.encoding, errors="replace") as text:
                yield from map(str.encode, iter(partial(text.read, CHUNK_BYTES), ""))


def is_text_file(file: File) -> bool:
    controls = len(re.findall(rb"[\0-\x08\x0e-\x1a]", file.start))
    marked = file.start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return marked or controls <= 1 + len(file.start) // 100


def _count_lines(block: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == NEWLINE))


def _last_row_end(block: bytes, quote: bytes) -> int:
    """Where the last whole row ends: a line break inside quotes does not end one."""
    last = cut = block.rfind(b"\n") + 1
    if quote not in block:
        return last
    quotes = np.count_nonzero(np.frombuffer(block, np.uint8, cut) == ord(quote))
    for _ in range(20):
        if quotes % 2 == 0:
            return cut
        earlier = block.rfind(b"\n", 0, cut - 1) + 1
        quotes -= block.count(quote, earlier, cut)
        cut = earlier
    return last


def _likeliest_separator(lines: list[str]) -> str:
    """The one that gives rows of equal length and cells that are numbers."""
    bare = [re.sub(r'"[^"]*"', "q", line) for line in lines]

    def score(separator: str) -> float:
        counts = Counter(line.count(separator) for line in bare)
        if 2 * counts.pop(0, 0) > len(bare) or not counts:
            return -1.0
        starts = (line[:400].split(separator) for line in bare[-20:])
        cells = [cell.strip() for row in starts for cell in islice(filter(None, row), 12)]
        numeric = sum(map(is_number, cells)) / max(len(cells), 1)
        # Where every line has semicolons, its commas are more likely decimal marks.
        marks = separator == "," and sum(";" in line for line in bare) > 0.9 * len(bare)
        regular = max(counts.values()) / len(bare)
        return regular + numeric + SEPARATOR_PRIOR[separator] - 0.3 * marks

    return max(SEPARATOR_PRIOR, key=score)
