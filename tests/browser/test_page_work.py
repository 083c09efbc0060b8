"""Work that the page must not do. It is counted, not timed."""

import json

from dashboard.resources import ASSETS
from tests.browser.studies import blobs

CARD = "<div><span><b>a</b></span><svg><g><text>a</text></g></svg></div>"
TAB = f"""<style>#tab:has(.failed) .result {{ display: none; }}</style>
<main id="tab"><svg id="figure" class="result"></svg>{CARD * 100}</main>"""
DRAW = """() => {
  const figure = document.getElementById("figure");
  figure.append(document.createElementNS(figure.namespaceURI, "text"));
  return document.body.offsetHeight;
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


def test_a_page_that_is_left_gives_up_its_jobs(open_study):
    page = open_study(blobs(), dims=2).page
    own = page.evaluate("eigenscope.plot.answer().question.page")
    with page.expect_response("**/leave") as told:
        page.evaluate("dispatchEvent(new Event('pagehide'))")
    assert told.value.ok and told.value.request.post_data_json == {"page": own}
