"""The picture that shows while the server is still loading."""

import sys

import numpy as np
from playwright.sync_api import expect

from core.analysis.record import Record
from core.examples import load_example
from dashboard.storage.store import Store
from tests import running
from tests.browser.driver import Dashboard

# The server starts as usual, but each of two stages waits for a file that the test makes.
HELD_UP = """import sys, time, pathlib, dashboard.cli, dashboard.web.front as front
def after(name, then):
    def held(*arguments):
        while not pathlib.Path(sys.argv[-1], name).exists():
            time.sleep(0.02)
        return then(*arguments)
    return held
front.start_worker = after("asked", front.start_worker)
front.import_module = after("seen", front.import_module)
dashboard.cli.main()"""
# Keeps the sketch's pixels, since it gives way to Plotly's picture at once.
KEEP_SKETCH = """const put = CanvasRenderingContext2D.prototype.putImageData;
CanvasRenderingContext2D.prototype.putImageData = function (image, ...rest) {
  window.sketch ??= image;
  put.call(this, image, ...rest);
}"""
# The sketch's colour at each place where Plotly has since put a sample, and that sample's own.
COLOURS = """async () => {
  const main = document.querySelector("script[type=module][src]").src;
  const {multiply, projected, scaling} = await import(new URL("explore/geometry.js", main));
  const plot = document.querySelector("#opening div.plot");
  const {glplot, dataScale} = plot._fullLayout.scene._scene;
  const {model, view, projection} = glplot.cameraParams;
  const [w, h] = [sketch.width / 2, sketch.height / 2];
  const m = [scaling([w, -h, 1], [w, h, 0]), projection, view, model, scaling(dataScale)];
  return plot.data.flatMap(trace => {
    const {x, y} = projected(m.reduce(multiply), trace);
    return Array.from(x, (_, i) => {
      const at = 4 * (Math.round(y[i]) * sketch.width + Math.round(x[i]));
      const hex = [...sketch.data.slice(at, at + 3)].map(v => v.toString(16).padStart(2, "0"));
      return [`#${hex.join("")}`, trace.marker.color.toLowerCase()];
    });
  });
}"""


def test_the_saved_view_is_drawn_before_dash_and_becomes_the_eigenplot(browser, tmp_path):
    camera = {"eye": {"x": -1.4, "y": 1.0, "z": 0.9}, "center": {"x": 0, "y": 0.1, "z": 0}}
    view = {"label": "tumour type", "method": "isomap", "kappa": 7, "camera": camera}
    Store(tmp_path).add(Record.of(load_example("khan"), "Tumours"), view)
    held_up = [sys.executable, "-c", HELD_UP]
    with running.server(tmp_path, command=held_up, cwd=running.ROOT) as server:
        dashboard = Dashboard(browser, server)
        page = dashboard.page
        page.add_init_script(KEEP_SKETCH)
        try:
            page.goto(server.url(), wait_until="commit")
            expect(page.locator("#opening")).to_contain_text("Eigenscope is starting")
            (tmp_path / "asked").touch()
            expect(page.locator("#opening h2")).to_have_text("Isomap, κ = 7")
            expect(page.locator("#opening > canvas")).to_have_count(0)
            sketched, drawn = np.transpose(page.evaluate(COLOURS))
        finally:
            for stage in ("asked", "seen"):
                (tmp_path / stage).touch()
        # A few samples lie behind one of another class.
        assert len(drawn) == 83 and np.mean(sketched == drawn) > 0.9
        assert np.mean(sketched == drawn[::-1]) < 0.5
        dashboard.painted()
        expect(page.locator("#opening")).to_have_count(0)
        assert page.locator("#stage > #plot-3d.plot canvas").count()
        expect(page.locator("#study")).to_contain_text("Tumours")
        dashboard.lasso_around(range(83))
        assert len(dashboard.selected()) == 83
        dashboard.close()
        assert dashboard.faults == [] and "Traceback" not in server.log.read_text()
