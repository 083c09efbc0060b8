"""The eigenplot of an analysis under the Explore tab's settings."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from core.analysis.analysis import PICTURE_AXES, Analysis
from core.analysis.columns import is_continuous
from core.embeddings import METHODS, Embedding
from core.samples.dates import elapsed_days
from core.samples.labels import UNLABELLED, encode_labels, label_text
from dashboard.address import View
from dashboard.figures.class_styles import class_styles
from dashboard.figures.eigenplot import Layer, eigenplot
from dashboard.figures.theme import PALETTE, UNLABELLED_COLOUR, Figure, Style, text

DEFAULT_KAPPA = 10
# Past this many samples the browser paints the points itself and asks for each one's details.
CROWD = 3000
MOST_LEGEND_ENTRIES = 24
MOST_EDGES = 20_000
_HOVER_COLUMNS = 8
_FEW_DATES = 11
_NO_VALUE = Style(UNLABELLED_COLOUR, "circle")


@dataclass(frozen=True)
class Picture:
    """`axes` count from 1; `flip` lists those shown reversed; `gene` is a position in the study."""

    method: str = "pca"
    kappa: int = DEFAULT_KAPPA
    dims: int = 3
    axes: tuple[int, ...] = (1, 2, 3)
    flip: tuple[int, ...] = ()
    colour: str = ""
    gene: int | None = None
    overlays: tuple[str, ...] = ()

    @classmethod
    def of(cls, view: View, analysis: Analysis) -> "Picture":
        numbers = range(1, PICTURE_AXES + 1)
        methods = [name for name, method in METHODS.items() if method.available]
        return cls(
            method=view.get("method", "pca", methods),
            kappa=initial_kappa(view),
            dims=view.get("dims", 3, (2, 3)),
            axes=tuple(view.get(f"axis-{x}", n, numbers) for n, x in enumerate("xyz", 1)),
            flip=tuple(axis for axis in numbers if axis in view.get("flip", [])),
            colour=view.get("colour", analysis.label or "", ["", *analysis.all_columns]),
            gene=gene if (gene := view.get("gene", -1)) >= 0 else None,
            overlays=tuple(
                name for name in ("ellipses", "graph") if name in view.get("overlays", [])
            ),
        )

    def oriented(self, axes: np.ndarray) -> np.ndarray:
        """`axes` has a column per axis."""
        return axes * np.where(np.isin(np.arange(1, axes.shape[1] + 1), self.flip), -1, 1)

    def with_method(self, method: str) -> "Picture":
        """Reversed axes belong to the method on the screen."""
        return self if method == self.method else replace(self, method=method, flip=())


def initial_kappa(view: View) -> int:
    return max(2, view.get("kappa", DEFAULT_KAPPA))


def draw(analysis: Analysis, picture: Picture, embedding: Embedding, hover: bool = True) -> Figure:
    shown = [axis - 1 for axis in picture.axes[: picture.dims]]
    return eigenplot(
        picture.oriented(embedding.coords)[:, shown],
        [_axis_title(embedding, axis) for axis in shown],
        layers(analysis, picture),
        samples=analysis.samples,
        hover=_hover_texts(analysis, picture) if hover else None,
        hollow=analysis.chosen_on,
        edges=_edges(analysis, picture.kappa) if "graph" in picture.overlays else None,
        ellipses="ellipses" in picture.overlays,
    )


def captions(analysis: Analysis, picture: Picture, embedding: Embedding) -> dict[str, str]:
    method = METHODS[picture.method]
    return {
        "title": f"{method.title}, κ = {embedding.kappa}" if method.uses_kappa else method.title,
        "subtitle": f"{len(analysis.samples):,} samples · {len(analysis.embedded_genes):,} genes · "
        f"{analysis.scope.metric.capitalize()} distance",
    }


def layers(analysis: Analysis, picture: Picture) -> list[Layer]:
    """The samples as they are coloured: by gene, by a number, by class, or all alike."""

    def split() -> list[Layer]:
        if (gene := analysis.gene_row(picture.gene)) is not None:
            name = analysis.genes["name"].iat[gene]
            return _number_layers(name, analysis.gene_values(gene), "Not detected")
        if not picture.colour:
            return [Layer("Samples", np.arange(len(analysis.samples)), Style(PALETTE[0], "circle"))]
        column = analysis.all_columns[picture.colour]
        if is_continuous(column):
            values = column.to_numpy(float, na_value=np.nan)
            return _number_layers(picture.colour, values[analysis.samples])
        if pd.api.types.is_datetime64_any_dtype(column) and column.nunique() > _FEW_DATES:
            title = f"{picture.colour} (days after {column.min():%Y-%m-%d})"
            return _number_layers(title, elapsed_days(column).to_numpy()[analysis.samples])
        return _class_layers(column, analysis.samples, class_styles(analysis, picture.colour))

    return analysis.memoised(
        "layers", split, picture.colour, picture.gene, analysis.record.revision
    )


def details(analysis: Analysis, picture: Picture, rows: np.ndarray) -> list[list[str]]:
    """The hover lines of each of `rows`: its name, then its values."""
    first = [name for name in (picture.colour, analysis.label) if name]
    names = list(dict.fromkeys([*first, *analysis.record.study.obs.columns]))[:_HOVER_COLUMNS]
    samples = analysis.samples[rows]
    columns = [(name, analysis.all_columns[name].iloc[samples].tolist()) for name in names]
    if (gene := analysis.gene_row(picture.gene)) is not None:
        numbers = analysis.gene_values(gene)[rows].tolist()
        values = ["not detected" if np.isnan(number) else number for number in numbers]
        columns.insert(0, (analysis.genes["name"].iat[gene], values))
    return [
        [name, *(f"{key}: {_brief(cells[row])}" for key, cells in columns if pd.notna(cells[row]))]
        for row, name in enumerate(analysis.record.study.obs_names[samples])
    ]


def _axis_title(embedding: Embedding, axis: int) -> str:
    name, shares = embedding.axis_names[axis], embedding.variance_shares
    return name if shares is None else f"{name} ({shares[axis]:.0%})"


def _hover_texts(analysis: Analysis, picture: Picture) -> np.ndarray:
    def write() -> np.ndarray:
        lines = details(analysis, picture, np.arange(len(analysis.samples)))
        texts = ["<br>".join([f"<b>{text(name)}</b>", *map(text, rest)]) for name, *rest in lines]
        return np.array(texts, dtype=object)

    return analysis.memoised("hover", write, picture.colour, picture.gene, analysis.record.revision)


def _brief(value: Any) -> str:
    if isinstance(value, float) and not value.is_integer():
        return f"{value:.4g}"
    written = label_text(value)
    return written if len(written) <= 60 else f"{written[:59]}…"


def _number_layers(name: str, values: np.ndarray, gap: str = "No value") -> list[Layer]:
    known = np.isfinite(values)
    both = [
        Layer(gap, np.flatnonzero(~known), _NO_VALUE),
        Layer(name, np.flatnonzero(known), _NO_VALUE, values[known]),
    ]
    return [layer for layer in both if len(layer.rows)]


def _class_layers(column: pd.Series, samples: np.ndarray, looks: dict[str, Style]) -> list[Layer]:
    classes = encode_labels(column, len(column))
    codes = classes.codes[samples]
    sizes = np.bincount(codes[codes != UNLABELLED], minlength=len(classes.names))
    largest = np.sort(np.argsort(-sizes, kind="stable")[:MOST_LEGEND_ENTRIES])
    named = [
        Layer(name, np.flatnonzero(codes == code), looks[name], is_class=True)
        for code, name in ((code, classes.names[code]) for code in largest)
    ]
    rarer = np.flatnonzero((codes != UNLABELLED) & ~np.isin(codes, largest))
    others = [
        Layer(
            f"{np.count_nonzero(sizes) - len(largest)} more values",
            rarer,
            Style("#7b8794", "square"),
        ),
        Layer("Unlabelled", np.flatnonzero(codes == UNLABELLED), _NO_VALUE),
    ]
    return [layer for layer in named + others if len(layer.rows)]


def _edges(analysis: Analysis, kappa: int) -> np.ndarray:
    geometry = analysis.geometry
    links = sparse.triu(geometry.graph(min(kappa, geometry.n - 1)), format="coo")
    step = -(-links.nnz // MOST_EDGES)
    return np.column_stack([links.row, links.col])[:: max(step, 1)]
