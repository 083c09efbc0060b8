from dataclasses import replace

import pytest

from core.analysis.record import Record
from core.examples import load_example
from dashboard.storage.store import Store
from tests import running
from tests.browser.driver import Dashboard

# A test's page is gone before optimising its code, or collecting its garbage, has paid off.
# A script that is parsed while it arrives is parsed anew by each page, though the process has it.
SHORT_LIVED_PAGES = (
    "--js-flags=--no-turbofan --no-maglev --no-flush-bytecode --single-threaded-gc"
    " --min-semi-space-size=64 --max-semi-space-size=64 --initial-old-space-size=1000"
    " --no-script-streaming"
)
# Dash takes an empty answer to mean that nothing has changed.
NO_BACKGROUND_JOBS = """{
  const ask = fetch, jobs = /"output":"[^"]*(search|suggestions|kappa-curve)-status/;
  window.fetch = async (url, options) =>
    jobs.test(options?.body) ? new Response(null, {status: 204}) : ask(url, options);
}"""


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in getattr(item, "fixturenames", ()):
            item.add_marker("browser")


@pytest.fixture(scope="package")
def browser():
    with running.chromium(SHORT_LIVED_PAGES) as chromium:
        yield chromium


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with running.server(tmp_path_factory.mktemp("home")) as started:
        yield started


@pytest.fixture(scope="package")
def idle_tab(browser, server):
    """Keeps the tabs' process alive between tests, so that Plotly is compiled only once."""
    with browser.new_context() as context:
        tab = context.new_page()
        tab.goto(server.address.replace("/?", "/assets/icon.svg?"))
        yield tab


@pytest.fixture
def no_background_jobs():
    """Has `open_study` show Explore without its search for groups and its κ curve.

    They cost a second or two for each new study, which a test that looks at neither can save.
    """


@pytest.fixture
def open_study(browser, server, idle_tab, request):
    """`open_study(study or example key, **view)` shows a fresh copy; any fault fails the test."""
    opened, logged = [], len(server.log.read_text())

    def open_study(study="khan", size=(1366, 768), dark=False, groups=(), **view):
        name = study if isinstance(study, str) else "Test study"
        study = load_example(study) if isinstance(study, str) else study
        opened.append(dashboard := Dashboard(browser, server, size, dark, context=idle_tab.context))
        if "no_background_jobs" in request.fixturenames:
            dashboard.page.add_init_script(NO_BACKGROUND_JOBS)
        record = replace(Record.of(study, name), groups=list(groups))
        return dashboard.open(study=Store(server.home).add(record), **view)

    yield open_study
    faults = [fault for dashboard in opened for fault in dashboard.faults]
    for dashboard in opened:
        dashboard.close()
    idle_tab.evaluate("localStorage.clear()")
    errors = server.log.read_text()[logged:]
    assert "Traceback" not in errors, errors
    assert faults == []
