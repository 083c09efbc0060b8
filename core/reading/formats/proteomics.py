"""Protein tables, in which one family of columns among many holds the quantities."""

import re
from dataclasses import dataclass

from core.reading.header import Header
from core.reading.layout import Layout
from core.reading.names import file_stem
from core.reading.vocabulary import key

ANNOTATIONS = {
    "genenames", "proteinnames", "genes", "gene", "genesymbol", "description", "pggenes",
    "firstproteindescription", "pgproteindescriptions",
}  # fmt: skip
FLAGS = {"reverse", "potentialcontaminant", "contaminant", "onlyidentifiedbysite", "decoy"}


@dataclass(frozen=True)
class Program:
    name: str
    identifiers: tuple[str, ...]
    # In order of preference; the group is the sample's name. R turns spaces into dots.
    quantities: tuple[str, ...]
    zero_is_missing: bool = False


PROGRAMS = (
    Program(
        "MaxQuant",
        ("proteinids", "majorityproteinids", "genenames"),
        (
            r"LFQ[ ._]intensity[ ._](.+)",
            r"Reporter[ ._]intensity[ ._]corrected[ ._](\d+[ ._].+)",
            r"Reporter[ ._]intensity[ ._]corrected[ ._](\d+)",
            r"Intensity[ ._](.+)",
            r"iBAQ[ ._](?!peptides)(.+)",
        ),
        zero_is_missing=True,
    ),
    Program(
        "FragPipe",
        ("proteinid",),
        (r"(.+)[ .]MaxLFQ[ .]Intensity", r"(.+)(?<!Unique)(?<!Total)[ .]Intensity"),
        zero_is_missing=True,
    ),
    Program(
        "Proteome Discoverer",
        ("accession",),
        (
            r"Abundance(?!\.Ratio)[:.][ .]*(.+)",
            r"Abundances[ .]+\(?Normalized\)?[:.][ .]*(.+)",
        ),
    ),
    Program(
        "Spectronaut",
        ("pgproteingroups", "pgproteinaccessions"),
        (r"(?:\[\d+\] )?(.+)\.PG\.Quantity",),
    ),
)
DIANN_FACTS = re.compile(
    r"protein(group|ids|names)|genes|firstproteindescription|n(proteotypic)?sequences|proteotypic|"
    r"(stripped|modified)sequence|precursor(charge|id)"
)


def protein_layout(header: Header) -> Layout | None:
    keys = [key(name) for name in header.names]
    for program in PROGRAMS:
        identifier = next((keys.index(k) for k in program.identifiers if k in keys), None)
        if identifier is not None and (samples := _samples(program, header.names)):
            annotations = [i for i, k in enumerate(keys) if k in ANNOTATIONS]
            layout = Layout(
                program.name, header.names, header.first_line, identifier, [*samples], annotations
            )
            layout.renamed = samples
            layout.flags = [i for i, k in enumerate(keys) if k in FLAGS]
            layout.notes.append(f"Samples are the columns like {header.names[min(samples)]}.")
            if program.zero_is_missing:
                layout.zero_is_missing = True
                layout.notes.append(f"{program.name} writes 0 for not quantified; read as missing.")
            return layout
    return _diann_layout(header, keys)


def _samples(program: Program, names: list[str]) -> dict[int, str]:
    for pattern in program.quantities:
        matches = {i: re.fullmatch(pattern, name, re.IGNORECASE) for i, name in enumerate(names)}
        if found := {i: match[1] for i, match in matches.items() if match}:
            return {i: file_stem(re.sub(r":\s*Sample$", "", name)) for i, name in found.items()}
    return {}


def _diann_layout(header: Header, keys: list[str]) -> Layout | None:
    if keys[0] != "proteingroup" or not {"proteinnames", "proteinids", "genes"} & set(keys):
        return None
    facts = [i for i, k in enumerate(keys) if DIANN_FACTS.fullmatch(k)]
    values = [i for i, k in enumerate(keys) if k and i not in facts]
    identifier = keys.index("precursorid") if "precursorid" in keys else 0
    return Layout(
        "DIA-NN", header.names, header.first_line, identifier, values, facts, short_rows=True
    )
