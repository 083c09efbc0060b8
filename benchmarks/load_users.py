"""The two kinds of user in `benchmarks.load`."""

import base64
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from core.analysis.masks import pack_mask
from core.embeddings import METHODS
from tests import running
from tests.browser.driver import Dashboard, retype
from tests.serving.visitor import Visitor

_PATIENCE_SECONDS = 180
_SELECT = """chosen => eigenscope.selection.choose(
    Uint8Array.from({length: eigenscope.plot.answer().studySize}, (_, i) => chosen.includes(i)))"""


class Plot(NamedTuple):
    """`across` is where each sample was drawn, from left to right."""

    method: str
    kappa: int
    across: list[float]


class BrowserUser:
    def __init__(self, dashboard: Dashboard) -> None:
        self._dashboard, self._page, self.faults = dashboard, dashboard.page, dashboard.faults

    def plot(self, first: str, method: str, kappa: int) -> Plot:
        """Asks for `first` and, without waiting, for `method`, which must be the one to stay."""
        self._page.click(f"[data-method={first}]")
        self._page.evaluate("kappa => eigenscope.set('kappa', {value: kappa})", kappa)
        self._page.click(f"[data-method={method}]")
        about = METHODS[method]
        title = f"{about.title}, κ = {kappa}" if about.uses_kappa else about.title
        self._page.locator("#stage[data-state=painted]").get_by_text(title, exact=True).wait_for()
        return Plot(method, kappa, [x for _, (x, _) in sorted(self._dashboard.positions().items())])

    def save_group(self, name: str, members: list[int]) -> None:
        self._page.evaluate(_SELECT, members)
        retype(self._page.locator("#selection-name"), name)
        self._page.keyboard.press("Enter")
        self._page.locator("#selection-groups").get_by_text(name, exact=True).wait_for()


class ScriptUser:
    """Sends the requests that the page does."""

    def __init__(self, server: Any, study: str) -> None:
        self._visitor, self._study = Visitor(server.address), study
        self._page = secrets.token_hex(8)
        self.faults: list[str] = []

    def plot(self, first: str, method: str, kappa: int) -> Plot:
        for name in (first, method):
            view = {"method": name, "kappa": kappa, "dims": 2, "colour": ""}
            answer = self._ask("explore/plot", view=view, page=self._page)
        self._post("view", view | {"study": self._study})
        across = base64.b64decode(answer["figure"]["data"][0]["x"]["bdata"])
        return Plot(method, kappa, np.frombuffer(across, np.float32).tolist())

    def save_group(self, name: str, members: list[int]) -> None:
        selection = {"mask": pack_mask(np.array(members), max(members) + 1)}
        self._ask("edits/selection", details={"call": ["save", name], "selection": selection})

    def _ask(self, path: str, **question: Any) -> Any:
        return self._post(path, {"scope": {"study": self._study}, **question})

    def _post(self, path: str, body: dict[str, Any]) -> Any:
        answer = self._visitor.post(path, body)
        self.faults += [answer["error"]] if "error" in answer else []
        return answer


@contextmanager
def _browser(server: Any, study: str) -> Iterator[BrowserUser]:
    with running.chromium() as browser:
        dashboard = Dashboard(browser, server, patience=_PATIENCE_SECONDS)
        yield BrowserUser(dashboard.open(study=study, dims=2))


@contextmanager
def _script(server: Any, study: str) -> Iterator[ScriptUser]:
    yield ScriptUser(server, study)


USERS = {"browsers": _browser, "scripts": _script}
