"""Each published score for one gene at a time, with loops and full matrices, as it is written."""

import numpy as np
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score
from sklearn.neighbors import kneighbors_graph


def laplacian(W):
    return np.diag(W.sum(axis=1)) - W


def variance(f, d):
    centre = sum(d * f) / sum(d)
    return sum(d[i] * (f[i] - centre) ** 2 for i in range(len(f)))


def graphs(Z, labels, k, gamma):
    A = kneighbors_graph(Z, k).toarray()
    A = np.maximum(A, A.T)
    within, between, different = np.zeros((3, *A.shape))
    for i, a in enumerate(labels):
        for j, b in enumerate(labels):
            if i == j:
                continue
            if a is None or b is None:
                within[i, j] = A[i, j]
            elif a == b:
                within[i, j] = gamma
            else:
                between[i, j], different[i, j] = A[i, j], 1
    return A, within, between, different


def nmi(f, labels):
    known = [label is not None for label in labels]
    level = sum(f > cut for cut in np.quantile(f, [1 / 3, 2 / 3]))[known]
    classes = [label for label in labels if label is not None]
    spreads = [entropy(np.unique(x, return_counts=True)[1]) for x in (level, classes)]
    return mutual_info_score(level, classes) / max(spreads)


def literal_scores(X, method, labels, lam=0.6, k=5, gamma=100):
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    A, within, between, different = graphs(Z, labels, k, gamma)
    members = [np.asarray(labels) == name for name in sorted(set(labels) - {None})]

    def t(f):
        a, b = f[members[0]], f[members[1]]
        return abs(a.mean() - b.mean()) / np.sqrt(a.var() / len(a) + b.var() / len(b))

    def fisher(f):
        groups = [f[rows] for rows in members]
        centre = np.concatenate(groups).mean()
        apart = sum(len(g) * (g.mean() - centre) ** 2 for g in groups)
        return apart / sum(len(g) * g.var() for g in groups)

    def semimm(f):
        S = within - between
        margin = f @ laplacian(S) @ f / variance(f, S.sum(axis=1).clip(0))
        return lam * margin + (1 - lam) * (1 - nmi(f, labels))

    score = {
        "t": t,
        "fisher": fisher,
        "laplacian": lambda f: f @ laplacian(A) @ f / variance(f, A.sum(axis=1)),
        "lsdf": lambda f: (f @ laplacian(different) @ f) / (f @ laplacian(within) @ f),
        "semimm": semimm,
    }[method]
    return np.array([score(f) for f in Z.T])
