"""The apostrophe that keeps a spreadsheet from running a CSV cell as a formula, and its removal."""

import re
from collections.abc import Iterable

# A cell that itself begins with apostrophes gets one more, so that removal gives it back whole.
_START = r"(?='*(?:\s*[=+\-@]|[\t\r]))"
NEEDS_GUARD = rf"^{_START}(?![+-]?\d*\.?\d*(?:[eE][+-]?\d+)?$)"
_GUARD = re.compile(f"'{_START}")


def may_need_guard(cells: Iterable[str]) -> bool:
    """A quick look at the first letters, which clears most columns."""
    return any(first in "'=+-@" or first.isspace() for first in {c[0] for c in cells if c})


def unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _GUARD.match(cell) else cell
