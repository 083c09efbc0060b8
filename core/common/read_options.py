"""Settings that correct a reading, and the question asked when a file allows several."""

from dataclasses import dataclass, field
from typing import Any

from core.common.errors import InputError

GENES_IN_ROWS = "genes_in_rows"
SAMPLES_IN_ROWS = "samples_in_rows"
BY_POSITION = "(row order)"
NO_COLUMN = "(none)"
SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}
STRANDS = ("unstranded", "forward", "reverse")
REPEATS = ("sum", "mean")
CLASS_ORDERS = ("code", "appearance")


def _option(help_text: str, default: Any = None, choices: tuple[str, ...] = ()) -> Any:
    return field(default=default, metadata={"help": help_text, "choices": choices})


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Each setting left unset is worked out; `asdict` of this is valid JSON.

    Attributes
    ----------
    table, layer : str or None
        The file or worksheet that holds the matrix, and the matrix, quantity or kind of feature to
        use from it.
    orientation : str or None
        What the rows are.
    header_row : int or None
        The row that names the columns, from 1; 0 for none.
    identifier : str or None
        The column that names the rows.
    value_columns, annotation_columns : tuple of str
        Columns to read as measurements, and as labels or annotation.
    sample_columns, combine
        For a long table: the columns that name the sample, and how repeated rows are combined.
    separator, decimal, encoding : str or None
        What separates cells, the decimal mark, and the encoding of text that is not Unicode.
    missing : tuple of str
        Further spellings of a missing value.
    pad_rows : bool
        Whether the absent cells of short rows are read as missing.
    strand, class_order : str or None
        The column of STAR counts to use, and how a CLS file lists its classes.
    sheet_key : str or None
        The sheet column that names the samples.
    """

    table: str | None = _option("the file or worksheet that holds the matrix")
    layer: str | None = _option("the matrix, quantity or kind of feature to use from the file")
    orientation: str | None = _option("what the rows are", None, (GENES_IN_ROWS, SAMPLES_IN_ROWS))
    header_row: int | None = _option("the row that names the columns, from 1; 0 for none")
    identifier: str | None = _option(f"the column that names the rows, or {NO_COLUMN}")
    value_columns: tuple[str, ...] = _option("columns to read as measurements", ())
    annotation_columns: tuple[str, ...] = _option("columns to read as labels or annotation", ())
    sample_columns: tuple[str, ...] = _option(
        f"the columns that name the sample in a long table, or {NO_COLUMN} for a matrix", ()
    )
    combine: str | None = _option("how to combine repeated rows of a long table", None, REPEATS)
    separator: str | None = _option("what separates cells", None, tuple(SEPARATORS))
    decimal: str | None = _option("the decimal mark", None, ("point", "comma"))
    encoding: str | None = _option("the encoding of text that is not Unicode, such as gbk")
    missing: tuple[str, ...] = _option("further spellings of a missing value", ())
    pad_rows: bool = _option("read the absent cells of short rows as missing", False)
    strand: str | None = _option("the column of STAR counts to use", None, STRANDS)
    class_order: str | None = _option("how a CLS file lists its classes", None, CLASS_ORDERS)
    sheet_key: str | None = _option(f"the sheet column that names the samples, or {BY_POSITION}")

    def __post_init__(self) -> None:
        for name, spec in self.__dataclass_fields__.items():
            value, choices = getattr(self, name), spec.metadata["choices"]
            if choices and value is not None and value not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
            if spec.default == ():
                several = (value,) if isinstance(value, str) else tuple(value or ())
                object.__setattr__(self, name, several)
        if self.encoding:
            text_encoding(b"", self.encoding)


def text_encoding(content: bytes, legacy: str | None = None) -> str:
    """A Unicode encoding, or `legacy`: code pages cannot be told apart from a few accents."""
    import chardet

    legacy = legacy or "cp1252"
    try:
        found = chardet.detect(
            content,
            max_bytes=len(content) + 1,
            compat_names=False,
            include_encodings=["utf-8", "utf-8-sig", "utf-16", "utf-32", legacy],
            no_match_encoding=legacy,
        )
    except ValueError:
        raise InputError(f"{legacy!r} is not a known text encoding.") from None
    if found["encoding"] is None:
        raise InputError("A text file holds binary data. Save or download it again.")
    return found["encoding"]


@dataclass(frozen=True)
class Choice:
    """One answer to the question of an `AmbiguousInput`.

    Attributes
    ----------
    label : str
        Its wording.
    options : dict
        The `ReadOptions` values that give it.
    """

    label: str
    options: dict[str, Any]


class AmbiguousInput(InputError):
    """The file can be read in more than one way. Read it again with one choice's options.

    Attributes
    ----------
    question : str
        What could not be decided.
    choices : list of Choice
        The possible answers.
    """

    def __init__(self, question: str, choices: list[Choice]) -> None:
        self.question, self.choices = question, choices
        ways = "; ".join(f"{c.label} ({_settings(c.options)})" for c in choices[:8])
        super().__init__(f"{question} Choose: {ways}.")

    def __reduce__(self) -> tuple[type, tuple[str, list[Choice]]]:
        return type(self), (self.question, self.choices)


def _settings(options: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in options.items())
