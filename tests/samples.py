"""Networks for the tests."""

import numpy as np
from hypothesis import strategies as st
from oracle import Model
from scipy import sparse

import mrem

WORKED = Model(
    np.array([[2, -1, 3, 0], [4, 0, -2, 1], [-3, 1, -1, 2], [0, 5, 1, 3]]),
    np.array([[2, -1, 0], [1, 3, -2], [0, 4, 1]]),
    np.array([[0, 1, -1], [2, 0, 1], [-1, 0, 3], [1, -2, 0]]),
)

seeds = st.integers(0, 2**32)


def network(model, as_sparse=False, **options):
    return mrem.Network(sparse.coo_array(model.W) if as_sparse else model.W, model.G, model.T, **options)


@st.composite
def models(draw, n=None, k=None):
    """Small integers, so that the oracle is exact and ties are common."""
    rng = np.random.default_rng(draw(seeds))
    n, k = n or draw(st.integers(1, 7)), k or draw(st.integers(1, 4))
    W = rng.integers(-3, 4, (n, n)) * (rng.random((n, n)) < draw(st.sampled_from([0.3, 1])))
    G = rng.integers(-2, 3, (k, k))
    G = draw(st.sampled_from([G, G + G.T, np.eye(k), 3 * np.eye(k) - 1]))
    T = rng.integers(-3, 4, (n, k)) * float(draw(st.booleans()))
    if draw(st.booleans()):
        forbidden = rng.random((n, k)) < 0.3
        forbidden[np.arange(n), rng.integers(k, size=n)] = False
        T[forbidden] = np.inf
    return Model(W + W.T if draw(st.booleans()) else W, G, T)


def permitted_state(model, seed):
    rng = np.random.default_rng(seed)
    return [int(rng.choice(np.flatnonzero(np.isfinite(row)))) for row in model.T]


def random_tables(rng, lengths, density, forbidden=0.0):
    unary = [rng.integers(0, 9, length).astype(float) for length in lengths]
    tables = {}
    for i, j in np.argwhere(rng.random((len(lengths), len(lengths))) < density).tolist():
        if i != j:
            shape = lengths[i], lengths[j]
            tables[i, j] = np.where(rng.random(shape) < forbidden, np.inf, rng.integers(-9, 10, shape))
    return unary, tables


def random_graph(n, degree, seed=0, draw=lambda rng, count: rng.choice([-1.0, 1.0], count)):
    rng = np.random.default_rng(seed)
    count = n * degree // 2
    half = sparse.triu(sparse.coo_array((draw(rng, count), rng.integers(n, size=(2, count))), (n, n)), 1)
    return sparse.csr_array(half + half.T)
