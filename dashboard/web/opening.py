"""What an address asks for, and what can be done about it before Dash has loaded."""

import orjson

from core.analysis.analysis import Analysis
from core.analysis.columns import default_label, label_choices, sample_columns
from core.embeddings import METHODS
from dashboard.address import POSITIONAL, View
from dashboard.results.picture import CROWD, Picture, captions, draw
from dashboard.services import Services

# With more values than this, the controls would wait too long for the picture.
_MOST_VALUES = 20_000_000


def requested(services: Services, query: str) -> tuple[Analysis, View]:
    """The study and settings in the page's address, over those it was last left with."""
    asked = View.from_query(query)
    entry = services.entry(asked.get("study", ""))
    view = asked.completed_by(orjson.loads(entry.view))
    if asked.get("study", entry.id) != entry.id:
        view = View({key: value for key, value in view.settings.items() if key not in POSITIONAL})
    record = services.store.load(entry.id)
    labels = ["", *label_choices(sample_columns(record))]
    subset = view.get("subset", [])
    scope = {
        "study": entry.id,
        "label": view.get("label", default_label(record), labels) or None,
        "subset": [str(part) for part in subset] if len(subset) == 2 else None,
        "panel": view.get("panel", None, record.panels),
        "metric": view.get("metric", "euclidean", ("euclidean", "correlation")),
        "revision": record.revision,
    }
    return services.analysis(scope), view


def opening(services: Services, query: str) -> str:
    """The eigenplot as JSON for `assets/opening.js`, or nothing if the page opens on no such plot.

    If it opens on subtypes, their search is begun instead.
    """
    analysis, view = requested(services, query)
    n_samples, n_genes = analysis.record.study.shape
    if n_samples > CROWD or n_samples * n_genes > _MOST_VALUES:
        return ""
    tab, picture = view.get("tab", "explore"), Picture.of(view, analysis)
    if tab == "subtypes":
        from core.analysis.subtypes import subtypes_job

        services.jobs.ask("opening subtypes", subtypes_job(analysis), wait=0)
    plain = picture.dims == 3 and not picture.overlays and not view.get("hidden", None)
    if tab != "explore" or not plain or not METHODS[picture.method].nested:
        return ""
    embedding = analysis.embedding(picture.method, picture.kappa)
    plot = {"figure": draw(analysis, picture, embedding), "camera": view.get("camera", None)}
    return orjson.dumps(plot | captions(analysis, picture, embedding)).decode()
