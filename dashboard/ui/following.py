"""Showing a job in the page: its progress, its partial results and its failure."""

from collections.abc import Callable, Sequence
from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, no_update

from core.analysis.job import Job, Progress
from core.common.errors import InputError
from core.common.hashing import fingerprint
from dashboard.services import Services
from dashboard.ui.widgets import message


def job_status(name: str) -> html.Div:
    """Where the job called `name` shows its progress, or why it has no result."""
    stores = [dcc.Store(f"{name}-shown"), dcc.Store(f"{name}-poll")]
    return html.Div([html.Div(id=f"{name}-status", role="status"), *stores], className="job")


def follow(
    app: Dash,
    services: Services,
    name: str,
    *,
    inputs: Sequence[Input],
    outputs: Sequence[Output],
    start: Callable[..., Job | None],
    show: Callable[..., Sequence[Any]],
    show_early: Callable[..., Sequence[Any]] | None = None,
) -> None:
    """Keep `outputs` up to date with the job that `inputs` call for.

    `start(*inputs)` names the job, or None for no job. `show(result, *inputs)` returns the
    outputs; `result` is partial while the job runs, and None before it has any or if it failed.
    `show_early`, if given, takes the place of `show` while the job runs.
    """

    @app.callback(
        *outputs,
        Output(f"{name}-status", "children"),
        Output(f"{name}-shown", "data"),
        *inputs,
        Input(f"{name}-poll", "data"),
        State(f"{name}-shown", "data"),
        State("page", "data"),
    )
    def refresh(*arguments: Any) -> list[Any]:
        *values, poll, shown, page = arguments
        progress = _ask(services, f"{page} {name}", lambda: start(*values))
        stage = fingerprint(values, progress.share, progress.done, progress.error)
        state = {"stage": stage, "done": progress.done, "poll": poll}
        if shown and shown["stage"] == stage and not progress.done:
            return [*[no_update] * len(outputs), no_update, state]
        draw = show if progress.done else show_early or show
        return [*draw(progress.result, *values), _status(progress), state]

    # The next poll is timed from this answer, so a slow answer is never overtaken.
    app.clientside_callback(
        ClientsideFunction("jobs", "pollAgain"),
        Input(f"{name}-shown", "data"),
        State(f"{name}-poll", "id"),
    )


def _ask(services: Services, watcher: str, start: Callable[[], Job | None]) -> Progress:
    reason = None
    try:
        if job := start():
            return services.jobs.ask(watcher, job)
    except InputError as error:
        reason = str(error)
    services.jobs.withdraw(watcher)
    return Progress(1, done=True, error=reason)


def _status(progress: Progress) -> Any:
    if progress.error:
        return message(progress.error, "warning")
    if progress.done:
        return None
    bar = html.Progress(value=f"{progress.share:.3f}", max=1)
    return html.Div([bar, html.Span(progress.message)], className="job-progress")
