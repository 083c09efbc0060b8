"""Who gets in: the holder of the token, at one of our own addresses, from our own pages."""

import hmac
import ipaddress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode, urlsplit

from werkzeug import Request, Response
from werkzeug.datastructures import Headers
from werkzeug.http import dump_cookie
from werkzeug.utils import redirect

_COOKIE_SECONDS = 30 * 24 * 3600
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")

_NO_TOKEN = (
    "This Eigenscope is private. Open the full address that it printed when it started, "
    "the one that ends in ?token=..."
)
_FOREIGN_HOST = (
    "Eigenscope does not answer under this name. Use the address that it printed, "
    "or start it with --public-url if it stands behind a proxy."
)
_FOREIGN_PAGE = (
    "Eigenscope answers its own pages only. If it stands behind a proxy, "
    "start it with --public-url."
)
# Nothing may come from, or go to, another address. Plotly's WebGL code needs eval.
_CONTENT_RULES = (
    "default-src 'self' data: blob:",
    "script-src 'self' 'unsafe-eval'",
    "style-src 'self' 'unsafe-inline'",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_CONTENT_RULES),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


@dataclass(frozen=True)
class Site:
    """Where we are served. `names` are host names besides loopback's, given with `--host`."""

    token: str
    names: tuple[str, ...] = ()
    public_url: str | None = None

    @property
    def path(self) -> str:
        return urlsplit(self.public_url or "/").path

    @property
    def public_origin(self) -> str | None:
        if self.public_url is None:
            return None
        scheme, host, *_ = urlsplit(self.public_url)
        return f"{scheme}://{host.lower()}".removesuffix(":443" if scheme == "https" else ":80")

    def answers_to(self, name: str) -> bool:
        if name in (*_LOOPBACK_NAMES, *self.names, urlsplit(self.public_url or "").hostname):
            return True
        # DNS rebinding needs a name, so on a network any numeric address is safe.
        return bool(self.names) and _is_address(name)


class Gate:
    """WSGI middleware. `ticket` admits one browser once: other users can see a command line."""

    def __init__(self, app: Any, site: Site, ticket: str | None = None) -> None:
        self._app, self._site = app, site
        self._tickets = {ticket} if ticket else set()

    def refusal(self, request: Request) -> str | None:
        """Why `request` is turned away, judged from its headers alone."""
        host = _host(request)
        if host is None or not self._site.answers_to(host[0]):
            return _FOREIGN_HOST
        if not self._from_own_page(request):
            return _FOREIGN_PAGE
        name, value = self._cookie(request)
        if self._brings_token(request) or _same(request.cookies.get(name, ""), value):
            return None
        return _NO_TOKEN

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Any:
        request, app = Request(environ, populate_request=False, shallow=True), self._app
        added = dict(_HEADERS)
        if reason := self.refusal(request):
            app = Response(f"{reason}\n", 403)
        elif "token" in request.args:
            added["Set-Cookie"] = self._cookie_header(request)
            self._tickets.discard(request.args["token"])
            if request.path == "/" and "text/html" in request.headers.get("Accept", ""):
                app = redirect(_without_token(request), 303)

        def start(status: str, given: list[tuple[str, str]], *error: Any) -> Any:
            headers = Headers([*given, *added.items()])
            # Results must not be left in the browser's disk cache; scripts set their own lifetime.
            headers.setdefault("Cache-Control", "no-store")
            return start_response(status, headers.to_wsgi_list(), *error)

        return app(environ, start)

    def _from_own_page(self, request: Request) -> bool:
        own = (None, f"http://{request.headers['Host']}", self._site.public_origin)
        if request.headers.get("Origin") not in own:
            return False
        # Another port of this host counts as the same site, and so is sent our cookie.
        if request.headers.get("Sec-Fetch-Site") in (None, "none", "same-origin"):
            return True
        followed_link = request.headers.get("Sec-Fetch-Dest") == "document"
        return followed_link and request.method == "GET" and request.path == "/"

    def _brings_token(self, request: Request) -> bool:
        given = request.args.get("token", "")
        return any(_same(given, known) for known in (self._site.token, *self._tickets))

    def _cookie(self, request: Request) -> tuple[str, str]:
        """Browsers share cookies between ports, so each port has its own name and value."""
        _, port = _host(request) or ("", None)
        name = f"eigenscope-{port or 'proxy'}"
        return name, hmac.new(self._site.token.encode(), name.encode(), "sha256").hexdigest()

    def _cookie_header(self, request: Request) -> str:
        return dump_cookie(
            *self._cookie(request),
            max_age=_COOKIE_SECONDS,
            path=self._site.path,
            secure=(self._site.public_url or "").startswith("https:"),
            httponly=True,
            samesite="Lax",
        )


def _host(request: Request) -> tuple[str, int | None] | None:
    text = request.headers.get("Host", "")
    try:
        parts = urlsplit(f"//{text}")
        plain = parts.netloc == text and "@" not in text
        return (parts.hostname, parts.port) if plain and parts.hostname else None
    except ValueError:
        return None


def _without_token(request: Request) -> str:
    rest = [pair for pair in request.args.items(multi=True) if pair[0] != "token"]
    return f"./?{urlencode(rest)}" if rest else "./"


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def _same(given: str, known: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), known.encode())
