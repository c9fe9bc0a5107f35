"""From the two ways to state a network, (W, G) and cost tables, to the terms that kernels read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from mrem.checks import MAX_CELLS, Codes, Floats, check_shape, check_size, real_array
from mrem.network.matrices import Matrix, first_asymmetry, plus_transpose, pop_diagonal
from mrem.network.names import Names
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
        pairs = replace(oneway, pool=Pool.of([plus_transpose(similarity / -2)], [0]))
    elif even_similarity:
        pairs = Pairs.of(plus_transpose(weights / 2), -similarity)
    else:
        transpose = weights.T if isinstance(weights, np.ndarray) else sparse.csr_array(weights.T)
        pairs = Pairs.of(weights / 2, -similarity.T) + Pairs.of(transpose / 2, -similarity)
        pairs = replace(pairs, pool=Pool.of([-similarity.T, -similarity], [1, 0]))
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


def from_cells(starts: Any, lengths: Any, cases: Any, costs: Floats) -> Terms:
    """The terms of costs on pairs of cases, which number the states of all neurons in one sequence."""
    n, cases = len(starts), np.sort(cases, axis=0)
    ends = np.repeat(np.arange(n), lengths)[cases]
    keys, pair_of = np.unique(ends[0] * n + ends[1], return_inverse=True)
    neurons, (a, b) = np.array(np.divmod(keys, max(n, 1)), np.int32), cases - starts[ends]
    if not len(keys):
        return from_tables({}, Names("neurons", range(n)), lengths, int(lengths.max(initial=1)))
    heights, widths = lengths[neurons]
    offsets, total = np.cumsum(heights * widths) - heights * widths, int(heights @ widths)
    if 2 * total > MAX_CELLS:
        raise ValueError(f"The tables have {total:,} entries, which is past the limit of {MAX_CELLS // 2:,}.")
    cells = offsets[pair_of] + [a * widths[pair_of] + b, total + b * heights[pair_of] + a]
    index = np.arange(2 * len(keys), dtype=np.int32)  # Each pair's table, and then their transposes.
    shapes = np.append(heights, widths), np.append(widths, heights)
    layout = np.column_stack([np.append(offsets, offsets + total), *shapes, np.roll(index, len(keys))])
    pool = Pool(
        np.bincount(cells.ravel(), np.tile(costs, 2), 2 * total).astype(np.float64, copy=False), layout
    )
    return Terms(
        Pairs.from_entries(neurons[::-1].ravel(), neurons.ravel(), np.ones(len(index)), index, pool, n)
    )


def pad_unary(unary: Any, k: int | None) -> tuple[Floats, Codes]:
    """Each neuron's costs, padded with inf to n×k, and how many it had."""
    if isinstance(unary, Mapping):
        raise TypeError("unary is a mapping; pass a list of cost lists, and the names as neurons=.")
    try:
        lengths = np.array([len(costs) for costs in unary], np.int32)
    except TypeError:
        raise TypeError(
            "unary must hold a list of costs for each neuron, such as [[0, 1], [2, 0]]."
        ) from None
    longest = int(lengths.max(initial=1))
    if k is not None and longest > k:
        raise ValueError(f"unary[{lengths.argmax()}] has {longest} costs, but states has only {k} names.")
    check_size(len(lengths), k or longest)
    padded = np.full((len(lengths), k or longest), np.inf)
    if isinstance(unary, np.ndarray) and unary.ndim == 2:
        padded[:, : unary.shape[1]] = real_array("unary", unary, allow_inf=True)
        return padded, lengths
    for i, costs in enumerate(unary):
        row = real_array(f"unary[{i}]", costs, allow_inf=True)
        check_shape(f"unary[{i}]", row, (len(costs),), "a flat list of costs")
        padded[i, : len(row)] = row
    return padded, lengths


def from_tables(tables: Mapping[Any, Any], neurons: Names, lengths: Codes, k: int) -> Terms:
    """The terms of Σ T_ij[s_i, s_j]. Equal tables are stored once."""
    if not isinstance(tables, Mapping):
        raise TypeError("tables must be a mapping from a pair of neurons to their costs: {(i, j): costs}.")
    pool = _TablePool()
    entries, sizes = [], lengths.tolist()
    for key, costs in tables.items():
        i, j = _ends(key, neurons)
        index = pool.index(key, costs)
        if pool.tables[index].shape != (sizes[i], sizes[j]):
            shape = (sizes[i], sizes[j])
            check_shape(f"tables[{key!r}]", pool.tables[index], shape, "the lengths of its unary costs")
        entries += [(j, i, index), (i, j, pool.mirrors[index])]
    rows, columns, table_of = np.array(entries, np.int32).reshape(-1, 3).T
    stored = Pool.of(pool.tables or [np.zeros((k, k))], pool.mirrors or [0])
    pairs = Pairs.from_entries(rows, columns, np.ones(len(rows)), table_of, stored, len(neurons))
    return Terms(
        pairs, own=np.where(np.arange(k) < lengths[:, None], 0, np.inf) if (lengths < k).any() else 0.0
    )


def _ends(key: Any, neurons: Names) -> tuple[int, int]:
    if not isinstance(key, tuple) or len(key) != 2:
        raise ValueError(f"tables has the key {key!r}; each key must be a pair of neurons.")
    i, j = neurons.code(key[0]), neurons.code(key[1])
    if min(i, j) < 0:
        raise ValueError(f"tables[{key!r}] names neuron {key[i >= 0]!r}, which is not among {neurons}.")
    if i == j:
        raise ValueError(f"tables[{key!r}] joins a neuron to itself; add its diagonal to unary instead.")
    return i, j


class _TablePool:
    """Collects distinct tables, each with its transpose."""

    def __init__(self) -> None:
        self.tables: list[Floats] = []
        self.mirrors: list[int] = []
        self.by_value: dict[tuple[tuple[int, ...], bytes], int] = {}
        self.by_identity: dict[int, tuple[int, Any]] = {}  # Holds the object, so that its id stays its own.

    def index(self, key: Any, costs: Any) -> int:
        if id(costs) not in self.by_identity:
            table = real_array(f"tables[{key!r}]", costs, allow_inf=True)
            index, mirror = self._add(table), self._add(table.T)
            self.mirrors[index], self.mirrors[mirror] = mirror, index
            self.by_identity[id(costs)] = index, costs
        return self.by_identity[id(costs)][0]

    def _add(self, table: Floats) -> int:
        index = self.by_value.setdefault((table.shape, table.tobytes()), len(self.tables))
        if index == len(self.tables):
            self.tables.append(table)
            self.mirrors.append(index)
        return index
