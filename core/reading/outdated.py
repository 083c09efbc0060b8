"""Notes on a reading that a file added later makes untrue."""

import re

_OF_A_SHEET = re.compile(
    r"Samples that .+ does not list|Rows of .+ that match no sample|Names in .+ were matched"
    r"|Listed more than once|Not used: .*\bsample"
    # A sheet that names the samples settles which way round the table is.
    r"|Little in the file shows its orientation"
)


def still_true(notes: list[str], sheet: str | None, gene_table: str | None) -> list[str]:
    """`notes` without those that the sheet and gene table of these names have overtaken."""
    files = "|".join(re.escape(name) for name in (sheet, gene_table) if name)
    of_same_file = re.compile(rf"({files}) annotates|Not used: (.* )?({files})[ .]")
    return [
        note
        for note in notes
        if not (sheet and _OF_A_SHEET.match(note)) and not (files and of_same_file.match(note))
    ]
