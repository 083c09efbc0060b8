"""Size limits, checked before anything is allocated. Environment variables change them."""

import os

import psutil

from core.common.errors import InputError

DEFAULTS = {
    "upload_bytes": 2 * 10**9,
    "unpacked_bytes": 8 * 10**9,
    "samples": 500_000,
    "features": 1_000_000,
}


def limit(name: str) -> int:
    """The limit in force: `EIGENSCOPE_MAX_<NAME>` if set, else the default."""
    setting = os.environ.get(_variable(name))
    try:
        return int(float(setting)) if setting else DEFAULTS[name]
    except (ValueError, OverflowError):
        raise InputError(f"{_variable(name)} must be a number, not {setting!r}.") from None


def require_within(name: str, amount: int, what: str) -> None:
    """Refuse `what` (such as "counts.csv") if `amount` is past the limit called `name`."""
    allowed = limit(name)
    if amount <= allowed:
        return
    if name.endswith("bytes"):
        unpacked = " once unpacked" if name == "unpacked_bytes" else ""
        found = f"is {format_bytes(amount)} ({amount:,} bytes){unpacked}"
        most = format_bytes(allowed)
    else:
        found, most = f"has {amount:,} {name}", f"{allowed:,}"
    raise InputError(f"{what} {found}; the limit is {most}. Set {_variable(name)} to raise it.")


def require_memory(needed: int, what: str) -> None:
    """Refuse `what` if it needs more bytes than are available."""
    if needed > (free := free_memory()):
        raise InputError(
            f"{what} needs about {format_bytes(needed)} of memory, and {format_bytes(free)} is "
            "free. Use fewer samples or genes, or a larger machine."
        )


def free_memory() -> int:
    """Bytes this process can still take, under any cap on its address space."""
    free = psutil.virtual_memory().available
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        cap, _ = process.rlimit(psutil.RLIMIT_AS)
        if cap != psutil.RLIM_INFINITY:
            free = min(free, cap - process.memory_info().vms)
    return max(free, 0)


def format_bytes(size: float) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale:
            return f"{size / scale:,.1f} {unit}"
    return f"{size:.0f} bytes"


def _variable(name: str) -> str:
    return f"EIGENSCOPE_MAX_{name.upper()}"
