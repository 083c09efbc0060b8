"""What commands show and write: progress, notes, JSON, and files that appear whole."""

import argparse
import os
import secrets
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any

from core.common.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from core.analysis.job import Progress

# Takes a message and, if it is known, the share done.
Show = Callable[..., None]

TABLE_ENDINGS = (".csv", ".tsv", ".xlsx")
# Endings that promise a format. Under any other, a command writes its usual one.
_FORMATS = {*TABLE_ENDINGS, ".html", ".h5ad", ".xls", ".ods", ".json", ".parquet", ".docx", ".pdf"}
_FORMATS |= {".svg", ".png", ".gz", ".bz2", ".xz", ".zip"}


@contextmanager
def progress(message: str) -> Iterator[Show]:
    """A bar on a terminal, gone when the block ends. A pipe or a log gets nothing."""
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich import progress as bars
    from rich.console import Console

    text = bars.TextColumn("{task.description}", markup=False)
    columns = text, bars.BarColumn(), bars.TimeElapsedColumn()
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(message, total=None)

        def show(message: str, share: float | None = None) -> None:
            total = None if share is None else 1.001
            is_new = message != bar.tasks[0].description
            bar.update(task, description=message, completed=share, total=total, refresh=is_new)

        yield show


def finish(steps: Iterable["Progress"], show: Show) -> Any:
    """Run a job's steps here, and return its result."""
    result = None
    for step in steps:
        show(step.message, step.share)
        result = step.result
    return result


def deliver(
    table: "pd.DataFrame",
    name: str,
    summary: dict[str, Any],
    notes: list[str],
    arguments: argparse.Namespace,
) -> None:
    """The table goes to --out. Without that it is printed: as CSV, or in the JSON as `name`."""
    if arguments.out or not arguments.json:
        write_table(table, arguments.out)
    if arguments.json:
        rows = {"out": arguments.out} if arguments.out else {name: table.to_dict("records")}
        print_json(summary | {"notes": list(dict.fromkeys(notes))} | rows)
        return
    print_notes(notes)
    if arguments.out:
        print(f"Wrote {len(table):,} rows to {printable(arguments.out)}")


def print_notes(notes: Iterable[str]) -> None:
    for note in dict.fromkeys(notes):
        print(f"note: {printable(note)}", file=sys.stderr)


def print_json(content: dict[str, Any]) -> None:
    """Valid JSON: a number that is not finite becomes null."""
    import orjson

    options = orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY
    sys.stdout.buffer.write(orjson.dumps(content, str, options) + b"\n")


def printable(text: object) -> str:
    """On one line, and without the control characters by which a name could drive a terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in str(text))


def check_target(
    target: Path, inputs: Iterable[Path], endings: Sequence[str], option: str = "--out"
) -> None:
    """Refuse, before any work is done, a target that cannot be written or that is an input."""
    if target.is_dir():
        raise InputError(f"{target} is a folder. Give {option} a file name.")
    if not target.parent.is_dir():
        raise InputError(f"There is no folder {target.parent}. Make it, or change {option}.")
    if target.is_file():
        files = (file for given in inputs for file in (given, *given.rglob("*")))
        if any(file.exists() and target.samefile(file) for file in files):
            raise InputError(f"{target} is one of the inputs. Give {option} another name.")
        if not target.stat().st_mode & 0o222:
            raise InputError(f"{target} is read-only. Give {option} another name.")
    if target.name == "-" or target.suffix.lower() in _FORMATS.difference(endings):
        raise InputError(f"Give {option} a name that ends in {' or '.join(endings)}, not {target}.")
    if target.is_file() or not target.exists():
        with _explaining_faults(target):
            TemporaryFile(dir=target.resolve().parent).close()


@contextmanager
def writing(target: Path) -> Iterator[Path]:
    """A path to write to. It replaces `target` only if the block succeeds."""
    if target.exists() and not target.is_file():
        yield target
        return
    target = target.resolve()
    partial = target.with_name(f".{secrets.token_hex(4)}{target.suffix}")
    with _explaining_faults(target):
        partial.touch(mode=target.stat().st_mode if target.exists() else 0o666)
        try:
            yield partial
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def _explaining_faults(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        raise InputError(f"{target} cannot be written: {reason}.") from error


def write_table(table: "pd.DataFrame", target: Path | None) -> None:
    """In the format that the name ends in, else CSV. With no target, to standard output."""
    from dashboard.storage.spreadsheets import table_bytes

    content = table_bytes(table, (target.suffix or ".csv") if target else "")
    if target is None:
        sys.stdout.buffer.write(content)
        return
    with writing(target) as path:
        path.write_bytes(content)
