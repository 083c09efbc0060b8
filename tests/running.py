"""A real Eigenscope server and a real Chromium, for tests and benchmarks."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

ROOT = Path(__file__).resolve().parents[1]
# The headless shell draws no window around the page, and so needs less processor time.
CHROMIUM_NAMES = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "chrome",
)
CHROMIUM_FLAGS = (
    "--enable-unsafe-swiftshader",
    "--disable-quic",
    "--disable-sync",
    # Tabs of one context then share the scripts that they have compiled.
    "--process-per-site",
)


def find_chromium():
    """The browser named by EIGENSCOPE_CHROMIUM or on the PATH; None means Playwright's own."""
    names = (os.environ.get("EIGENSCOPE_CHROMIUM", ""), *CHROMIUM_NAMES)
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium(*flags):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = [*CHROMIUM_FLAGS, *flags]
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=flags)
        try:
            yield browser
        finally:
            browser.close()


@dataclass
class Server:
    process: subprocess.Popen
    address: str
    home: Path
    log: Path

    def url(self, **view):
        joint = "&" if "?" in self.address else "?"
        return f"{self.address}{joint}{urlencode(view)}" if view else self.address


@contextmanager
def server(home, *arguments, command=None, **popen):
    """Run the dashboard on a free port until the block ends, then stop it as Ctrl-C does."""
    command = command or [sys.executable, str(ROOT / "app.py")]
    options = ["--no-browser", "--port", "0", "--home", str(home), *map(str, arguments)]
    with (
        tempfile.TemporaryDirectory() as folder,
        (log := Path(folder, "errors.txt")).open("w") as errors,
        subprocess.Popen(
            [*command, *options], stdout=subprocess.PIPE, stderr=errors, text=True, **popen
        ) as process,
    ):
        try:
            address = re.search(r"https?://\S+", process.stdout.readline())
            assert address, log.read_text()
            yield Server(process, address.group(), Path(home), log)
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(15)
            except subprocess.TimeoutExpired:
                process.kill()
