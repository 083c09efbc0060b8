"""Build the gene sets in core/pathways/data. NOTICE.md credits their sources.

    apt-get install r-bioc-go.db r-bioc-org.hs.eg.db
    micromamba create -p msigdbr --no-deps -c conda-forge r-msigdbr=7.5.1
    python scripts/build_gene_sets.py msigdbr/lib/R/library/msigdbr

KEGG and BioCarta come with further terms, so they are never read.
"""

import argparse
import re
import sqlite3
import subprocess
from contextlib import closing
from io import BytesIO
from pathlib import Path

import pandas as pd

from core.pathways.collections import DATA, SHIPPED

# Smaller terms rest on a few genes, and larger ones, such as "metabolic process", say nothing.
GO_SIZES = 10, 500
MSIGDB = """
invisible(lazyLoad(file.path(commandArgs(TRUE)[1], "R", "sysdata")))
sets <- subset(msigdbr_genesets, gs_cat %in% c("H", "C8") | gs_subcat == "CP:REACTOME")
sets$gs_description[sets$gs_cat != "C2"] <- ""
pairs <- subset(msigdbr_geneset_genes, gs_id %in% sets$gs_id)
genes <- msigdbr_genes$human_entrez_gene[match(pairs$gene_id, msigdbr_genes$gene_id)]
sets$entrez <- sapply(split(genes, pairs$gs_id), paste, collapse = " ")[sets$gs_id]
write.csv(sets, row.names = FALSE)
"""
HALLMARKS = {
    "G2M_CHECKPOINT": "G2/M checkpoint",
    "IL2_STAT5_SIGNALING": "IL-2/STAT5 signaling",
    "IL6_JAK_STAT3_SIGNALING": "IL-6/JAK/STAT3 signaling",
    "KRAS_SIGNALING_DN": "Genes repressed by KRAS",
    "KRAS_SIGNALING_UP": "Genes induced by KRAS",
    "MTORC1_SIGNALING": "mTORC1 signaling",
    "P53_PATHWAY": "p53 pathway",
    "PI3K_AKT_MTOR_SIGNALING": "PI3K/AKT/mTOR signaling",
    "TGF_BETA_SIGNALING": "TGF-beta signaling",
    "TNFA_SIGNALING_VIA_NFKB": "TNF-alpha signaling via NF-kB",
    "UV_RESPONSE_DN": "Genes repressed by UV",
    "UV_RESPONSE_UP": "Genes induced by UV",
    "WNT_BETA_CATENIN_SIGNALING": "Wnt/beta-catenin signaling",
}
ACRONYMS = """
AEA AFP ALB AVR B BCHE CCK CFH CLC CLP CRYAA D DNA DVR EC ENS EPCAM EREG ERP FAP G HOPX HSC I II INP
K LMPP LYZ MECOM MEP MGP MHC MKP MX MYC NK NKT NPC NSC OPC PAEP PC PCV PT PTGDS RGC RPC RPE SELK SST
T TGFBI X CA CE CF CG CH CI CJ PROCR
"""
WORDS = {word: word for word in ACRONYMS.split()} | {
    **{name.upper(): name for name in ("Cajal", "Henle", "Kupffer", "Paneth", "Schwann")},
    "CTX": "cortex",
    "PFC": "prefrontal cortex",
    "POS": "positive",
    "OLIG": "oligodendrocytes",
    "LSECS": "sinusoidal endothelial cells",
    "MVECS": "macrovascular endothelial cells",
    "NPCS": "neural progenitors",
    "DECENDING": "descending",
    "ANGEIOGENIC": "angiogenic",
    "LOOPOF": "loop of",
    "MAIN": "",
    "NEUROTYPES": "",
}
# The midbrain atlas names its cell types by mnemonics, which its sets' description spells out.
MIDBRAIN = {
    "DA": "dopaminergic neurons",
    "ENDO": "endothelial cells",
    "GABA": "GABAergic neurons",
    "MGL": "microglia",
    "NBGABA": "GABAergic neuroblasts",
    "NBM": "medial neuroblasts",
    "NBML": "mediolateral neuroblasts",
    "NPROG": "neuronal progenitors",
    "OMTN": "oculomotor and trochlear nucleus",
    "OPC": "oligodendrocyte precursors",
    "PERIC": "pericytes",
    "PROGBP": "basal plate progenitors",
    "PROGFPL": "lateral floorplate progenitors",
    "PROGFPM": "medial floorplate progenitors",
    "PROGM": "midline progenitors",
    "RGL": "radial glia-like cells",
    "RN": "red nucleus",
    "SERT": "serotonergic neurons",
}


def readable(key: str) -> str:
    """MSigDB's capitals as a phrase. A word with a digit is a gene or a cluster's number."""
    key = re.sub(r"(?<=\d)(POS|HIGH|LOW)|(?<=PROCR)POS", r"_\g<0>", key)
    words = (WORDS.get(w, w if re.search(r"\d", w) else w.lower()) for w in key.split("_"))
    return capitalised(" ".join(filter(None, words)))


def capitalised(name: str) -> str:
    """Not where the case is part of the word, as in mRNA or p53."""
    first = re.split(r"[ -]", name)[0]
    return name[0].upper() + name[1:] if first.isalpha() and first.islower() else name


def hallmark_name(key: str) -> str:
    key = key.removeprefix("HALLMARK_")
    return HALLMARKS.get(key) or readable(key)


def cell_type_name(key: str) -> str:
    author, _, rest = key.partition("_")
    if found := re.fullmatch(r"MIDBRAIN_NEUROTYPES_H([A-Z]+)(\d\w*)?", rest):
        return f"Midbrain {MIDBRAIN[found[1]]} {found[2] or ''}".strip() + " (La Manno)"
    return f"{readable(rest)} ({'La Manno' if author == 'MANNO' else author.title()})"


def query(database: Path, sql: str) -> pd.DataFrame:
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
        return pd.read_sql(sql, connection)


def msigdb_sets(package: Path, symbols: pd.Series) -> dict[str, pd.DataFrame]:
    """Genes go by Entrez number, so that their symbols are those of the shipped gene names."""
    dumped = subprocess.check_output(["Rscript", "-e", MSIGDB.strip().replace("\n", ";"), package])
    sets = pd.read_csv(BytesIO(dumped), dtype=str).rename(columns={"gs_name": "source"})
    sets["genes"] = [sorted(set(symbols.reindex(ids.split()).dropna())) for ids in sets["entrez"]]
    hallmark, reactome, cells = (sets[sets["gs_cat"] == part] for part in ("H", "C2", "C8"))
    return {
        "Hallmark": hallmark.assign(name=hallmark["source"].map(hallmark_name)),
        "Reactome": reactome.assign(
            name=reactome["gs_description"].str.split().str.join(" "),
            source=reactome["gs_exact_source"],
        ),
        "Cell types": cells.assign(name=cells["source"].map(cell_type_name)),
    }


def go_processes(ontology: Path, human: Path) -> pd.DataFrame:
    """A term holds the genes of all terms below it."""
    terms = query(ontology, "SELECT go_id, term FROM go_term").set_index("go_id")["term"]
    pairs = query(human, "SELECT DISTINCT go_id, symbol FROM go_bp_all JOIN gene_info USING (_id)")
    genes = pairs.groupby("go_id")["symbol"].agg(sorted)
    genes = genes[genes.map(len).between(*GO_SIZES) & genes.index.isin(terms.index)]
    names = terms[genes.index].map(capitalised)
    return pd.DataFrame({"source": genes.index, "name": names.array, "genes": genes.array})


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the shipped gene sets.")
    parser.add_argument("msigdbr", type=Path, help="the folder of the R package msigdbr 7.5.1")
    parser.add_argument("--library", type=Path, default=Path("/usr/lib/R/site-library"))
    options = parser.parse_args()
    human = options.library / "org.Hs.eg.db" / "extdata" / "org.Hs.eg.sqlite"
    named = query(human, "SELECT gene_id, symbol FROM genes JOIN gene_info USING (_id)")
    tables = msigdb_sets(options.msigdbr, named.set_index("gene_id")["symbol"])
    tables["GO processes"] = go_processes(options.library / "GO.db/extdata/GO.sqlite", human)
    for title, table in tables.items():
        if not table["name"].is_unique:
            raise SystemExit(f"{title} repeats {list(table['name'][table['name'].duplicated()])}")
        table = table[["name", "source", "genes"]].sort_values("name")
        path = DATA / SHIPPED[title]
        table.to_parquet(path, index=False, compression="zstd", compression_level=19)
        print(f"{title}: {len(table):,} sets, {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
