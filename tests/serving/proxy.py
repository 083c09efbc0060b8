"""A TLS proxy on loopback that strips a path, as the one in docs/storage.md does."""

import subprocess
import threading
from contextlib import contextmanager
from dataclasses import dataclass

import psutil
from werkzeug.exceptions import NotFound
from werkzeug.middleware.http_proxy import ProxyMiddleware
from werkzeug.serving import make_server


@dataclass
class Proxy:
    listener: object
    path: str

    @property
    def url(self):
        return f"https://127.0.0.1:{self.listener.port}{self.path}"

    def forward_to(self, server):
        sockets = psutil.Process(server.process.pid).net_connections()
        port = next(each.laddr.port for each in sockets if each.status == psutil.CONN_LISTEN)
        target = {"target": f"http://127.0.0.1:{port}/", "remove_prefix": True, "host": None}
        self.listener.app = ProxyMiddleware(NotFound(), {self.path: target}, timeout=120)


@contextmanager
def tls_proxy(folder, path):
    files = str(folder / "certificate.pem"), str(folder / "key.pem")
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1"]
    command = ["openssl", *request, "-out", files[0], "-keyout", files[1]]
    subprocess.run(command, check=True, capture_output=True)
    listener = make_server("127.0.0.1", 0, NotFound(), threaded=True, ssl_context=files)
    threading.Thread(target=listener.serve_forever, daemon=True).start()
    try:
        yield Proxy(listener, path)
    finally:
        listener.shutdown()
