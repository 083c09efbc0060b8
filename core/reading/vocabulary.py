"""The words and name patterns by which columns and rows are recognised."""

import re
from collections.abc import Sequence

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
COUNTER_ROW = re.compile(
    r"_{0,2}(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)|"
    r"N_(unmapped|multimapping|noFeature|ambiguous)|EWEIGHT"
)
TOTAL_ROW = re.compile(r"((grand|column) )?(totals?|sum|summe|mean|average)([ _](counts|reads))?:?")
# Columns that mark a protein as a search artefact, and their marks.
FLAG = re.compile(r"reverse|(potential|is)?contaminant|onlyidentifiedbysite|(eg)?(is)?decoy")
FLAGGED = ("+", "True", "TRUE", "true")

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


def share_matching(pattern: re.Pattern[str], names: Sequence[str]) -> float:
    some = names[:: max(1, len(names) // 500)]
    return sum(bool(pattern.match(name)) for name in some) / max(len(some), 1)
