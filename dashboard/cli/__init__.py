"""The `eigenscope` command: a module per subcommand, with `configure(parser)` and `run(arguments)`.

Heavy imports stay inside `run`, so that `--help` answers at once.
"""

import argparse
import io
import os
import shlex
import sys
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from core.common.errors import InputError
from core.common.read_options import AmbiguousInput
from dashboard.cli.options import flag
from dashboard.cli.output import printable

COMMANDS: dict[str, str] = {
    "embed": "write the samples' coordinates in an embedding",
    "rank": "rank the genes by how well they tell the classes apart",
    "differences": "test every gene between classes or along a number, with adjustments",
    "group": "judge whether a group of samples is real",
    "subtypes": "divide the samples into subtypes, without labels",
    "predict": "classify samples, from a few labels or with a saved classifier",
    "compare": "compare the embeddings on one or more labelled studies",
    "report": "write a self-contained HTML report, or the analysis as .h5ad",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"eigenscope: {printable(message)}. See `{self.prog} --help`.\n")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"eigenscope {version('eigenscope')}")
        parser.exit()


def main(argv: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows has no κ.
        sys.stdout.reconfigure(errors="replace")
    try:
        arguments = parse(sys.argv[1:] if argv is None else argv)
        arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would try to flush once more.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except AmbiguousInput as error:
        sys.exit(f"eigenscope: {printable(_question(error))}")
    except InputError as error:
        sys.exit(f"eigenscope: {printable(error)}")
    except OSError as error:
        reason = f"{error.filename}: {error.strerror}." if error.filename else error
        sys.exit(f"eigenscope: {printable(reason)}")
    except MemoryError:
        sys.exit("eigenscope: Out of memory. Use fewer samples or genes, or a larger machine.")
    except KeyboardInterrupt:
        sys.exit(130)


def parse(words: list[str]) -> argparse.Namespace:
    """The options of the command that `words` name, with the command itself as `run`."""
    name = words[0] if words and words[0] in COMMANDS else None
    command = import_module(f"dashboard.cli.{name or 'serve'}")
    others = "\n".join(f"  {name:<13}{summary}" for name, summary in COMMANDS.items())
    parser = _Parser(
        prog=f"eigenscope {name}" if name else "eigenscope",
        usage=getattr(command, "USAGE", None),
        description=command.__doc__,
        epilog=None if name else f"commands (each has its own --help):\n{others}",
        allow_abbrev=False,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    if name is None:
        meant = get_close_matches(words[0], COMMANDS, 1, 0.7) if words[1:] else []
        if meant and words[0].isalpha() and not Path(words[0]).exists():
            parser.error(f"{words[0]} is no command or file; the nearest command is {meant[0]}")
        parser.add_argument("--version", action=_Version, nargs=0, help="print the version")
    command.configure(parser)
    parser.set_defaults(run=command.run)
    return parser.parse_args(words[1:] if name else words)


def _question(error: AmbiguousInput) -> str:
    """With each answer as the options to add."""

    def typed(name: str, value: object) -> list[str]:
        values = value if isinstance(value, list | tuple) else [value]
        return [w for v in values for w in ([flag(name)] if v is True else [flag(name), str(v)])]

    answers = (
        (choice.label, [word for item in choice.options.items() for word in typed(*item)])
        for choice in error.choices[:8]
    )
    ways = "; ".join(f"{shlex.join(words)} ({label})" for label, words in answers)
    return f"{error.question} Add one of: {ways}."
