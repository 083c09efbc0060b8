"""The dashboard as a user handles it: real clicks, keys and mouse paths."""

import numpy as np
from playwright.sync_api import expect

from dashboard.storage.store import Store

POSITIONS = """() => {
  const {x, y, samples} = eigenscope.plot.onScreen();
  const {left, top} = document.getElementById("stage").getBoundingClientRect();
  return Array.from(samples, (sample, i) => [sample, x[i] + left, y[i] + top]);
}"""
TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
# The page has no globals. This lends its modules to tests and benchmarks as `eigenscope`, and
# turns changes of its store into events.
PROBE = """window.paints = 0;
addEventListener("DOMContentLoaded", async () => {
  const main = document.querySelector("script[type=module][src]");
  if (!main) return;
  const names = ["common/store", "common/dash", "common/dom", "shell/view", "explore/plot",
    "selection/selection"];
  const [{state, watch}, {set}, {byId}, {updateView}, plot, selection] =
    await Promise.all(names.map(name => import(new URL(`${name}.js`, main.src))));
  const view = {all: () => state.view, update: updateView};
  window.eigenscope = {set, byId, plot, selection, view};
  watch("painted", () => paints++);
  for (const key of ["painted", "ranked", "selection"]) {
    watch(key, () => document.dispatchEvent(new Event(`eigenscope:${key}`)));
  }
});"""


def retype(box, text):
    """Click into a text box and type over what it holds, key by key."""
    box.click()
    keyboard = box.page.keyboard
    keyboard.press("ControlOrMeta+a")
    keyboard.type(text) if text else keyboard.press("Delete")


def point_at(target, steps=5):
    """Move the pointer onto `target` in a line, crossing whatever lies between."""
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    target.page.mouse.move(*middle, steps=steps)


class Dashboard:
    """`page` is Playwright's. Script errors and requests to other hosts collect in `faults`.

    The page is a new tab of `context`, or else of a context of its own, with an empty cache.
    """

    def __init__(self, browser, server, size=(1366, 768), dark=False, patience=90, context=None):
        self.server, self.faults = server, []
        self.context = context or browser.new_context()
        self.page = self.context.new_page()
        self.close = self.page.close if context else self.context.close
        self.page.set_viewport_size({"width": size[0], "height": size[1]})
        self.page.emulate_media(color_scheme="dark" if dark else "light")
        self.page.set_default_timeout(patience * 1000)
        self.page.add_init_script(PROBE)
        self.page.on("pageerror", lambda error: self.faults.append(error.stack or str(error)))
        self.page.on("console", self._note_console)
        self.page.on("request", self._note_request)
        expect.set_options(timeout=patience * 1000)

    def open(self, **view):
        self.page.goto(self.server.url(**view))
        self.page.wait_for_selector("main.shown > *")
        if self.page.locator("#explore-tab.shown").count():
            self.painted()
        return self

    def painted(self, after=0):
        # By default Playwright asks at every frame, and so has an idle page draw 60 a second.
        self.page.wait_for_function("count => window.paints > count", arg=after, polling=30)

    def repainting(self, action):
        """Do `action`, and wait for the plot that follows."""
        before = self.page.evaluate("paints")
        action()
        self.painted(before)

    def tab(self, title):
        self.page.get_by_role("tab", name=title).click()
        self.page.wait_for_selector(f"#{title.lower()}-tab.shown > *")

    def choose(self, dropdown, option):
        self.page.click(f"#{dropdown}")
        self.page.locator(".dash-dropdown-content").get_by_text(option, exact=True).click()

    def switch_to(self, study):
        """Tests share a server, and a menu of over 100 studies draws only those in view."""
        self.page.click("#study")
        menu = self.page.locator(".dash-dropdown-content")
        menu.wait_for()
        if (search := menu.locator("input[type=search]")).count():
            search.press_sequentially(study)
        menu.get_by_text(study, exact=True).click()

    def press(self, segmented, option):
        self.page.locator(f"#{segmented} label").filter(
            has=self.page.get_by_text(option, exact=True)
        ).click()

    def upload(self, zone, *paths):
        with self.page.expect_file_chooser() as chooser:
            self.page.locator(f"[data-upload={zone}] [data-action=pickFiles]").first.click()
        chooser.value.set_files(paths)

    def drag(self, path, steps=2):
        self.page.mouse.move(*path[0])
        self.page.mouse.down()
        for point in path[1:]:
            self.page.mouse.move(*point, steps=steps)
        self.page.mouse.up()

    def move_camera(self, turn, zoom):
        """Drag from the middle of the plot, scroll, and wait until the view is still."""
        self.page.click("#tool-move")
        box = self.page.locator("#stage").bounding_box()
        start = np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])
        self.drag([start, start + turn], steps=3)
        # Plotly scales a scroll by the time since its last frame, which is long while it turns.
        self.still()
        self.page.mouse.wheel(0, zoom)
        self.page.mouse.move(5, 300)
        self.still()

    def still(self):
        last = None
        while (now := self.page.evaluate("eigenscope.plot.transform()")) != last:
            last = now
            self.page.wait_for_timeout(300)
            # On a busy machine that time can pass without a frame, in which nothing moves.
            self.page.evaluate(TWO_FRAMES)

    def positions(self):
        """Sample -> its pixel in the window."""
        return {int(sample): (x, y) for sample, x, y in self.page.evaluate(POSITIONS)}

    def lasso(self, path, tool="lasso"):
        self.page.click(f"#tool-{tool}")
        self.drag([tuple(map(float, point)) for point in path])

    def lasso_around(self, samples, margin=6):
        from scipy.spatial import ConvexHull

        positions = self.positions()
        turns = np.exp(2j * np.pi * np.arange(6) / 6) * margin
        ring = np.array(
            [(x + t.real, y + t.imag) for x, y in map(positions.get, samples) for t in turns]
        )
        self.lasso(ring[ConvexHull(ring).vertices])

    def study(self):
        return self.page.evaluate("eigenscope.view.all().study")

    def stored(self):
        """The study's record, once the page says that all is saved."""
        expect(self.page.locator("#saved")).to_have_text("Saved")
        return Store(self.server.home).load(self.study())

    def edit_group(self, name, action):
        """Press one of the buttons that a saved group's Edit unfolds."""
        opener = self.page.get_by_role("button", name=f"Edit {name}")
        if opener.get_attribute("aria-expanded") != "true":
            opener.click()
        row = self.page.locator(".selection-group").filter(has=opener)
        row.get_by_role("button", name=action, exact=True).click()

    def selected(self):
        return set(np.flatnonzero(self.page.evaluate("[...eigenscope.selection.mask() ?? []]")))

    def _note_console(self, message):
        if message.type == "error":
            self.faults.append(message.text)

    def _note_request(self, request):
        if not request.url.startswith(("http://127.0.0.1:", "blob:", "data:")):
            self.faults.append(f"outside request: {request.url}")
