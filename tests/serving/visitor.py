"""A plain HTTP client that keeps cookies, for a server from `tests.running`."""

import json
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener


class Visitor:
    def __init__(self, address):
        self.address = address
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        self.get(address)

    def get(self, path, headers=None, content=None):
        request = Request(urljoin(self.address, path), content, headers or {})
        with self.opener.open(request, timeout=120) as answer:
            return answer.read()

    def post(self, path, body):
        headers = {"Content-Type": "application/json"}
        return json.loads(self.get(path, headers, json.dumps(body).encode()))
