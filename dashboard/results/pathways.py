"""What the page, the report and the exports share about pathways."""

from core.analysis.analysis import Analysis
from core.analysis.differences import Differences
from core.analysis.gene_sets import collection_titles
from core.common.wording import class_title
from dashboard.address import View


def chosen_collection(view: View, name: str, analysis: Analysis) -> str | None:
    """That of the view of pathways called `name`; None for all."""
    return view.get(f"{name}-collection", "", collection_titles(analysis)) or None


def directions_of(found: Differences) -> dict[str, str]:
    """What "higher" and "lower" mean under this design."""
    options = found.options
    if options.interaction:
        return {"higher": "Positive interaction", "lower": "Negative interaction"}
    if not found.levels:
        return {"higher": f"Rises with {options.column}", "lower": f"Falls with {options.column}"}
    name = class_title(options.column, found.levels[-1])
    return {"higher": f"Higher in {name}", "lower": f"Lower in {name}"}
