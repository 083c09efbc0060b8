"""Work that the page must not do. It is counted, not timed."""

import json

import pytest

from dashboard.resources import ASSETS
from tests.browser.driver import TWO_FRAMES, retype
from tests.browser.studies import blobs

CARD = "<div><span><b>a</b></span><svg><g><text>a</text></g></svg></div>"
TAB = f"""<style>#tab:has(.failed) .result {{ display: none; }}</style>
<main id="tab"><svg id="figure" class="result"></svg>{CARD * 100}</main>"""
DRAW = """() => {
  const figure = document.getElementById("figure");
  figure.append(document.createElementNS(figure.namespaceURI, "text"));
  return document.body.offsetHeight;
}"""

NOTICES = """() => {
  const [store] = dash_stores;
  const count = act => {
    let notices = 0;
    const stop = store.subscribe(() => notices++);
    act();
    stop();
    return notices;
  };
  return [() => store.dispatch({type: "nothing"}), () => eigenscope.set("renamed", {data: []})]
    .map(count);
}"""

FRAMES_ASKED = """async () => {
  const ask = requestAnimationFrame;
  let asked = 0;
  window.requestAnimationFrame = task => (asked++, ask(task));
  for (let frame = 0; frame < 10; frame++) await new Promise(ask);
  window.requestAnimationFrame = ask;
  return asked;
}"""

COUNT_DRAWS = """() => {
  const draw = Plotly.react;
  window.draws = 0;
  Plotly.react = (plot, ...rest) => {
    draws += Boolean(plot.closest("#quality-distributions"));
    return draw(plot, ...rest);
  };
}"""


def test_drawing_in_one_figure_does_not_restyle_its_whole_tab(browser, idle_tab):
    """Plotly measures each text that it adds, so such a fault makes figures several times slower.

    Its cause is any rule, on any tab, that ends in a bare tag or in anything at all after `:has()`.
    """

    def restyled(*extra):
        sheets = [file.read_text() for file in ASSETS.rglob("*.css")]
        page.set_content(f"<style>{''.join([*sheets, *extra])}</style>{TAB}")
        page.evaluate(DRAW)
        browser.start_tracing(page=page, categories=["devtools.timeline"])
        page.evaluate(DRAW)
        events = json.loads(browser.stop_tracing())["traceEvents"]
        return sum(e["args"]["elementCount"] for e in events if e["name"] == "UpdateLayoutTree")

    with idle_tab.context.new_page() as page:
        assert restyled() < 20
        assert restyled("#elsewhere:has(.list) > :not(header) { display: none; }") > 600


@pytest.mark.usefixtures("no_background_jobs")
def test_a_page_with_nothing_to_do_rests(open_study):
    page = open_study(blobs(), dims=2).page
    assert any(page.evaluate(FRAMES_ASKED) == 0 for _ in range(20))
    page.click("#legend >> text=B")
    assert page.evaluate(FRAMES_ASKED) >= 9, "a selection's rings follow the view"
    idle, real = page.evaluate(NOTICES)
    assert idle == 0 < real, "components hear only of steps that change something"


def test_an_edit_redraws_only_the_figures_that_it_changes(open_study):
    dashboard = open_study(blobs(), tab="data")
    page = dashboard.page

    def redrawn(edit):
        with page.expect_response(
            lambda answer: "quality-findings" in (answer.request.post_data or "")
        ):
            edit()
        page.wait_for_selector("._dash-loading-callback", state="detached")
        page.evaluate(TWO_FRAMES)
        return page.evaluate("draws")

    page.wait_for_selector("#quality-distributions .trace", state="attached")
    page.evaluate(COUNT_DRAWS)
    assert (
        redrawn(page.locator(".data-role").get_by_role("button", name="Technical").first.click) == 0
    )
    retype(page.locator("#preparation-floor"), "8")
    page.keyboard.press("Enter")
    page.wait_for_function("draws > 0")


def test_a_page_that_is_left_gives_up_its_jobs(open_study):
    page = open_study(blobs(), dims=2).page
    own = page.evaluate("eigenscope.plot.answer().question.page")
    with page.expect_response("**/leave") as told:
        page.evaluate("dispatchEvent(new Event('pagehide'))")
    assert told.value.ok and told.value.request.post_data_json == {"page": own}
