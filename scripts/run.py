"""Install Eigenscope into `.venv` if need be, then open the dashboard or run the tests.

python3 scripts/run.py [ARGUMENTS]               the `eigenscope` command
python3 scripts/run.py test [ARGUMENTS]          pytest on every core, browser tests included
python3 scripts/run.py test quick [ARGUMENTS]    the same without browser tests and slow ones
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

OLDEST_PYTHON = (3, 11)
ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def main(arguments: list[str]) -> None:
    if sys.version_info < OLDEST_PYTHON and not PYTHON.exists():
        # macOS comes with 3.9, and a `.venv` made with it would fail under a newer Python too.
        sys.exit("Eigenscope needs Python 3.11 or later. Install it from python.org and try again.")
    if arguments[:1] == ["test"]:
        test(arguments[1:])
    else:
        install("")
        hand_over(str(ROOT / "app.py"), *arguments)


def test(arguments: list[str]) -> None:
    install("test")
    if arguments[:1] == ["quick"]:
        arguments = ["-m", "not (browser or slow)", *arguments[1:]]
    else:
        get_chromium()
    os.chdir(ROOT)
    # Tests start many processes, and without stored bytecode each compiles all that it imports.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # Each core has its worker already.
    for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    hand_over("-m", "pytest", "--numprocesses=logical", "--dist=worksteal", *arguments)


def install(extra: str) -> None:
    """Does nothing once these dependencies are in place."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()[:16]
    stamp = ENVIRONMENT / f"installed-{extra}-{wanted}"
    if stamp.exists():
        return
    print("Installing Eigenscope into .venv; this takes a minute or two, once.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet"]
    subprocess.run([*pip, "--editable", f"{ROOT}[{extra}]" if extra else str(ROOT)], check=True)
    if not extra:
        # Without wheels, numba would be built from source, slowly and mostly in vain.
        umap = [*pip, "--only-binary=numba,llvmlite", "--editable", f"{ROOT}[umap]"]
        if subprocess.run(umap, capture_output=True).returncode:
            print("UMAP could not be installed here. Everything else works.", file=sys.stderr)
    stamp.touch()


def get_chromium() -> None:
    """Use an installed Chromium; else Debian's, where we may install it; else Playwright's."""
    sys.path.insert(0, str(ROOT))
    from tests.running import find_chromium

    if find_chromium():
        return
    if Path("/etc/debian_version").exists() and os.geteuid() == 0:
        subprocess.run(["apt-get", "update", "-qq"], check=False)
        packages = ["--no-install-recommends", "chromium-headless-shell", "fonts-dejavu-core"]
        subprocess.run(["apt-get", "install", "-y", "-qq", *packages], check=False)
    if not find_chromium():
        subprocess.run([PYTHON, "-m", "playwright", "install", "chromium"], check=True)


def hand_over(*arguments: str) -> None:
    if os.name == "nt":
        # Ctrl-C reaches both processes. This one must wait, or it would kill the other as it stops.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call([PYTHON, *arguments]))
    os.execv(PYTHON, [str(PYTHON), *arguments])


if __name__ == "__main__":
    main(sys.argv[1:])
