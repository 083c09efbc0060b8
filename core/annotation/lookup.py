"""From names as files spell them to the genes of one species."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.annotation.tables import KINDS, find

# Each may stand anywhere in a name, so a version, an isoform or "CON__" around it does no harm.
ACCESSIONS = {
    "ensembl": r"ENS[A-Z]*[GTP]\d{11}",
    "refseq": r"[NXY][MRP]_\d{6,9}",
    "uniprot": r"[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2}",
}
_WHOLE = r"(?:^|[^A-Z\d])(?P<key>{})(?:$|[^A-Z\d])"
# A search engine's reversed sequence bears the accession of a protein that it is not.
_DECOY = r"^(REV|REVERSED?|DECOY|XXX)_"


def as_text(names: Iterable[object]) -> pa.Array:
    """A missing name is empty, and a number that was read as 7157.0 is 7157."""
    column = pd.Series(names if hasattr(names, "dtype") else list(names)).astype(object)
    if pd.api.types.infer_dtype(column) != "string":
        column = column.where(column.notna(), "").astype(str)
    text = pc.utf8_trim_whitespace(pa.array(column, pa.string()).fill_null(""))
    if not pc.any(pc.ends_with(text, ".0")).as_py():
        return text
    return pc.replace_substring_regex(text, r"^(\d+)\.0$", r"\1")


class Names:
    """Names taken apart: a protein group or a probe may list several, joined by ; or ///."""

    def __init__(self, names: pa.Array) -> None:
        self.size = len(names)
        lists = pc.split_pattern_regex(names, r";|///|,")
        parts = pc.utf8_trim_whitespace(lists.flatten())
        upper = pc.ascii_upper(parts)
        real = pc.invert(pc.match_substring_regex(upper, _DECOY))
        self.rows = pc.list_parent_indices(lists).filter(real).to_numpy()
        self.parts, self.upper = parts.filter(real), upper.filter(real)

    @cached_property
    def symbols(self) -> pa.Array:
        """Without the number in TP53|7157 or TP53 (7157), and with hyphens that R made dots."""
        bare = pc.replace_substring_regex(self.upper, r"(\|| \()\d+\)?$", "")
        return pc.replace_substring(bare, ".", "-")

    def found(self, species: str, kind: str, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of a part, of those at the positions `among`, and its gene or `AMBIGUOUS`."""
        keys = self._keys(kind, among)
        if keys.null_count == len(keys):
            return among[:0], among[:0]
        positions, genes = find(species, kind, keys)
        return among[positions], genes

    def genes(self, species: str, numbers: bool) -> pd.DataFrame:
        """Each name's distinct genes, in its order: `row`, `gene` or `AMBIGUOUS`, and its `kind`.

        Bare `numbers` count only if the list is known to be of Entrez identifiers.
        """
        left, tables = np.arange(len(self.parts)), []
        for kind in KINDS[species]:
            if kind != "entrez" or numbers:
                parts, genes = self.found(species, kind, left)
                kinds = pd.Categorical([kind], KINDS[species]).repeat(len(parts))
                tables.append(pd.DataFrame({"part": parts, "gene": genes, "kind": kinds}))
                left = left[~np.isin(left, parts, kind="table")]
        table = pd.concat(tables).sort_values("part", kind="stable")
        return table.assign(row=self.rows[table["part"]]).drop_duplicates(["row", "gene"])

    def _keys(self, kind: str, among: np.ndarray) -> pa.Array:
        """What to look up in the table of this kind; null where a part has not its shape."""
        if kind in ("symbol", "alias"):
            keys = self.symbols.take(among)
            return pc.if_else(
                pc.match_substring_regex(keys, "^ENS[A-Z]*\\d{11}|^\\d*$"), None, keys
            )
        pattern = r"^(?:GENEID:|ENTREZ:)?(?P<key>\d+)$"
        if kind != "entrez":
            pattern = _WHOLE.format(ACCESSIONS[kind])
        return pc.struct_field(pc.extract_regex(self.upper.take(among), pattern), "key")


def accessions(names: Iterable[object]) -> pd.Series:
    """The accession within each name, without its version or isoform; None if it has none."""
    pattern = _WHOLE.format("|".join(ACCESSIONS.values()))
    found = pc.extract_regex(pc.ascii_upper(as_text(names)), pattern)
    return pc.struct_field(found, "key").to_pandas()
