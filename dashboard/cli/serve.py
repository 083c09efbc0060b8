"""Open the Eigenscope dashboard, on FILE if one is given. The same files resume their study."""

import argparse
import errno
import os
import secrets
import signal
import socket
import sys
import threading
import webbrowser
from _thread import interrupt_main
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs

from core.common.errors import InputError
from dashboard.cli import options
from dashboard.cli.output import progress
from dashboard.loading import for_good, loading_libraries
from dashboard.storage.home import open_home, read_token

USAGE = "%(prog)s [FILE] [--samples SHEET] [options]\n       %(prog)s COMMAND FILE [options]"
DEFAULT_PORT = 8050
LOOPBACK = "127.0.0.1"
_EVERY_ADDRESS = ("0.0.0.0", "::")


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_files(parser, nargs="?")
    server = parser.add_argument_group("serving")
    server.add_argument(
        "--port", type=_port, metavar="N", help=f"default: {DEFAULT_PORT}, or a free one if busy"
    )
    server.add_argument("--no-browser", action="store_true", help="only print the address")
    server.add_argument(
        "--home",
        type=lambda text: Path(text).expanduser(),
        metavar="DIR",
        default=platformdirs.user_data_path("eigenscope"),
        help="where studies are kept (default: %(default)s)",
    )
    server.add_argument(
        "--host",
        default=LOOPBACK,
        metavar="ADDRESS",
        help="listen on this address, always with the token (default: this computer only)",
    )
    server.add_argument(
        "--public-url", type=_url, metavar="URL", help="the address of a proxy that stands in front"
    )
    options.add_reading(parser)


def run(arguments: argparse.Namespace) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with _listen(arguments.host, arguments.port) as listener:
        open_home(arguments.home)
        token, ticket = read_token(arguments.home), secrets.token_hex(24)
        study = _add_study(arguments)
        # The socket already queues requests, so the browser starts while the libraries load.
        address = f"{_address(arguments, listener)}?{f'study={study}&' if study else ''}token="
        print(f"Eigenscope is at {address}{token}\nPress Ctrl-C to stop.", flush=True)
        if not arguments.no_browser:
            threading.Thread(target=webbrowser.open, args=(address + ticket,), daemon=True).start()
        _serve(arguments, listener, token, ticket)


def _serve(arguments: argparse.Namespace, listener: socket.socket, token: str, ticket: str) -> None:
    with for_good():
        from dashboard.web.access import Gate, Site
        from dashboard.web.front import Front
        from dashboard.web.server import create_server

    site = Site(token, _network_names(arguments.host), arguments.public_url)
    if site.names and site.public_url is None:
        print("Traffic on the network is not encrypted; see --public-url.", file=sys.stderr)
    front = Front()
    server = create_server(Gate(front, site, ticket), listener)
    with (
        _private_files(),
        ExitStack() as cleanup,
        ThreadPoolExecutor(1) as loader,
        suppress(KeyboardInterrupt),
    ):
        loader.submit(front.load, arguments.home, site.path, cleanup)
        # A failure to load stops the server as Ctrl-C would, and is then raised here.
        front.app.add_done_callback(lambda app: interrupt_main() if app.exception() else None)
        server.run()
    if front.app.done():
        front.app.result()


def _add_study(arguments: argparse.Namespace) -> str | None:
    if arguments.file is None:
        if arguments.samples or arguments.genes or options.reading(arguments):
            raise InputError("Name the FILE that these options describe.")
        return None
    with progress("Reading"), _private_files():
        with loading_libraries():
            from dashboard.cli.study import resume_or_add

        return resume_or_add(arguments)


@contextmanager
def _private_files() -> Iterator[None]:
    """Covers what libraries write too. Not set for good, since the browser would inherit it."""
    usual = os.umask(0o077)
    try:
        yield
    finally:
        os.umask(usual)


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, DEFAULT_PORT if port is None else port), family=family)
    except OSError as error:
        # Windows reserves whole ranges of ports, and refuses them with WSAEACCES.
        reserved = port is None and error.errno == 10013
        if error.errno != errno.EADDRINUSE and not reserved:
            raise InputError(f"Cannot listen on {host}: {error.strerror}.") from error
        if port is not None:
            raise InputError(f"Port {port} is in use. Choose another with --port.") from error
    return _listen(host, 0)


def _address(arguments: argparse.Namespace, listener: socket.socket) -> str:
    host = socket.gethostname() if arguments.host in _EVERY_ADDRESS else arguments.host
    host = f"[{host}]" if ":" in host else host
    return arguments.public_url or f"http://{host}:{listener.getsockname()[1]}/"


def _network_names(host: str) -> tuple[str, ...]:
    if host in (LOOPBACK, "::1", "localhost"):
        return ()
    names = (socket.gethostname(), socket.getfqdn()) if host in _EVERY_ADDRESS else (host,)
    return tuple(name.lower() for name in names)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def _url(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query:
        raise argparse.ArgumentTypeError(f"{text!r} is not like https://lab.example.org/")
    return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}/"
