"""Build core/annotation/data from two R packages. NOTICE.md credits them.

    apt-get install r-bioc-org.hs.eg.db
    micromamba create -p babelgene -c conda-forge --no-deps r-babelgene
    python scripts/build_gene_names.py /usr/lib/R/site-library/org.Hs.eg.db \
        babelgene/lib/R/library/babelgene

Each species gets a table of genes, and a table of names for each kind of identifier. A name is in
upper case and has one row: `gene` is its row among the genes, or -1 if it is ambiguous. Only a
protein that several genes encode has a row for each.
"""

import argparse
import io
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

DATA = Path(__file__).resolve().parents[1] / "core" / "annotation" / "data"
TAXA = {"mouse": 10090, "rat": 10116}
# babelgene's own default: this many of HCOP's databases must agree on an orthologue.
LEAST_SUPPORT = 3
GENES = """
    SELECT _id, CAST(gene_id AS INTEGER) AS entrez, symbol, gene_name AS description,
           gene_type = 'protein-coding' AS coding
    FROM genes JOIN gene_info USING (_id) JOIN genetype USING (_id)
    WHERE gene_type != 'biological-region' ORDER BY entrez
"""
# `votes` counts which of NCBI and Ensembl link the two identifiers.
ENSEMBL = """
    SELECT _id, name, COUNT(*) AS votes FROM (
        SELECT _id, ensembl_id AS name FROM ensembl2ncbi
        UNION ALL SELECT _id, ensembl_id FROM ncbi2ensembl
        UNION ALL SELECT _id, trans_id FROM ensembl_trans
        UNION ALL SELECT _id, prot_id FROM ensembl_prot
    ) GROUP BY _id, name
"""


def build_human(package: Path) -> pd.DataFrame:
    address = f"{(package / 'extdata' / 'org.Hs.eg.sqlite').absolute().as_uri()}?mode=ro"
    with closing(sqlite3.connect(address, uri=True)) as database:
        genes = pd.read_sql(GENES, database).rename_axis("gene").reset_index()
        genes["approved"] = ~genes["symbol"].str.fullmatch(r"LOC\d+")

        def names(query: str) -> pd.DataFrame:
            return pd.read_sql(query, database).merge(genes, on="_id")

        ensembl = names(ENSEMBL)
        uniprot = names("SELECT DISTINCT _id, uniprot_id AS name FROM uniprot")
        refseq = names("SELECT _id, accession AS name FROM refseq")
        aliases = names("SELECT _id, alias_symbol AS name FROM alias")
    genes["symbol"] = mitochondrial_symbols(aliases).reindex(genes.index).fillna(genes["symbol"])
    symbols = genes.assign(name=genes["symbol"])
    write("human-genes", genes[["symbol", "description"]])
    write_names("human-symbol", settled(best(symbols, "coding")))
    current = aliases["name"].str.upper().isin(genes["symbol"].str.upper())
    write_names("human-alias", settled(aliases[~current]))
    write_names("human-entrez", genes.assign(name=genes["entrez"].astype(str)))
    write_names("human-ensembl", settled(best(ensembl, "approved", "votes")))
    write_names("human-refseq", settled(refseq))
    write_names("human-uniprot", best(uniprot, "approved"))
    return genes


def mitochondrial_symbols(aliases: pd.DataFrame) -> pd.Series:
    """By gene. NCBI writes ND1 or COX1 where HGNC, Ensembl and gene sets have MT-ND1 or MT-CO1."""
    own = aliases[aliases["name"].str.fullmatch(r"MT(ND\dL?|CO\d|ATP\d|CYB|RNR\d|T[A-Z]\d?)")]
    own = own[own["symbol"].str.fullmatch(r"ND\dL?|COX\d|ATP\d|CYTB|RNR\d|TRN[A-Z]\d?")]
    return "MT-" + own.groupby("gene")["name"].first().str[2:]


def build_rodent(species: str, pairs: pd.DataFrame, human: pd.DataFrame) -> None:
    pairs = pairs.dropna(subset="symbol").merge(
        human[["entrez", "gene"]].set_axis(["human_entrez", "human"], axis=1), how="left"
    )
    genes = pd.DataFrame({"symbol": sorted(set(pairs["symbol"]))})
    pairs["gene"] = pd.Index(genes["symbol"]).get_indexer(pairs["symbol"])
    pairs["namesake"] = pairs["symbol"].str.upper() == pairs["human_symbol"].str.upper()
    sure = pairs[(pairs["support_n"] >= LEAST_SUPPORT) | pairs["namesake"]].dropna(subset="human")
    sure = sure.assign(name=sure["gene"].astype(str), gene=sure["human"].astype(int))
    orthologues = settled(best(sure, "namesake", "support_n")).set_index("name")["gene"]
    genes["human"] = orthologues.reindex(genes.index.astype(str), fill_value=-1).to_numpy("int32")
    write(f"{species}-genes", genes)
    for kind in ("symbol", "entrez", "ensembl"):
        named = pairs.assign(name=pairs[kind]).dropna(subset="name")
        write_names(f"{species}-{kind}", settled(best(named, "support_n")))


def read_orthologues(package: Path) -> pd.DataFrame:
    code = "invisible(lazyLoad(commandArgs(TRUE))); write.csv(orthologs_df, row.names = FALSE)"
    text = subprocess.check_output(["Rscript", "-e", code, package / "R" / "sysdata"], text=True)
    return pd.read_csv(io.StringIO(text), dtype={"entrez": str})


def best(names: pd.DataFrame, *merits: str) -> pd.DataFrame:
    """Each name's rows with the most of the first merit, and among those of the next."""
    for merit in merits:
        names = names[names[merit] == names.groupby("name")[merit].transform("max")]
    return names


def settled(names: pd.DataFrame) -> pd.DataFrame:
    """A row per name, whatever its case. One that is left with several genes gets none."""
    genes = names.groupby(names["name"].str.upper())["gene"]
    return genes.first().where(genes.nunique() == 1, -1).reset_index()


def write_names(title: str, names: pd.DataFrame) -> None:
    write(title, names[["name", "gene"]].astype({"gene": "int32"}).sort_values(["name", "gene"]))


def write(title: str, table: pd.DataFrame) -> None:
    encodings = {
        name: "DELTA_BINARY_PACKED" if column.dtype == "int32" else "DELTA_BYTE_ARRAY"
        for name, column in table.items()
    }
    pq.write_table(
        pa.Table.from_pandas(table, preserve_index=False).replace_schema_metadata(),
        DATA / f"{title}.parquet",
        compression="zstd",
        compression_level=19,
        use_dictionary=False,
        column_encoding=encodings,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the tables of gene names.")
    parser.add_argument("org_hs_eg_db", type=Path)
    parser.add_argument("babelgene", type=Path)
    packages = parser.parse_args()
    human, pairs = build_human(packages.org_hs_eg_db), read_orthologues(packages.babelgene)
    for species, taxon in TAXA.items():
        build_rodent(species, pairs[pairs["taxon_id"] == taxon], human)


if __name__ == "__main__":
    main()
