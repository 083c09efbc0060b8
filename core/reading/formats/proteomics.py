"""Protein tables, in which one family of columns among many holds the quantities."""

import re
from dataclasses import dataclass

from core.reading.header import Header
from core.reading.layout import Layout
from core.reading.names import file_stem
from core.reading.vocabulary import FLAG, key

ANNOTATIONS = {
    "genenames", "proteinnames", "genes", "gene", "genesymbol", "description", "pggenes",
    "firstproteindescription", "pgproteindescriptions",
}  # fmt: skip


@dataclass(frozen=True)
class Program:
    name: str
    identifiers: tuple[str, ...]
    # In order of preference; the group is the sample's name. A space stands for any punctuation,
    # which R and the programs' own "R-friendly" exports change.
    quantities: dict[str, str]
    zero_is_missing: bool = False


NOT_RATIO = "normalized|variability|count|iso|type"
NOT_ABUNDANCE = "ratio|count|cv|normali[sz]ed|grouped|scaled|standard|origin|by"
NOT_SAMPLE = r"(?!(?:.*[\W_])?(?:unique|total|razor|maxlfq) intensity$)"
PROGRAMS = (
    Program(
        "MaxQuant",
        ("proteinids", "majorityproteinids", "genenames", "leadingrazorprotein", "leadingproteins"),
        {
            **{
                f"Ratio {top}/{bottom} normalized": rf"Ratio {top} {bottom} normalized (.+)"
                for top, bottom in ("HL", "ML", "HM")
            },
            "Ratio H/L": rf"Ratio H L (?!(?:{NOT_RATIO})\b)(.+)",
            "LFQ intensity": r"LFQ intensity (.+)",
            "Reporter intensity corrected": r"Reporter intensity corrected (\d+ .+|\d+)",
            "Reporter intensity": r"Reporter intensity (\d+ .+|\d+)",
            "Intensity": r"Intensity (.+)",
            "iBAQ": r"iBAQ (?!peptides)(.+)",
        },
        zero_is_missing=True,
    ),
    Program(
        "FragPipe",
        ("proteinid",),
        {
            "MaxLFQ Intensity": r"(.+) MaxLFQ Intensity",
            "Razor Intensity": r"(.+) Razor Intensity",
            "Intensity": rf"{NOT_SAMPLE}(.+) Intensity",
        },
        zero_is_missing=True,
    ),
    Program(
        "Proteome Discoverer",
        ("accession", "masterproteinaccessions"),
        {
            "Abundances (Normalized)": r"Abundances? Normali[sz]ed (.+)",
            "Abundance": rf"Abundances? (?!(?:{NOT_ABUNDANCE})(?![a-z]))(.+)",
            "Abundances (Scaled)": r"Abundances? Scaled (.+)",
            "Abundances (Grouped)": rf"Abundances? Grouped (?!(?:{NOT_ABUNDANCE})(?![a-z]))(.+)",
        },
    ),
    Program(
        "Spectronaut",
        ("pgproteingroups", "pgproteinaccessions", "pggenes"),
        {
            f"PG.{name}": rf"(?:X?\W\d+\W+)?(.+) PG {name}"
            for name in ("Quantity", "MS2Quantity", "MS1Quantity", "Log2Quantity")
        },
    ),
)
DIANN_FACTS = re.compile(
    r"protein(group|ids|names)|genes|firstproteindescription|n(proteotypic)?sequences|proteotypic|"
    r"(stripped|modified)sequence|precursor(charge|id)|n(all|proteotypic)?(peptides|precursors)"
)


def protein_layout(header: Header, wanted: str | None) -> Layout | None:
    keys = [key(name) for name in header.names]
    for program in PROGRAMS:
        identifier = next((keys.index(k) for k in program.identifiers if k in keys), None)
        if identifier is not None and (quantities := _quantities(program, header.names)):
            annotations = [i for i, k in enumerate(keys) if k in ANNOTATIONS]
            layout = Layout(
                program.name, header.names, header.first_line, identifier, [], annotations
            )
            layout.choose_quantity(quantities, wanted)
            layout.flags = [i for i, k in enumerate(keys) if FLAG.fullmatch(k)]
            if program.zero_is_missing:
                layout.zero_is_missing = True
                layout.notes.append(f"{program.name} writes 0 for not quantified; read as missing.")
            return layout
    return _diann_layout(header, keys) or _isobaric_layout(header, keys)


def _quantities(program: Program, names: list[str]) -> dict[str, dict[int, str]]:
    quantities = {}
    for quantity, spaced in program.quantities.items():
        pattern = re.compile(spaced.replace(" ", r"[\W_]++"), re.IGNORECASE)
        found = {
            i: file_stem(re.sub(r"[:. ]+Sample$", "", match[1]))
            for i, name in enumerate(names)
            # MaxQuant splits a site's intensity by the number of modifications, after ___.
            if "___" not in name and (match := pattern.fullmatch(name))
        }
        # With several experiments, a bare channel number is the total over them.
        if quantity.startswith("Reporter"):
            found = {i: name for i, name in found.items() if not name.isdigit()} or found
        if found:
            quantities[quantity] = found
    return quantities


def _isobaric_layout(header: Header, keys: list[str]) -> Layout | None:
    """FragPipe's TMT reports, whose samples follow the reference's intensity."""
    if keys[0] != "index" or "referenceintensity" not in keys:
        return None
    first = keys.index("referenceintensity") + 1
    values = [i for i in range(first, len(keys)) if keys[i]]
    return Layout("FragPipe", header.names, header.first_line, 0, values, [*range(1, first)])


def _diann_layout(header: Header, keys: list[str]) -> Layout | None:
    if keys[0] != "proteingroup" or not {"proteinnames", "proteinids", "genes"} & set(keys):
        return None
    facts = [i for i, k in enumerate(keys) if DIANN_FACTS.fullmatch(k)]
    values = [i for i, k in enumerate(keys) if k and i not in facts]
    identifier = keys.index("precursorid") if "precursorid" in keys else 0
    return Layout(
        "DIA-NN", header.names, header.first_line, identifier, values, facts, short_rows=True
    )
