"""Whether a table is long, with a row per gene in each sample, and which columns say what.

Names suggest the roles and the rows decide: genes and samples must both repeat, and cross.
"""

import re
from dataclasses import dataclass
from functools import reduce
from itertools import permutations

from core.common.read_options import NO_COLUMN, AmbiguousInput, Choice, ReadOptions
from core.common.wording import listed
from core.reading import vocabulary as words
from core.reading.coded import Coded
from core.reading.names import loose_name
from core.reading.numbers import is_number, is_text

# Each in order of preference, and matched against `key(name)`.
SAMPLES = (
    r"sample(ids?|names?)?|r?run(name|id)?|r?filename|rawfile",
    rf"{words.SAMPLE_HEADER.pattern}|.+sample(id|name)|cellbarcode|rlabel|experiment|array",
)
FEATURES = (
    r"(pg)?proteingroups?|pgproteinaccessions|olinkid|seqid|aptname",
    r"(ensembl)?(gene|probe(set)?|feature|protein)(stable)?ids?|idref",
    rf"{words.GENE_HEADER.pattern}|{words.SYMBOL.pattern}|pggenes|assay|analyte|target(name)?",
    r"marker|cytokine|lipid|molecule(name)?|biomarker|antibody",
)
QUANTITIES = (
    r"pgmaxlfq|npx",
    r"pgnormali[sz]ed|pg(ms[12])?quantity|genesmaxlfq|logintensities",
    r"(raw|read|umi|expected|est)?counts?|numreads|reads|umis?",
    r"(log\d*)?norm(ali[sz]ed)?(values?|expression|expr|counts?|abundances?|intensity|area)",
    r"(log\d*)?(values?|expression|expr|exprs|abundances?|intensity|quantity|tpm|[fr]pkm|cpm|rfu|lfq)",
    r"(precursor|fg)(normali[sz]ed|quantity)|(peak)?area|signal|conc(entration)?|d*c[tq]|level",
    r"measure(ment|d)?|(peak)?height|amount",
)
# Parts of a gene or protein, each of which may have a row.
PART = re.compile(
    r"(eg|fg|pep|f)?(precursor|peptide|(stripped|modified|peptide)?sequence|fragment|product|"
    r"transcript|probe|isoform|exon|site|transition|feature|charge|psm).*"
)
LEAST_REPEATS = 1.5
MOST_UNNAMED_KEYS = 8


@dataclass
class LongLayout:
    feature: Coded
    samples: list[Coded]  # the first names the sample; the others tell its namesakes apart
    quantities: list[Coded]  # the one to read comes first
    # The quantities are replicates, side by side, of each group that the sample's column names.
    replicated: bool = False


def rank(key: str, patterns: tuple[str, ...]) -> int | None:
    return next((i for i, pattern in enumerate(patterns) if re.fullmatch(pattern, key)), None)


def long_layout(
    name: str, columns: list[Coded], options: ReadOptions, sheet_names: set[str]
) -> LongLayout | None:
    """`sheet_names` are the loose names in the sample sheet."""
    if len(columns[0].codes) < 2:
        return None
    numeric = [column for column in columns if _is_numeric(column)]
    keys = [c for c in columns if c not in numeric or _may_be_key(c)]
    features = [c for c in columns if c.title == options.identifier] or _named(keys, FEATURES)
    given = [c for title in options.sample_columns for c in columns if c.title == title]
    samples = given[:1] or [c for c in _named(keys, SAMPLES) if c not in features[:1]]
    known = _named(numeric, QUANTITIES)
    # One sample is no study, but it is still not a matrix of its quality columns.
    lone = known and features and samples and len(samples[0]) == 1
    pair = _key_pair(keys, features, samples) or (lone and (features[0], samples[0]))
    if not pair:
        return None
    feature, sample = pair
    named = feature in features, sample in samples
    varying = [
        c
        for c in numeric
        if c not in (*pair, *given) and not feature.determines(c)
        if not (len(sample) > 1 and sample.determines(c)) and not _numbers_rows(c)
    ]
    # A quantity is known by its name, or as the only number that is neither a key nor a test.
    others = [c for c in varying if c not in known and not _describes_design(c)]
    others = [c for c in others if not words.describes_genes(c.title)]
    others = [c for c in others if not words.hints_at_statistic(c.title)]
    others = [c for c in others if not words.hints_at_fact(c.title)] or others
    quantities = [c for c in known if c in varying or all(named)] + others
    wanted = [c for c in numeric if c.title in (options.layer, *options.value_columns)]
    if named[0] and not (known or wanted) and _are_replicates(feature, sample, others):
        return LongLayout(feature, [sample], others, replicated=True)
    if not quantities or not (all(named) or given or _is_tidy(columns, pair, quantities, known)):
        return None
    spare = [c for c in keys if c not in (*pair, *wanted, quantities[0])]
    if not (all(named) or given or known or _names_each_row([feature, *_sample_key(*pair, spare)])):
        return None
    if not any(named):
        feature, sample = _oriented(name, feature, sample, sheet_names)
    if not wanted and quantities[0] not in known and quantities[1:]:
        raise _which_quantity(name, feature, sample, quantities)
    quantities = list(dict.fromkeys([*wanted[:1], *quantities]))
    return LongLayout(feature, given or _sample_key(feature, sample, spare), quantities)


def _are_replicates(feature: Coded, group: Coded, quantities: list[Coded]) -> bool:
    """As in gene, tissue, rep1, rep2."""
    stems = {re.sub(r"\d+", "", column.key) for column in quantities}
    numbered = len(stems) == 1 < len(quantities)
    return numbered and _describes_design(group) and _names_each_row([feature, group])


def _names_each_row(key: list[Coded]) -> bool:
    return len(reduce(Coded.crossed, key)) >= 0.9 * len(key[0].codes)


def _is_numeric(column: Coded) -> bool:
    cells = [cell or "" for cell in column.levels[:200].to_pylist()]
    return sum(map(is_number, cells)) > sum(map(is_text, cells))


def _may_be_key(column: Coded) -> bool:
    """Samples and genes may be numbered."""
    whole = all(cell.isdigit() or not cell for cell in column.levels[:200].to_pylist())
    repeats = len(column.codes) >= LEAST_REPEATS * len(column)
    return whole and repeats and rank(column.key, QUANTITIES) is None


def _numbers_rows(column: Coded) -> bool:
    unnamed = re.fullmatch(r"column1|x|index|row|unnamed0", column.key)
    return bool(unnamed) and len(column) == len(column.codes) and column.texts[0].isdigit()


def _describes_design(column: Coded) -> bool:
    return (words.describes_samples(column.title) and column.key != "y") or bool(
        re.fullmatch(r"r?(bio|tech)?rep(licate)?|day|hour|week|visit|channel", column.key)
    )


def _named(columns: list[Coded], patterns: tuple[str, ...]) -> list[Coded]:
    """Among equally good names, the column that tells most apart comes first."""
    ranks = {c: found for c in columns if (found := rank(c.key, patterns)) is not None}
    finest = patterns is not QUANTITIES
    return sorted(ranks, key=lambda c: (ranks[c], -len(c) * finest))


def _key_pair(
    keys: list[Coded], features: list[Coded], samples: list[Coded]
) -> tuple[Coded, Coded] | None:
    """The columns of genes and of samples: the best named that cross, else the fullest pair."""
    for feature, sample in ((f, s) for f in features[:3] for s in samples[:3] if f is not s):
        if _crossing(feature, sample, 0.4 * (_is_numeric(feature) or _is_numeric(sample))):
            return feature, sample
    if features and samples:
        return None
    some = sorted(keys, key=len, reverse=True)[:MOST_UNNAMED_KEYS]
    pairs = [
        (feature, sample)
        for feature, sample in permutations(dict.fromkeys([*features[:1], *samples[:1], *some]), 2)
        if feature in (features[:1] or some) and sample in (samples[:1] or some)
        if not _describes_design(feature) and not PART.fullmatch(sample.key)
    ]
    # A column of whole numbers may cross the genes by chance, so words come first.
    sizes = {
        (f, s): (not _is_numeric(s), _is_numeric(s) and _describes_design(s), cells)
        for f, s in pairs
        if (cells := _crossing(f, s, 0.4))
    }
    return max(sizes, key=sizes.__getitem__, default=None)


def _crossing(one: Coded, other: Coded, least_share: float) -> int:
    """How many pairs occur: 0 unless each level meets several, and that share of all are there."""
    if min(len(one), len(other)) < 2:
        return 0
    pairs = len(one.crossed(other))
    least = max(LEAST_REPEATS * max(len(one), len(other)), least_share * len(one) * len(other))
    return pairs if pairs >= least else 0


def _is_tidy(
    columns: list[Coded], pair: tuple[Coded, Coded], quantities: list[Coded], known: list[Coded]
) -> bool:
    """A matrix or sheet with crossing labels differs in naming its rows or having many values."""
    named_rows = any(
        len(c) == len(c.codes) and c not in quantities and words.names_rows(c.title)
        for c in columns
        if not _numbers_rows(c)
    )
    measured = quantities[0] in known and len(quantities) <= len(known) + 2
    few = len({re.sub(r"\d+", "", c.key) for c in quantities}) == len(quantities) <= 3
    return not named_rows and (few or measured)


def _oriented(name: str, one: Coded, other: Coded, sheet_names: set[str]) -> tuple[Coded, Coded]:
    """Genes, then samples, when neither header tells which is which."""

    def gene_like(column: Coded) -> float:
        listed_in_sheet = sum(loose_name(text) in sheet_names for text in column.texts[:200]) > 1
        genes = min(1.0, 10 * words.share_matching(words.GENE_NAME, column.texts))
        samples = words.share_matching(words.SAMPLE_NAME, column.texts)
        return genes - samples - 3 * listed_in_sheet - 2 * _describes_design(column)

    evidence = gene_like(one) - gene_like(other)
    evidence += 0.5 * (len(one) >= 5 * len(other)) - 0.5 * (len(other) >= 5 * len(one))
    if abs(evidence) >= 0.5:
        return (one, other) if evidence > 0 else (other, one)
    raise AmbiguousInput(
        f"{name} has one row for each gene in each sample. Which column names the samples?",
        [
            Choice(
                f"{sample.title} ({listed(sample.texts, 2)})",
                {"sample_columns": [sample.title], "identifier": feature.title},
            )
            for feature, sample in ((one, other), (other, one))
        ],
    )


def _which_quantity(
    name: str, feature: Coded, sample: Coded, quantities: list[Coded]
) -> AmbiguousInput:
    choices = [Choice(column.title, {"layer": column.title}) for column in quantities[:12]]
    return AmbiguousInput(
        f"{name} has one row for each {feature.title} in each {sample.title}. Which column holds "
        "the measurements?",
        [*choices, Choice("All of them: it is a matrix", {"sample_columns": [NO_COLUMN]})],
    )


def _sample_key(feature: Coded, sample: Coded, spare: list[Coded]) -> list[Coded]:
    """The sample's column, and as many more (replicate, visit) as tell its repeated rows apart."""
    key, cells = [sample], feature.crossed(sample)
    spare = [c for c in spare if not PART.fullmatch(c.key) and not words.describes_genes(c.title)]
    for column in sorted(spare, key=lambda c: (not _describes_design(c), _is_numeric(c))):
        if len(cells) == len(cells.codes):
            break
        finer, samples = cells.crossed(column), sample.crossed(column)
        # A column that splits samples leaves each with its genes; a remark on single rows does not.
        filled = len(finer) / len(samples) >= 0.9 * len(cells) / len(sample)
        if len(finer) > len(cells) and filled and len(samples) > len(sample):
            key.append(column)
            cells, sample = finer, samples
    return key
