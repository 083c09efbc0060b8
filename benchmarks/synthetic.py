"""Generated matrices for the sizes that no shipped study reaches."""

import numpy as np
from scipy import sparse

from core.geometry.matrix import slices

CELL_TYPES, PROGRAMMES, MEAN_READS = 12, 20, 1500


def factor_study(n: int, genes: int, factors: int = 10) -> np.ndarray:
    """Like logged arrays: a level per gene, factors of falling strength, and noise."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, genes))
    scores = rng.standard_normal((n, factors)) * 0.5 * 0.8 ** np.arange(factors)
    X += scores @ rng.standard_normal((factors, genes)) + rng.uniform(4, 12, genes)
    return X


def swiss_roll(n: int, genes: int, noise: float = 0.05) -> tuple[np.ndarray, np.ndarray]:
    """A rolled sheet turned into many genes, each with noise, and each sample's place along it."""
    rng = np.random.default_rng(0)
    along = 1.5 * np.pi * (1 + 2 * rng.random(n))
    roll = np.column_stack([along * np.cos(along), 21 * rng.random(n), along * np.sin(along)])
    frame = np.linalg.qr(rng.standard_normal((genes, 3)))[0].T
    X = rng.standard_normal((n, genes))
    for rows in slices(n, genes):
        X[rows] = noise * X[rows] + roll[rows] @ frame
    return X, along


def cell_counts(n: int, genes: int) -> tuple[sparse.csr_matrix, np.ndarray]:
    """Read counts of cells, and their types. Each cell blends its type with two programmes."""
    rng = np.random.default_rng(0)
    base, width = rng.lognormal(0, 1.5, genes), 2**17
    rates = base * np.where(rng.random((CELL_TYPES + PROGRAMMES, genes)) < 0.04, 12, 1)
    # Reads are drawn from tables in which each gene fills a share equal to its rate.
    tables = np.array([rng.choice(genes, width, p=rate / rate.sum()) for rate in rates], np.int32)
    types = rng.choice(CELL_TYPES, n, p=rng.dirichlet(np.full(CELL_TYPES, 3)))
    blocks = []
    for rows in slices(n, MEAN_READS):
        count = len(types[rows])
        sources = np.column_stack(
            [types[rows], CELL_TYPES + rng.integers(PROGRAMMES, size=(count, 2))]
        )
        blend = rng.dirichlet([8, 2, 1], count)
        reads = (blend * rng.lognormal(np.log(MEAN_READS), 0.3, (count, 1))).astype(int)
        source = sources.ravel().repeat(reads.ravel())
        cell = np.arange(count).repeat(reads.sum(axis=1))
        hits = cell * genes + tables[source, rng.integers(width, size=len(source))]
        hits, counts = np.unique(hits, return_counts=True)
        entries = counts.astype(np.float32), np.divmod(hits, genes)
        blocks.append(sparse.csr_matrix(entries, (count, genes)))
    return sparse.vstack(blocks, "csr"), types


def planted_classes(n: int, genes: int, classes: int = 2) -> tuple[np.ndarray, np.ndarray]:
    """Noise in which each class shifts a twentieth of the genes, and the class codes."""
    rng = np.random.default_rng(0)
    labels = np.arange(n) % classes
    shifts = rng.normal(size=(classes, genes)) * (rng.random(genes) < 0.05)
    return rng.normal(size=(n, genes)) + shifts[labels], labels
