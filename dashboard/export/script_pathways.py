"""A copied script's pathways, and the files of the user's own gene sets."""

from core.analysis.analysis import Analysis
from core.analysis.differences import Differences
from core.analysis.gene_sets import collection, collection_titles
from core.analysis.sample_groups import SampleGroup
from core.common.errors import InputError
from core.pathways.collections import SHIPPED
from dashboard.address import View
from dashboard.export.python_text import Code, call_line
from dashboard.results.pathways import chosen_collection
from dashboard.storage.store import Store


def collection_files(store: Store, analysis: Analysis) -> dict[str, str]:
    """Copies by title, so that the script still runs once a collection is removed."""
    own = (title for title in collection_titles(analysis) if title not in SHIPPED)
    return {t: str(store.gene_sets_file(analysis.record, collection(analysis, t))) for t in own}


def pathway_lines(
    analysis: Analysis, view: View, subject: SampleGroup | Differences, variable: str
) -> list[str]:
    """`variable` is what the script calls `subject`. No lines if the page shows no result."""
    name = "pathways" if isinstance(subject, Differences) else "gene-sets"
    title = chosen_collection(view, name, analysis)
    try:
        analysis.pathways(subject, collections=title)
    except InputError:
        return []
    chosen = {"collections": title} if title else {}
    call = call_line("pathways = analysis.pathways", Code(variable), **chosen)
    return [call, "print(pathways.headline)", "print(pathways.themes)"]
