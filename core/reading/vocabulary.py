"""The words and name patterns by which columns and rows are recognised."""

import re
from collections.abc import Sequence
from functools import lru_cache

# Patterns are matched against `key(name)`.
GENE_HEADER = re.compile(
    r"(ensembl|entrez|hugo|hgnc|mgi|ncbi|external|official|majority)?"
    r"(genes?|probes?(set)?|proteins?(group)?|features?|transcripts?|tx|peptides?|symbols?|orf|"
    r"mirna|metabolites?|compound|locus(tag)?|(gene)?accession(number)?|uniprot|ensembl|entrez|idref|tracking)"
    r"(stable)?(ids?|names?|symbols?)?"
)
SAMPLE_HEADER = re.compile(
    r"(samples?|patients?|subjects?|cells?|mouse|donor|specimen|barcodes?|cases?|animal|library|run)"
    r"(ids?|names?|no|barcode)?"
)
NEUTRAL_HEADER = re.compile(r"ids?|names?|identifier|index|rownames?|x|unnamed0|key")
SYMBOL = re.compile(
    r"(pr|hugo|hgnc|mgi|official|external|pg)?(gene)?symbols?|(external)?genenames?"
)
LOOSE_SYMBOL = re.compile(r"(pg)?genes?|featurename|geneshortname")
DESCRIPTION = re.compile(r"(gene|firstprotein)?(description|title)|proteinnames|product")
GENE_FACT = re.compile(
    r"(gene|transcript|eff|effective|exon)?(length|start|end|stop|width|size)(position|bp)?|"
    r"chr|chrom|chromosome(name)?|seqnames?|strand|(gene)?(bio)?type|gc(content|percent)|gweight|"
    r"locuslink|unigene|tax(on)?id|mwkda|rowmz|(row)?retentiontime|(unique)?peptides|"
    r"n(proteotypic)?sequences|total|sum|mean|average|avg|median|sd|stdev|variance"
)
STATISTIC = re.compile(
    r"basemean[ab]?|log2?(fc|foldchange|ratio)|avglog2?fc|foldchange|lfcse|p(val|value|adj|valadj)|"
    r"adjp(val|value)?|q(val|value)|fdr|aveexpr|logcpm|(test)?stat"
)
# Arrays follow each sample's column with columns about its quality.
PER_SAMPLE_QUALITY = re.compile(
    r".*(detection(pval(ue)?|score)?|beadstd(err|ev)|nbeads|abscall)\d*"
)
WEAK_STATISTIC = re.compile(r"t|b|f|lr|z|se|fc|score|rank|pct[12]")
LABEL = re.compile(
    r"(class|label|group|condition|batch|target|outcome|diagnosis|disease|subtype|celltype|"
    r"treatment|genotype|phenotype|tissue|sex|gender|age|stage|grade|status|time(point)?|"
    r"replicate|cluster|response|dose|plate|bmi|type|patient|subject|donor)(e?s|id|label|years)?|"
    r"(os|pfs|survival)(time|event|status|days|months)"
)
# These are matched against each word of a longer name, such as ctl_vs_trt_log2FC.
STATISTIC_WORD = re.compile(r"log2?fc|lfc|foldchange|[pq]val(ue)?|padj|fdr")
SUMMARY_WORD = re.compile(r"mean|average|avg|median|stdev")
CONTROL_WORD = re.compile(r"blank|water|ntc|pool(ed)?|qc|buffer|empty|neg|mock|input|igg")
GENE_FACT_WORD = re.compile(
    r"n|no|num|number|score|prob|probability|pep|length|len|size|width|mw|kda|mass|weight|pi|aas|"
    r"psms?|peptides?|exons?|coverage|percent|pct|gc|rank|id|start|end|pos|position|tss|mz|rt|"
    r"charge|mean|average|avg|median|sd|cv|var|variance|dispersion|sum|total|max|min|fc|ratio"
)
SAMPLE_FACT_WORD = re.compile(
    r"age|sex|weight|height|bmi|rin|pmi|days?|weeks?|months?|years?|hours?|time|date|dose|batch|"
    r"plate|lane|slide|subarray|well|order|rep|replicate|visit|passage|stage|grade|score|purity|"
    r"size|depth|reads|mapped|percent|pct|survival|event|status|dead|death|followup|smoker|"
    r"smoking|volume|scale|mito"
)
COUNTER_ROW = re.compile(
    r"_{0,2}(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)|"
    r"N_(unmapped|multimapping|noFeature|ambiguous)|EWEIGHT"
)
TOTAL_ROW = re.compile(r"((grand|column) )?(totals?|sum|summe|mean|average)([ _](counts|reads))?:?")
# Columns that mark a protein as a search artefact, and their marks.
FLAG = re.compile(r"reverse|(potential|is)?contaminant|onlyidentifiedbysite|(eg)?(is)?decoy")
FLAGGED: tuple[str, ...] = ("+", "True", "TRUE", "true")

# These two are matched against names as written.
GENE_NAME = re.compile(
    r"ENS[A-Z]*[GTP]\d{6,}|.*_at$|ILMN_\d|A_\d+_P\d|[NX][MRP]_\d|MIMAT\d|cg\d{8}|FBgn\d|WBGene\d|"
    r"AT\dG\d{5}|Y[A-P][LR]\d{3}[CW]|(sp|tr)\||[OPQ]\d[A-Z\d]{3}\d($|[;-])|A0A\d|"
    r"(?i:([a-z]{3}-)?(mir|let)-\d|(gene|probe|prot|protein|feat|feature|g|f|var)[-_. ]?\d+$|"
    r"(slc\d+a|znf|zfp|rp[ls]|tmem|cyp|col\d+a|krt|cxcl|ccl|fam|linc|loc|c\d+orf|abc[a-g])\d|"
    r"(tp53|actb|gapdh|myc|egfr|kras|brca[12]|a1bg|a2m|pten|xist|cd\d+[a-z]?)$)"
)
SAMPLE_NAME = re.compile(
    r"GSM\d|[SED]R[RXS]\d|TCGA[-.]|GTEX[-.]|.*[ACGT]{12}|"
    r"(?i:s[-_.]?\d+$|p\d{1,3}$|(sample|patient|subject|donor|cell|mouse|ctrl|control|case|tumou?r|normal|"
    r"treated|wt|ko)[-_. ]?[a-z]?\d*($|[-_. ])|.*[-_. ]rep[-_. ]?\d|.*\.(bam|cel|raw)$)"
)


@lru_cache(4096)
def key(name: str) -> str:
    """A column name without case or punctuation, which R and spreadsheets both change."""
    return re.sub(r"[\W_]", "", name.lower())


def names_rows(header: str) -> bool:
    """Whether this is what people write above a column of identifiers."""
    return any(p.fullmatch(key(header)) for p in (GENE_HEADER, SAMPLE_HEADER, NEUTRAL_HEADER))


def describes_genes(header: str) -> bool:
    patterns = (GENE_HEADER, SYMBOL, DESCRIPTION, GENE_FACT, STATISTIC, PER_SAMPLE_QUALITY)
    return any(p.fullmatch(key(header)) for p in patterns) or key(header) in ("id", "name", "index")


def describes_samples(header: str) -> bool:
    return header == "y" or any(p.fullmatch(key(header)) for p in (LABEL, SAMPLE_HEADER))


def hints_at_fact(header: str) -> bool:
    """Whether a word of the name suggests a fact about genes; the values must bear it out."""
    return header.startswith("#") or has_word(GENE_FACT_WORD, header)


def hints_at_statistic(header: str) -> bool:
    return any(map(STATISTIC_WORD.fullmatch, re.split(r"[\W_]+", header.lower()))) or bool(
        re.search(r"(?i)log2?.?f(old.?)?c|[\W_](adj.?)?[pq].?val(ue)?$", header)
    )


def hints_at_sample_fact(header: str) -> bool:
    # Rin1 is a gene, and a long name is a description of one.
    parts = _words(header)
    symbol = len(parts) == 1 and header[-1].isdigit()
    return not symbol and len(parts) <= 4 and has_word(SAMPLE_FACT_WORD, header)


def has_word(pattern: re.Pattern[str], header: str) -> bool:
    return any(map(pattern.fullmatch, _words(header)))


def _words(header: str) -> list[str]:
    return [word.lower() for word in re.findall(r"pI|[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+", header)]


def share_matching(pattern: re.Pattern[str], names: Sequence[str]) -> float:
    some = names[:: max(1, len(names) // 500)]
    return sum(bool(pattern.match(name)) for name in some) / max(len(some), 1)
