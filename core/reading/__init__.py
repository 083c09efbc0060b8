"""Files in, a study out.

`study` holds the public functions. A set of files is unpacked (`files`), sorted by content
(`inventory`) and searched for the matrix (`choosing`). A table is given a `layout`, by its format
or by the rules in `plain`, and filled in one pass (`load`). Annotation is joined last (`sheets`).
"""

from core.common.read_options import AmbiguousInput, Choice, ReadOptions
from core.reading.names import labels_from_names
from core.reading.study import annotate_study, read_gene_sets, read_study

__all__ = [
    "AmbiguousInput",
    "Choice",
    "ReadOptions",
    "annotate_study",
    "labels_from_names",
    "read_gene_sets",
    "read_study",
]
