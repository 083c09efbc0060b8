"""Waitress in front of the gate."""

import logging
import socket
from typing import Any

import waitress
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error
from werkzeug import Request

from core.common.limits import limit
from dashboard.web.access import Gate

# A refused body up to this size is read, so that its sender is sure to get the reason.
_SMALL_BODY = 2**16


class _Forbidden(Error):
    code, reason = 403, "Forbidden"


def create_server(gate: Gate, listener: socket.socket) -> Any:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server: Any = waitress.create_server(
        gate,
        sockets=[listener],
        threads=16,
        connection_limit=200,
        asyncore_use_poll=True,
        max_request_body_size=max(limit("upload_bytes"), 2**24) + 1,
        recv_bytes=2**20,
        ident="Eigenscope",
    )
    server.channel_class = _checking_channel(gate)
    return server


def _checking_channel(gate: Gate) -> type:
    """Waitress stores a whole body before the app sees the request, so we ask the gate first."""

    class Parser(HTTPRequestParser):
        def parse_header(self, header_plus: bytes) -> None:
            super().parse_header(header_plus)
            large = self.chunked or self.content_length > _SMALL_BODY
            if large and (reason := gate.refusal(_headers_only(self))):
                self.error, self.completed, self.expect_continue = _Forbidden(reason), True, False

    class Channel(HTTPChannel):
        parser_class = Parser

    return Channel


def _headers_only(parser: Any) -> Request:
    line = {"REQUEST_METHOD": parser.command, "PATH_INFO": parser.path}
    headers = {f"HTTP_{name}": value for name, value in parser.headers.items()}
    return Request(line | {"QUERY_STRING": parser.query} | headers, shallow=True)
