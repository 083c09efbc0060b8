"""Open the Eigenscope dashboard, on FILE if one is given."""

import argparse
import errno
import logging
import socket
import threading
import webbrowser
from contextlib import closing
from pathlib import Path

import platformdirs

DEFAULT_PORT = 8050


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="an expression matrix")
    parser.add_argument("--samples", type=Path, metavar="SHEET", help="its sample sheet")
    parser.add_argument(
        "--port", type=int, metavar="N", help=f"default: {DEFAULT_PORT}, or any free port"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument(
        "--home",
        type=Path,
        metavar="DIR",
        default=platformdirs.user_data_path("eigenscope"),
        help="where studies are kept (default: %(default)s)",
    )


def run(arguments: argparse.Namespace) -> None:
    listener = _listen("127.0.0.1", arguments.port)
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
    if arguments.file is None:
        # The socket already queues requests, so the browser starts while the libraries load.
        _announce(address, arguments)

    import waitress

    from core.limits import limit
    from dashboard.app import create_app
    from dashboard.opening import add_files
    from dashboard.services import Services

    with closing(Services(arguments.home)) as services:
        if arguments.file is not None:
            study = add_files(services.store, arguments.file, arguments.samples)
            _announce(f"{address}?study={study}", arguments)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        waitress.create_server(
            create_app(services).server,
            sockets=[listener],
            threads=16,
            max_request_body_size=limit("upload_bytes") + 1,
            recv_bytes=2**20,
        ).run()


def _listen(host: str, port: int | None) -> socket.socket:
    try:
        return socket.create_server((host, DEFAULT_PORT if port is None else port), backlog=128)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        return socket.create_server((host, 0), backlog=128)


def _announce(address: str, arguments: argparse.Namespace) -> None:
    print(f"Eigenscope is at {address}\nPress Ctrl-C to stop.", flush=True)
    if not arguments.no_browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
