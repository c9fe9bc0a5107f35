"""The terms that kernels read, and how they follow from weights and a similarity."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mrem.checks import Floats
from mrem.network.matrices import Matrix, first_asymmetry, plus_transpose, pop_diagonal
from mrem.network.pairs import Pairs, Pool


@dataclass(frozen=True, eq=False)
class Terms:
    """All of a network's energy but its thresholds."""

    pairs: Pairs
    oneway: Pairs | None = None  # What the simplified rule reads, where that is not `pairs`.
    own: Floats | float = 0.0  # n×k costs: the diagonal's share, and inf past the end of a neuron's tables.

    def __add__(self, other: "Terms") -> "Terms":
        oneway = None
        if self.oneway or other.oneway:
            oneway = (self.oneway or self.pairs) + (other.oneway or other.pairs)
        return Terms(self.pairs + other.pairs, oneway, self.own + other.own)


def from_similarity(weights: Matrix, similarity: Floats) -> Terms:
    """The terms of −½ Σ_ij W[i,j]·G[s_i,s_j]. They take over the memory of `weights`."""
    diagonal = pop_diagonal(weights)
    with np.errstate(over="ignore"):
        own = np.outer(diagonal, similarity.diagonal() / -2) if diagonal.any() else 0.0
    if np.isinf(own).any():
        raise ValueError("The diagonal of weights times that of similarity overflows; scale them down.")
    oneway = Pairs.of(weights, -similarity.T)
    even_weights, even_similarity = first_asymmetry(weights) is None, first_asymmetry(similarity) is None
    if even_weights and even_similarity:
        return Terms(oneway, None, own)
    if even_weights:
        pairs = oneway.with_pool(Pool.of([plus_transpose(similarity / -2)], [0]))
    elif even_similarity:
        pairs = Pairs.of(plus_transpose(weights / 2), -similarity)
    else:
        transpose = weights.T if isinstance(weights, np.ndarray) else sparse.csr_array(weights.T)
        pairs = Pairs.of(weights / 2, -similarity.T) + Pairs.of(transpose / 2, -similarity)
        pairs = pairs.with_pool(Pool.of([-similarity.T, -similarity], [1, 0]))
    return Terms(pairs, oneway, own)


def from_blocks(blocks: Floats) -> Terms:
    """The terms of Σ_{i<j} blocks[i, s_i, j, s_j], with a table for each ordered pair."""
    n, k = blocks.shape[:2]
    upper = blocks * np.tri(n, k=-1).T[:, None, :, None]
    tables = upper.transpose(2, 0, 1, 3) + upper.transpose(0, 2, 3, 1)  # [i, j, s_j, s_i]
    index = np.arange(n * n, dtype=np.int32).reshape(n, n)
    layout = np.stack(np.broadcast_arrays(index * np.int64(k * k), k, k, index.T), axis=-1, dtype=np.int64)
    rows, columns = np.array((~np.eye(n, dtype=bool)).nonzero(), np.int32)
    pool = Pool(tables.ravel(), layout.reshape(-1, 4))
    return Terms(Pairs.from_entries(rows, columns, np.ones(len(rows)), index[rows, columns], pool, n))
