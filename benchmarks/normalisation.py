"""How much of the first axis the samples' totals explain, with and without equal levels."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from anndata import AnnData

import core
from benchmarks.common import argument_parser, load_study, print_table, study_folders


def share_explained(study: AnnData, recipe: core.Recipe) -> str:
    prepared = core.prepare(study, recipe)
    axis = core.embed(prepared.embedding_input, "pca", dims=1).coords[:, 0]
    totals = np.nansum(study.X[prepared.samples], axis=1)
    return f"{np.corrcoef(np.log(totals), axis)[0, 1] ** 2:.0%}"


def rows(data: Path) -> Iterator[list[str]]:
    """The studies of unlogged values whose levels the default recipe makes equal."""
    for folder in study_folders(data):
        study = load_study(folder)
        default = core.default_recipe(study)
        if default.log and default.normalise in ("stable", "quantile"):
            recipes = replace(default, normalise="none"), default
            yield [folder.name, *(share_explained(study, recipe) for recipe in recipes)]


def main() -> None:
    data = argument_parser(__doc__).parse_args().data
    print_table(["Study", "Not normalised", "Default"], rows(data))


if __name__ == "__main__":
    main()
