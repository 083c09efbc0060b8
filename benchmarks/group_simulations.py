"""Simulated studies with and without a real group, and the ways a person might lasso one."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator
from scipy.special import expit

GENES = 1000
SMALLEST = 5

Simulation = Callable[[Generator, int], np.ndarray]


def noise(rng: Generator, n: int) -> np.ndarray:
    return rng.standard_normal((n, GENES))


def expressed(rng: Generator, latent: np.ndarray) -> np.ndarray:
    """Noise plus hidden coordinates of unit spread, each 3 to 30 noise deviations strong."""
    loadings = rng.standard_normal((latent.shape[1], GENES)) / np.sqrt(GENES)
    return noise(rng, len(latent)) + 3 * 10 ** rng.random() * latent @ loadings


def _fading(rng: Generator, most: int) -> np.ndarray:
    return rng.uniform(0.6, 0.95) ** np.arange(rng.integers(1, most + 1))


def factors(rng: Generator, n: int) -> np.ndarray:
    strengths = _fading(rng, 12)
    return expressed(rng, rng.standard_normal((n, strengths.size)) * strengths)


def gradient(rng: Generator, n: int) -> np.ndarray:
    return expressed(rng, rng.uniform(0, 12**0.5, (n, 1)))


def skewed(rng: Generator, n: int) -> np.ndarray:
    strengths = _fading(rng, 6)
    shape = (n, strengths.size)
    draws = rng.exponential(size=shape) if rng.random() < 0.5 else rng.lognormal(0, 0.75, shape)
    return expressed(rng, draws * strengths)


def uneven_scales(rng: Generator, n: int) -> np.ndarray:
    cloud = factors(rng, n) if rng.random() < 0.5 else noise(rng, n)
    return cloud * rng.lognormal(0, rng.uniform(0.2, 0.5), (n, 1))


def arc(rng: Generator, n: int) -> np.ndarray:
    return expressed(rng, _on_arc(rng, n, rng.uniform(0.8, 1.6)))


def arc_with_factors(rng: Generator, n: int) -> np.ndarray:
    others = rng.standard_normal((n, 8)) * rng.uniform(0.2, 0.8) * 0.8 ** np.arange(8)
    return expressed(rng, np.hstack([_on_arc(rng, n, rng.uniform(0.8, 1.6)), others]))


def _on_arc(rng: Generator, n: int, half_turns: float) -> np.ndarray:
    angle = rng.uniform(0, half_turns * np.pi, n)
    return 2 * np.column_stack([np.cos(angle), np.sin(angle)])


def counts(rng: Generator, n: int) -> np.ndarray:
    """Log counts per million, from overdispersed counts whose depths differ tenfold."""
    rate = np.exp(rng.normal(1.5, 1.5, GENES) + 0.3 * factors(rng, n))
    drawn = rng.poisson(rate * 10 ** rng.uniform(-0.5, 0.5, (n, 1)))
    return np.log2(1 + 1e6 * drawn / drawn.sum(axis=1, keepdims=True))


def heavy_tails(rng: Generator, n: int) -> np.ndarray:
    strengths = _fading(rng, 6)
    cloud = expressed(rng, rng.standard_t(3, (n, strengths.size)) * strengths)
    return cloud + 0.5 * rng.standard_t(3, (n, GENES))


def outliers(rng: Generator, n: int) -> np.ndarray:
    """One sample in fifteen is far away, each in a direction of its own."""
    cloud = factors(rng, n)
    cloud[: n // 15] += rng.uniform(1, 3, (n // 15, 1)) * noise(rng, n // 15)
    return cloud


def waves(rng: Generator, n: int) -> np.ndarray:
    """A time course in which each gene rises and falls once."""
    distance = (rng.random((n, 1)) - rng.random(GENES)) / rng.uniform(0.1, 0.3)
    return noise(rng, n) + rng.uniform(1, 4) * np.exp(-(distance**2) / 2)


def switches(rng: Generator, n: int) -> np.ndarray:
    """A time course in which each gene switches on or off at a time of its own."""
    state = expit((rng.random((n, 1)) - rng.uniform(-0.1, 1.1, GENES)) / rng.uniform(0.03, 0.15))
    return noise(rng, n) + rng.uniform(0.7, 3) * state * rng.standard_normal(GENES)


def cycle(rng: Generator, n: int) -> np.ndarray:
    return expressed(rng, _on_arc(rng, n, 2))


def two_gradients(rng: Generator, n: int) -> np.ndarray:
    return expressed(rng, rng.uniform(0, 12**0.5, (n, 2)) * [1, rng.uniform(0.5, 1)])


def mixtures(rng: Generator, n: int) -> np.ndarray:
    """Tissue made of three to five cell types in any proportion."""
    return expressed(rng, 5 * rng.dirichlet(np.ones(rng.integers(3, 6)), n))


def bent_sheet(rng: Generator, n: int) -> np.ndarray:
    """A surface folded into an S."""
    t = rng.uniform(-1.5 * np.pi, 1.5 * np.pi, n)
    surface = [np.sin(t), rng.uniform(0, 2, n), np.sign(t) * (np.cos(t) - 1)]
    return expressed(rng, 1.5 * np.column_stack(surface))


def gradient_with_factors(rng: Generator, n: int) -> np.ndarray:
    others = rng.standard_normal((n, 10)) * rng.uniform(0.15, 1) * 0.85 ** np.arange(10)
    return expressed(rng, np.hstack([rng.uniform(0, 12**0.5, (n, 1)), others]))


def skewed_modules(rng: Generator, n: int) -> np.ndarray:
    """Sets of 20 to 100 genes that rise together, and far in a few samples, as stroma's do."""
    X = noise(rng, n) + rng.standard_normal((n, 5)) @ rng.normal(0, 0.2, (5, GENES))
    for _ in range(rng.integers(1, 7)):
        genes = rng.choice(GENES, rng.integers(20, 101), replace=False)
        level = rng.exponential(size=n) if rng.random() < 0.5 else rng.lognormal(0, 0.75, n)
        X[:, genes] += np.outer(level, rng.uniform(0.5, 1.5, len(genes)) * rng.uniform(0.7, 2))
    return X


def with_covariance_of(rng: Generator, study: np.ndarray) -> np.ndarray:
    """One Gaussian cloud with a real study's size and covariance."""
    n = len(study)
    return rng.standard_normal((n, n)) @ (study - study.mean(axis=0)) / np.sqrt(n - 1)


def with_skew_of(rng: Generator, study: np.ndarray) -> np.ndarray:
    """The same cloud with each gene bent to its real skew, by a log-normal curve of one peak."""
    spread = np.maximum(study.std(axis=0, ddof=1), 1e-12)
    third = (((study - study.mean(axis=0)) / spread) ** 3).mean(axis=0)
    # A log-normal's skew is c³ + 3c, where c is its coefficient of variation.
    variation = 2 * np.sinh(np.arcsinh(third / 2) / 3) + 1e-9
    bend = np.sign(variation) * np.sqrt(np.log1p(variation**2))
    cloud = with_covariance_of(rng, study) / spread
    return spread * np.expm1(bend * cloud - bend**2 / 2) / variation


CLUSTER_FREE: dict[str, Simulation] = {
    "noise": noise,
    "correlated factors": factors,
    "uniform gradient": gradient,
    "skewed factors": skewed,
    "uneven sample scales": uneven_scales,
    "arc": arc,
    "counts, uneven depth": counts,
    "heavy tails": heavy_tails,
    "scattered outliers": outliers,
    "waves of genes": waves,
    "switching genes": switches,
    "arc with factors": arc_with_factors,
    "cycle": cycle,
    "two gradients": two_gradients,
    "cell-type mixtures": mixtures,
    "bent sheet": bent_sheet,
    "gradient with factors": gradient_with_factors,
    "skewed gene modules": skewed_modules,
}
LIKE_REAL = {"real covariance": with_covariance_of, "real covariance and skew": with_skew_of}


def planted(
    rng: Generator, n: int, size: int, shift: float = 2, cloud: Simulation = noise
) -> tuple[np.ndarray, np.ndarray]:
    """A study in which `size` samples have 50 genes raised by `shift` noise deviations."""
    members = rng.permutation(n) < size
    X = cloud(rng, n)
    X[members, :50] += shift
    return X, members


LEVELS: dict[str, Callable[[Generator, int], np.ndarray]] = {
    "even": lambda rng, n: rng.uniform(0, 12**0.5, n),
    "normal": lambda rng, n: rng.standard_normal(n),
    "exponential": lambda rng, n: rng.exponential(size=n),
    "log-normal": lambda rng, n: rng.lognormal(0, 0.75, n),
}


def cut_module(rng: Generator, n: int, levels: str) -> tuple[np.ndarray, np.ndarray]:
    """A class that is only the samples in which one set of genes is truly highest."""
    X = noise(rng, n) + rng.standard_normal((n, 8)) @ rng.normal(0, 0.25, (8, GENES))
    level, genes = LEVELS[levels](rng, n), rng.integers(20, 201)
    X[:, :genes] += np.outer(level, rng.uniform(0.5, 1.5, genes) * rng.uniform(0.5, 2))
    return X, _first(-level, _some_size(rng, n))


def half_plane(rng: Generator, picture: np.ndarray) -> np.ndarray:
    along = picture @ rng.standard_normal(2)
    return _first(along, _some_size(rng, len(picture)))


def blob(rng: Generator, picture: np.ndarray) -> np.ndarray:
    distances = np.linalg.norm(picture - picture[rng.integers(len(picture))], axis=1)
    return _first(distances, _some_size(rng, len(picture)))


def k_means(rng: Generator, picture: np.ndarray) -> np.ndarray:
    centres = picture[rng.choice(len(picture), rng.integers(2, 5), replace=False)]
    for _ in range(20):
        nearest = np.linalg.norm(picture[:, None] - centres, axis=2).argmin(axis=1)
        centres = np.array([picture[nearest == c].mean(axis=0) for c in np.unique(nearest)])
    return nearest == rng.choice(np.unique(nearest))


def widest_gap(rng: Generator, picture: np.ndarray) -> np.ndarray:
    """The cut through the widest empty strip in any direction."""
    angles = np.linspace(0, np.pi, 36, endpoint=False)
    along = picture @ np.array([np.cos(angles), np.sin(angles)])
    gaps = np.diff(np.sort(along, axis=0), axis=0)[SMALLEST - 1 : 1 - SMALLEST]
    place, direction = np.unravel_index(gaps.argmax(), gaps.shape)
    return _first(along[:, direction], int(place) + SMALLEST)


LASSOS = {"half-plane": half_plane, "blob": blob, "k-means": k_means, "widest gap": widest_gap}


def lassoed(rng: Generator, picture: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """One group for each way of picking, leaving out any too small to be judged."""
    for way, lasso in LASSOS.items():
        members = lasso(rng, picture)
        if min(members.sum(), (~members).sum()) >= SMALLEST:
            yield way, members


def slice_of(rng: Generator, picture: np.ndarray, among: np.ndarray, size: int) -> np.ndarray:
    """The samples of `among` that lie farthest in a random direction."""
    along = picture @ rng.standard_normal(picture.shape[1])
    return _first(np.where(among, along, np.inf), size)


def _some_size(rng: Generator, n: int) -> int:
    return max(SMALLEST, round(n * rng.uniform(0.05, 0.5)))


def _first(values: np.ndarray, size: int) -> np.ndarray:
    return np.argsort(np.argsort(values)) < size
