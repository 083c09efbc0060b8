import pytest
from werkzeug import Response
from werkzeug.test import Client

from dashboard.web.access import Gate, Site

HERE = "http://127.0.0.1:8050"
PAGE = {"Accept": "text/html"}


def client(**site):
    return Client(Gate(Response("secret"), Site("right", **site), ticket="once"))


@pytest.fixture
def admitted():
    browser = client()
    browser.get("/?token=right", base_url=HERE)
    return browser


@pytest.mark.parametrize("query", ["", "?token=", "?token=wrong", "?token=righ", "?token=é"])
@pytest.mark.parametrize("method", ["GET", "POST", "PUT", "OPTIONS"])
def test_nobody_gets_in_without_the_token(query, method):
    answer = client().open(f"/{query}", method=method, base_url=HERE)
    assert answer.status_code == 403
    assert "secret" not in answer.text and "Set-Cookie" not in answer.headers


def test_the_token_becomes_a_cookie_and_leaves_the_address():
    browser = client()
    answer = browser.get("/?study=a%26b&token=right&label=", base_url=HERE, headers=PAGE)
    assert (answer.status_code, answer.location) == (303, "./?study=a%26b&label=")
    cookie = answer.headers["Set-Cookie"]
    assert cookie.startswith("eigenscope-8050=") and "right" not in cookie
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie
    assert browser.get("/anything", base_url=HERE).text == "secret"


def test_a_cookie_opens_one_port_only(admitted):
    value = admitted.get_cookie("eigenscope-8050", "127.0.0.1").value
    admitted.set_cookie("eigenscope-9000", value, domain="127.0.0.1")
    assert admitted.get("/", base_url="http://127.0.0.1:9000").status_code == 403


def test_the_browsers_ticket_works_once():
    browser = client()
    assert browser.get("/?token=once", base_url=HERE).text == "secret"
    assert browser.get("/", base_url=HERE).text == "secret"
    browser.delete_cookie("eigenscope-8050", domain="127.0.0.1")
    assert browser.get("/?token=once", base_url=HERE).status_code == 403


@pytest.mark.parametrize(
    "host, on_loopback, on_network",
    [
        ("localhost:9999", True, True),
        ("[::1]:8050", True, True),
        ("192.0.2.7:8050", False, True),
        ("Bench:8050", False, True),
        ("other.example:8050", False, False),
        ("127.0.0.1.other.example", False, False),
        ("other.example@127.0.0.1", False, False),
        ("127.0.0.1/other", False, False),
        ("127.0.0.1:port", False, False),
        ("", False, False),
    ],
)
def test_foreign_hosts_are_refused_even_with_the_token(host, on_loopback, on_network):
    for names, expected in [((), on_loopback), (("bench",), on_network)]:
        gate, environ = Gate(Response(), Site("right", names)), {"HTTP_HOST": host}
        answer = Response.from_app(
            gate, environ | {"QUERY_STRING": "token=right", "REQUEST_METHOD": "GET"}
        )
        assert (answer.status_code == 200) == expected


@pytest.mark.parametrize(
    "method, path, headers, allowed",
    [
        ("POST", "/view", {"Origin": HERE, "Sec-Fetch-Site": "same-origin"}, True),
        ("POST", "/view", {"Origin": "http://other.example"}, False),
        ("POST", "/view", {"Origin": "http://127.0.0.1:9000"}, False),
        ("POST", "/view", {"Origin": "null"}, False),
        ("GET", "/_dash-layout", {"Origin": "http://other.example"}, False),
        ("GET", "/", {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "script"}, False),
        ("GET", "/", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}, False),
        ("GET", "/", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, True),
        ("GET", "/export", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, False),
    ],
)
def test_other_pages_may_link_to_us_and_no_more(admitted, method, path, headers, allowed):
    answer = admitted.open(path, method=method, base_url=HERE, headers=headers)
    assert answer.status_code == (200 if allowed else 403)


@pytest.mark.parametrize("host", ["https://lab.example", HERE])
def test_behind_a_proxy_whether_or_not_it_keeps_the_host(host):
    browser = client(public_url="https://Lab.example:443/scope/")
    answer = browser.post("/?token=right", base_url=host, headers={"Origin": "https://lab.example"})
    assert answer.text == "secret"
    assert {"Secure", "Path=/scope/"} <= set(answer.headers["Set-Cookie"].split("; "))


def test_results_are_not_cached_or_framed(admitted):
    headers = admitted.get("/", base_url=HERE).headers
    assert headers["Cache-Control"] == "no-store"
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
