"""From a change of the reading's controls to the options to read the files with."""

from typing import Any

from core.common.read_options import NO_COLUMN, STRANDS


def corrected(
    reading: dict[str, Any], control: dict[str, Any], value: Any
) -> dict[str, Any] | None:
    """The options after a control was changed, or None if it only shows what is in force."""
    options = reading.get("options", {})
    if "data-columns" in control:
        return _column_options(options, value[0]) if value else None
    name = control.get("data-option")
    if name is None or value is None or value == in_force(reading, name):
        return None
    # Choices of column refer to one table as it was split; they may not exist in another.
    if name in ("table", "separator", "header_row", "encoding"):
        stale = {"identifier", "value_columns", "annotation_columns"}
        options = {key: kept for key, kept in options.items() if key not in stale}
    return options | {name: value}


def _column_options(options: dict[str, Any], tick: dict[str, Any]) -> dict[str, Any]:
    column, role = tick["data"]["column"], tick["colId"]
    if not tick["value"]:
        role = "value" if role == "annotation" else "annotation"
    lists = {
        f"{kind}_columns": [c for c in options.get(f"{kind}_columns", ()) if c != column]
        + [column] * (role == kind)
        for kind in ("value", "annotation")
    }
    if role == "identifier":
        return options | lists | {"identifier": column}
    return (
        options
        | lists
        | ({"identifier": NO_COLUMN} if tick["data"]["role"] == "identifier" else {})
    )


def in_force(reading: dict[str, Any], name: str) -> Any:
    if name == "table":
        return reading["file"]
    default = {"strand": STRANDS[0], "encoding": "cp1252"}.get(name)
    return reading.get(name, reading.get("options", {}).get(name, default))
