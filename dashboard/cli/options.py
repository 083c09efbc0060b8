"""The options that commands share: the files, how to read them, and how to prepare the values."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import Any

from core.common.read_options import ReadOptions

_SWITCH: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
_NUMBER: dict[str, Any] = {"type": float, "metavar": "X"}
_COLUMN: dict[str, Any] = {"metavar": "COLUMN"}

# A flag for each field of `Recipe`, spelt out here because importing that would slow --help.
RECIPE_FLAGS: dict[str, tuple[str, dict[str, Any]]] = {
    "unit": ("what the file holds: linear, log2, ln, log10 or z", {"metavar": "UNIT"}),
    "zero_is_missing": ("count zeros as missing values", _SWITCH),
    "normalise": ("none, ratios, total, stable, median or quantile", {"metavar": "HOW"}),
    "depth": ("the total that ratios and total scale to", _NUMBER),
    "floor": ("raise lower values to this", _NUMBER),
    "log": ("take log2", _SWITCH),
    "offset": ("add this before the log", _NUMBER),
    "fill": ("fill missing values with: median, low or zero", {"metavar": "HOW"}),
    "batch": ("remove the differences between this column's batches", _COLUMN),
    "protected": ("the classes that batch correction must not erase", _COLUMN),
    "variable_genes": ("embed with the N most variable; 0 for all", {"type": int, "metavar": "N"}),
    "standardise": ("scale each gene to unit variance for embedding", _SWITCH),
    "denoise": ("embed the first 50 principal components, as suits single cells", _SWITCH),
}


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


def method_name(text: str) -> str:
    """As the page spells it, such as t-SNE."""
    return text.lower().replace("-", "")


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def add_files(parser: argparse.ArgumentParser, **file: Any) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="an expression matrix, archive or folder", **file)
    add("--samples", type=Path, metavar="SHEET", help="its sample sheet")
    add_genes(parser)


def add_genes(parser: argparse.ArgumentParser) -> None:
    about = "its gene symbols and descriptions"
    parser.add_argument("--genes", type=Path, metavar="TABLE", help=about)


def add_labels(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--label", **_COLUMN, help="the sheet's column of classes (default: guessed; '' for none)")
    add("--subject", **_COLUMN, help="ties samples to one subject (default: guessed; '' for none)")


def add_metric(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--metric",
        choices=("euclidean", "correlation"),
        metavar="NAME",
        help="euclidean (default) or correlation",
    )


def add_picture(parser: argparse.ArgumentParser) -> None:
    methods = "pca (default), lda, mds, isomap, lle, lem, mmp, tsne or umap"
    parser.add_argument("--method", type=method_name, metavar="M", help=methods)
    parser.add_argument("--kappa", type=count, metavar="K", help="neighbours (default: 10)")
    add_metric(parser)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading (each is worked out from the file unless given)")
    for option in fields(ReadOptions):
        choices, text = option.metadata["choices"], option.metadata["help"]
        settings: dict[str, Any] = {"metavar": "NAME"}
        if choices:
            settings["choices"], text = choices, f"{text}: {', '.join(choices)}"
        elif option.default == ():
            settings["action"], text = "append", f"{text}; repeat the option for several"
        elif option.default is False:
            settings = {"action": "store_true", "default": None}
        elif option.type == int | None:
            settings = {"type": int, "metavar": "N"}
        group.add_argument(flag(option.name), help=text, **settings)


def add_preparation(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("preparation (judged from the values, as in the dashboard)")
    group.add_argument("--as-is", action="store_true", help="start from no preparation instead")
    for name, (text, settings) in RECIPE_FLAGS.items():
        group.add_argument(flag(name), help=text, **settings)
    group.add_argument(
        "--exclude", action="append", metavar="SAMPLE", help="leave it out; repeat for several"
    )


def given(arguments: argparse.Namespace, names: Any) -> dict[str, Any]:
    """Those of the options called `names` that were typed."""
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}


def reading(arguments: argparse.Namespace) -> dict[str, Any]:
    return given(arguments, (option.name for option in fields(ReadOptions)))


def inputs(arguments: argparse.Namespace) -> list[Path]:
    """Every file or folder that the command reads."""
    several = (path for paths in given(arguments, ("files", "sheets")).values() for path in paths)
    return [*several, *given(arguments, ("file", "samples", "genes", "members", "model")).values()]
