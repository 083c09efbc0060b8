"""Answers of the server, kept back until a test lets them through."""

EDITS, CALLBACKS = "**/edits/*", "**/_dash-update-component*"


def hold(page, url, when=lambda request: True):
    """Keeps back the answer to the first such request, until the result is called."""
    held = []

    def route(route):
        if held or not when(route.request):
            return route.fallback()
        held.append(route)
        held.append(route.fetch())

    def release():
        held[0].fulfill(response=held[1])

    def arrived():
        while len(held) < 2:
            page.wait_for_timeout(50)

    page.route(url, route)
    release.arrived = arrived
    return release


def answering(output):
    return lambda request: output in request.post_data_json["output"]
