"""The `eigenscope` command."""

import argparse
import sys
from importlib import import_module

from core.errors import InputError

COMMANDS: dict[str, str] = {}


def main(argv: list[str] | None = None) -> None:
    words = sys.argv[1:] if argv is None else argv
    name = words[0] if words and words[0] in COMMANDS else None
    command = import_module(f"dashboard.commands.{name or 'serve'}")
    others = "\n".join(f"  {name:<9}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog=f"eigenscope {name}" if name else "eigenscope",
        description=command.__doc__,
        epilog=None if name else f"commands (each has its own --help):\n{others}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    command.configure(parser)
    try:
        command.run(parser.parse_args(words[1:] if name else words))
    except InputError as error:
        sys.exit(f"eigenscope: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
