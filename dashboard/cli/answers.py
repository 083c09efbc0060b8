"""Commands that answer with a row per sample: for one study here, or for many on workers."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from core.common.errors import InputError
from dashboard.cli import many_studies, options, output
from dashboard.cli.one_study import opened

if TYPE_CHECKING:
    import pandas as pd

    from core.analysis.analysis import Scope
    from core.analysis.record import Record

OVERVIEW = "studies"


class Answer(NamedTuple):
    """`lines` are printed, and `summary` is for --json. Both begin with the headline."""

    table: "pd.DataFrame"
    lines: list[str]
    summary: dict[str, Any]
    notes: list[str]


# A module's function of an analysis, a `Show` and the command's own settings.
Answering = Callable[..., Answer]


@dataclass(frozen=True)
class Question:
    """All that a worker needs, so that it reads no file."""

    answering: Answering
    record: "Record"
    scope: "Scope"
    settings: dict[str, Any]


@contextmanager
def shared_options(parser: argparse.ArgumentParser) -> Iterator[None]:
    """Adds them around the command's own."""
    many_studies.add_files(parser)
    options.add_genes(parser)
    options.add_labels(parser)
    yield
    out = "a .csv, .tsv or .xlsx file (default: print CSV); for many studies, a folder"
    parser.add_argument("--out", type=Path, metavar="TABLE", help=out)
    many_studies.add_workers(parser)
    options.add_json(parser)
    options.add_preparation(parser)
    options.add_reading(parser)


def is_many(arguments: argparse.Namespace) -> bool:
    """A script that asks for workers gets a folder, even if its pattern fits one file."""
    return bool(arguments.files[1:] or arguments.jobs or arguments.scheduler)


def give(
    arguments: argparse.Namespace,
    task: str,
    answering: Answering,
    settings: dict[str, Any],
    **reading: Any,
) -> None:
    """Work out the answer for each study, print it and write its table."""
    if is_many(arguments):
        return _give_many(arguments, answering, settings, reading)
    [arguments.file], [arguments.samples] = arguments.files, many_studies.sheets_of(arguments)
    with opened(arguments, task, **reading) as (analysis, _, show):
        answer = answering(analysis, show, **settings)
    if not arguments.json:
        # Standard output may be taken by the table.
        text = "\n".join(map(output.printable, answer.lines))
        print(text, file=sys.stdout if arguments.out else sys.stderr)
    output.deliver(answer.table, "samples", answer.summary, answer.notes, arguments)


def answer_rows(question: Question) -> "pd.DataFrame":
    """The table, with the rest of the answer, or the reason why there is none, in its `attrs`."""
    import orjson
    import pandas as pd
    from threadpoolctl import threadpool_limits

    from core.analysis.analysis import Analysis

    try:
        with threadpool_limits(1):
            analysis = Analysis(question.record, question.scope)
            table, _, summary, notes = question.answering(
                analysis, lambda *_: None, **question.settings
            )
        said = summary | {"notes": list(dict.fromkeys(notes))}
    except InputError as error:
        table, said = pd.DataFrame(), {"error": str(error)}
    table.attrs = {"said": orjson.dumps(said, str, orjson.OPT_SERIALIZE_NUMPY).decode()}
    return table


def _give_many(
    arguments: argparse.Namespace,
    answering: Answering,
    settings: dict[str, Any],
    reading: dict[str, Any],
) -> None:
    import orjson

    names = many_studies.study_names(arguments.files)
    overview, *targets = _targets(arguments, names)
    questions = [
        # A record's id is drawn at random, and finished work is found again by a hash of all this.
        Question(answering, replace(one.record, id=name), replace(one.scope, study=name), settings)
        for name, one in many_studies.each_study(arguments, **reading)
    ]
    finished = many_studies.compute(questions, answer_rows, arguments, "Finished", "studies")
    answers = []
    for name, target, done in zip(names, targets, finished, strict=True):
        said = orjson.loads(done.rows.attrs["said"])
        if "error" not in said:
            output.write_table(done.rows, target)
            said["out"] = target
        answers.append({"name": name} | said)
    if all("error" in said for said in answers):
        raise InputError(" ".join(map(_line, answers)))
    _report(answers, overview, arguments)


def _targets(arguments: argparse.Namespace, names: list[str]) -> list[Path]:
    """The overview, then each study's table. Some systems take names of either case for one."""
    from core.reading.matrix import unique_names

    if arguments.out is None or arguments.out.suffix.lower() in output.TABLE_ENDINGS:
        raise InputError("Each study gets a table of its own. Give --out a folder.")
    stems = [OVERVIEW, *names]
    numbered = unique_names(stem.casefold() for stem in stems)
    targets = [
        arguments.out / f"{stem if stem.casefold() == free else free}.csv"
        for stem, free in zip(stems, numbered, strict=True)
    ]
    many_studies.check_folder(arguments, targets)
    return targets


def _line(said: dict[str, Any]) -> str:
    if "error" in said:
        return f"{said['name']} is left out. {said['error']}"
    return f"{said['name']}: {said['headline']}"


def _report(answers: list[dict[str, Any]], overview: Path, arguments: argparse.Namespace) -> None:
    import pandas as pd

    rows = [
        {
            "study": said["name"],
            "table": said["out"].name if "out" in said else None,
            "answer": said.get("headline") or f"Left out. {said['error']}",
            "notes": " ".join(said.get("notes", ())),
        }
        for said in answers
    ]
    output.write_table(pd.DataFrame(rows), overview)
    if arguments.json:
        return output.print_json({"studies": answers, "out": overview})
    output.print_notes(f"{s['name']}: {note}" for s in answers for note in s.get("notes", ()))
    print("\n".join(output.printable(_line(said)) for said in answers))
    print(f"Wrote {overview.name} and the studies' tables to {output.printable(arguments.out)}")
