"""Requests and their answers, kept back until a test lets them through."""

import re

# Not the scripts, which have a folder of the same name.
EDITS = re.compile(r"/edits/[\w-]+$")
CALLBACKS = "**/_dash-update-component*"


def hold(page, url, when=lambda request: True, handled=True):
    """Keeps back the answer to the first such request, until the result is called.

    Unless `handled`, the request itself is kept from the server until then.
    """
    held, answers = [], []

    def route(route):
        if held or not when(route.request):
            return route.fallback()
        held.append(route)
        answers.append(route.fetch() if handled else None)

    def arrived():
        for _ in range(800):
            if answers:
                return
            page.wait_for_timeout(50)
        raise AssertionError(f"No request to {url} came.")

    def release():
        arrived()
        held[0].fulfill(response=answers[0]) if handled else held[0].continue_()

    page.route(url, route)
    release.arrived = arrived
    return release


def answering(output):
    return lambda request: output in request.post_data_json["output"]
