"""Paths in, plain files out: folders are listed and archives unpacked, within the size limits."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any

from core.common.errors import InputError
from core.common.limits import format_bytes, limit, require_within

COMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
DEEPEST = 4
MOST_FILES = 20_000
# Tables of mostly zeros shrink up to 200-fold; only filler gets near deflate's ceiling of 1,000.
MOST_SHRINKAGE = 500
# Below this size nothing is judged by how far it shrank or by how large it looks set to become.
TRUSTED_BYTES = 200 * 10**6


@dataclass(frozen=True)
class File:
    """An uncompressed file. `name` is for display and may hold folders; it is never opened."""

    name: str
    path: Path

    @property
    def base(self) -> str:
        return PurePosixPath(self.name).name

    @cached_property
    def start(self) -> bytes:
        with self.path.open("rb") as stream:
            return stream.read(1024)


class Unpacker:
    """Unpacks into `scratch` under numbered names, so no member's own name becomes a path."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.packed = self.unpacked = self.count = 0

    def files(self, paths: Iterable[Path]) -> list[File]:
        given = [file for path in paths for file in list_files(path)]
        for file in given:
            self.packed += file.path.stat().st_size
            what = file.name if len(given) == 1 else "The set of files"
            require_within("upload_bytes", self.packed, what)
        return [plain for file in given for plain in self._opened(file, 0)]

    def _opened(self, file: File, depth: int) -> list[File]:
        try:
            inner = self._members(file)
        except (*DAMAGE, NotImplementedError, RuntimeError, UnicodeError) as error:
            raise InputError(
                f"{file.name} cannot be unpacked: it is truncated, damaged or locked ({error}). "
                "Download or compress it again."
            ) from None
        if inner is None:
            return [file]
        if depth == DEEPEST:
            raise InputError(f"{file.name} is an archive nested too deeply. Unpack it first.")
        return [plain for member in inner for plain in self._opened(member, depth + 1)]

    def _members(self, file: File) -> list[File] | None:
        if file.start.startswith(b"PK"):
            return self._zip_members(file) if file.start[2:3] in b"\x03\x05" else None
        if file.start[257:262] == b"ustar":
            return self._tar_members(file)
        start = re.sub(rb"^BZh\d", b"BZh9", file.start)
        decompress = next((how for m, how in COMPRESSORS.items() if start.startswith(m)), None)
        if decompress is None:
            return None
        name, size = re.sub(r"(?i)\.(gz|gzip|bz2|xz)$", "", file.name), file.path.stat().st_size
        with file.path.open("rb") as raw:
            return [self._copy(name, decompress(raw), lambda: raw.tell() / size)]

    def _zip_members(self, file: File) -> list[File] | None:
        with zipfile.ZipFile(file.path) as archive:
            members = archive.infolist()
            self._check(file.name, self.unpacked + sum(member.file_size for member in members))
            if {"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & set(archive.namelist()):
                return None
            wanted = [m for m in members if not m.is_dir() and not _is_link(m)]
            return [self._copy(m.filename, archive.open(m)) for m in wanted if _shown(m.filename)]

    def _tar_members(self, file: File) -> list[File]:
        found = []
        with tarfile.open(file.path, "r:") as archive:
            for member in archive:
                if member.isfile() and _shown(member.name):
                    self._check(file.name, self.unpacked + member.size)
                    if stream := archive.extractfile(member):
                        found.append(self._copy(member.name, stream))
        return found

    def _copy(self, name: str, stream: IO[bytes], done: Callable[[], float] = lambda: 1) -> File:
        self.count += 1
        if self.count > MOST_FILES:
            raise InputError(f"The archive holds more than {MOST_FILES:,} files.")
        path, before = self.scratch / str(self.count), self.unpacked
        with stream, path.open("wb") as copy:
            while chunk := stream.read(1 << 20):
                self.unpacked += copy.write(chunk)
                written = self.unpacked - before
                expected = int(written / done()) if written > TRUSTED_BYTES else written
                self._check(
                    name if expected == written else f"{name}, going by its start,",
                    before + expected,
                )
        return File(name.replace("\\", "/"), path)

    def _check(self, name: str, unpacked: int) -> None:
        require_within("unpacked_bytes", unpacked, name)
        if unpacked > max(TRUSTED_BYTES, MOST_SHRINKAGE * self.packed):
            raise InputError(
                f"{name} would unpack from {format_bytes(self.packed)} to {format_bytes(unpacked)} "
                f"or more, past the limit of {MOST_SHRINKAGE} times its size. If it is a real "
                f"table under {format_bytes(limit('upload_bytes'))}, unpack it first."
            )


def list_files(path: Path) -> Iterator[File]:
    """A file, or a folder's files without hidden ones and links that lead out of it."""
    if path.is_file():
        yield File(path.name, path)
    elif path.is_dir():
        for count, inner in enumerate(sorted(path.rglob("*"))):
            name = inner.relative_to(path).as_posix()
            if count > MOST_FILES:
                raise InputError(f"{path.name} holds more than {MOST_FILES:,} files.")
            if inner.is_file() and _shown(name) and inner.resolve().is_relative_to(path.resolve()):
                yield File(name, inner)
    else:
        raise InputError(f"There is no file or folder at {path}.")


def _shown(name: str) -> bool:
    """False for what macOS, Windows and Office leave beside the files that users see."""
    return not re.search(r"(^|[/\\])(\.[^./\\]|__MACOSX|~\$|Thumbs\.db|desktop\.ini)", name)


def _is_link(member: zipfile.ZipInfo) -> bool:
    return member.external_attr >> 28 == 0xA
