"""Random studies written in each text format and read back, whole and damaged."""

import csv
import io
import os
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from core import InputError, read_study

quick = settings(
    max_examples=int(os.environ.get("EIGENSCOPE_TEST_EXAMPLES", 150)),
    derandomize=True,
    deadline=None,
    database=None,
)
tails = st.text("abXY019 _-.,;'\"é基<>=/()", max_size=5).map(str.strip)
values = (
    st.floats(allow_infinity=False, allow_nan=False)
    | st.integers(-999, 10**6).map(float)
    | st.just(np.nan)
)


@st.composite
def studies(draw):
    n, p = draw(st.integers(2, 5)), draw(st.integers(2, 6))
    X = draw(arrays(float, (n, p), elements=values))
    # One plain fraction shows the decimal mark, without which the reader rightly asks.
    X[0, 0] = 0.5
    return X, [f"S{i}_{draw(tails)}" for i in range(n)], [f"G{j}_{draw(tails)}" for j in range(p)]


def numbers(row, missing="", decimal="."):
    return [
        missing if np.isnan(v) else repr(float(v)).removesuffix(".0").replace(".", decimal)
        for v in row
    ]


def delimited(rows, separator="\t", **style):
    csv.writer(text := io.StringIO(), delimiter=separator, **style).writerows(rows)
    return text.getvalue()


def body(X, genes, between=(), **style):
    return [[gene, *between, *numbers(row, **style)] for gene, row in zip(genes, X.T, strict=True)]


def arff(X, samples, genes):
    def quoted(name):
        return "'" + name.replace("'", "\\'") + "'"

    head = [
        "@relation r",
        "@attribute id string",
        *(f"@attribute {quoted(g)} real" for g in genes),
        "@data",
    ]
    return "\n".join(
        head + [",".join([quoted(s), *numbers(r, "?")]) for s, r in zip(samples, X, strict=True)]
    )


def res(X, samples, genes):
    head = [["Description", "Accession", *(c for s in samples for c in (s, ""))], [], [len(genes)]]
    return delimited(
        head + [["d", g, *(c for v in row for c in (v, "P"))] for g, *row in body(X, genes)]
    )


WRITERS = {
    "csv": lambda X, s, g: delimited([["gene", *s], *body(X, g)], ","),
    "csv2": lambda X, s, g: delimited([["gene", *s], *body(X, g, missing="NA", decimal=",")], ";"),
    "quoted": lambda X, s, g: delimited(
        [["gene", *s], *body(X, g)], quoting=csv.QUOTE_ALL, lineterminator="\r"
    ),
    "write.table": lambda X, s, g: delimited([s, *body(X, g, missing="NA")]),
    "samples in rows": lambda X, s, g: delimited(
        [["sample_id", *g], *body(X.T, s, missing="NaN")], ","
    ),
    "gct": lambda X, s, g: delimited(
        [["#1.2"], [len(g), len(s)], ["Name", "Description", *s], *body(X, g, ["na"])]
    ),
    "gct 1.3": lambda X, s, g: delimited(
        [
            ["#1.3"],
            [len(g), len(s), 1, 1],
            ["id", "k", *s],
            ["dose", "na", *range(len(s))],
            *body(X, g, [7]),
        ]
    ),
    "series": lambda X, s, g: delimited(
        [
            ["!Series_title", "t"],
            ["ID_REF", *s],
            *body(X, g, missing="null"),
            ["!series_matrix_table_end"],
        ]
    ),
    "featureCounts": lambda X, s, g: delimited(
        [
            ["# Program"],
            ["Geneid", "Chr", "Start", "End", "Strand", "Length", *s],
            *body(X, g, [1, 2, 3, "+", 4]),
        ]
    ),
    "orange": lambda X, s, g: delimited(
        [["name", *g], ["string", *"c" * len(g)], ["meta"], *body(X.T, s, missing="?")]
    ),
    "res": res,
    "arff": arff,
}
formats = st.sampled_from(list(WRITERS))


def read(content, sheet=None):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "matrix")).write_bytes(content)
        if sheet is not None:
            Path(folder, "sheet").write_bytes(sheet)
        return read_study(path, None if sheet is None else Path(folder, "sheet"))


@st.composite
def damaged(draw, content):
    content = bytearray(content)
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(content)))
        new = draw(
            st.binary(max_size=2) | st.sampled_from([b"\n", b"\t", b",", b'"', b"#", b" ", b"9"])
        )
        content[at : at + draw(st.sampled_from([0, 1, 2, 20, 10**6]))] = new
    return bytes(content)


@quick
@given(studies(), formats, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_what_is_written_is_read_back(study, format, encoding):
    X, samples, genes = study
    found = read(WRITERS[format](*study).encode(encoding))
    assert (found.obs_names.tolist(), found.var_names.tolist()) == (samples, genes)
    np.testing.assert_array_equal(found.X, X)


@quick
@given(studies(), formats, st.data())
def test_a_damaged_matrix_is_refused_or_sound(study, format, data):
    with suppress(InputError):
        found = read(data.draw(damaged(WRITERS[format](*study).encode())))
        assert found.obs_names.is_unique
        assert found.X.size and not np.isinf(found.X).any()


@quick
@given(studies(), st.sampled_from(",;\t"), st.data())
def test_a_sheet_joins_in_any_order_and_damage_spares_the_values(study, separator, data):
    X, samples, _ = study
    rows = [[sample, f"class {i}"] for i, sample in enumerate(samples)]
    sheet = delimited([["sample", "class"], *data.draw(st.permutations(rows))], separator).encode()
    matrix = WRITERS["gct"](*study).encode()
    assert read(matrix, sheet).obs["class"].tolist() == [label for _, label in rows]
    with suppress(InputError):
        np.testing.assert_array_equal(read(matrix, data.draw(damaged(sheet))).X, X)
