"""Square matrices from what users have: arrays, SciPy sparse matrices and networkx graphs."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from mrem.checks import Floats, real_array
from mrem.limits import check_memory, check_size

Matrix = Any  # Floats or a sparse.csr_array. SciPy ships no types.
GRAPH_FIX = "If each edge is listed once, pass A + A.T, or an undirected graph."


def is_graph(value: Any) -> bool:
    networkx = sys.modules.get("networkx")  # Whoever has a graph has imported it.
    return networkx is not None and isinstance(value, networkx.Graph)


def square_matrix(
    name: str, value: Any, nodes: list[Any] | None = None, weight: str | None = "weight"
) -> Matrix:
    """A finite float64 copy, which is sparse unless `value` is dense. A graph's rows follow `nodes`."""
    if is_graph(value):
        value = _adjacency(name, value, list(value) if nodes is None else nodes, weight)
    if not sparse.issparse(value):
        value = real_array(name, value)
        if value.shape == (0,):
            value = value.reshape(0, 0)
    if value.ndim != 2 or value.shape[0] != value.shape[1]:
        raise ValueError(f"{name} has shape {value.shape}; it must be a square matrix.")
    if isinstance(value, np.ndarray):
        return value
    check_size(value.shape[0], 1)
    if value.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, but it holds {value.dtype}.")
    check_memory(80 * value.nnz, f"{name}, with its working copies,")
    entries = value.tocoo()
    matrix = from_entries(entries.row, entries.col, entries.data, value.shape[0])
    if not np.isfinite(matrix.data).all():
        i, j = (axis[~np.isfinite(matrix.data)][0] for axis in matrix.nonzero())
        raise ValueError(f"{name}[{i}, {j}] is {matrix[i, j]}; use finite numbers.")
    return matrix


def _adjacency(name: str, graph: Any, nodes: list[Any], weight: str | None) -> sparse.coo_array:
    """Parallel edges add. This takes a third of the time of networkx's own conversion."""
    index = dict(zip(nodes, range(len(nodes)), strict=True))
    edges = ((index[u], index[v], w) for u, v, w in graph.edges(data=weight, default=1))
    try:
        table = np.fromiter(edges, [("row", "i4"), ("column", "i4"), ("weight", "f8")])
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} has an edge whose 'weight' is not a real number: {error}") from None
    back = table[(table["row"] != table["column"]) & (not graph.is_directed())]
    places = np.append(table["row"], back["column"]), np.append(table["column"], back["row"])
    return sparse.coo_array((np.append(table["weight"], back["weight"]), places), shape=(len(nodes),) * 2)


def from_entries(rows: Any, columns: Any, values: Any, n: int) -> sparse.csr_array:
    """A sorted n×n matrix in which repeated entries add. They add in float64, so no narrow type overflows."""
    places = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    matrix = sparse.coo_array((np.asarray(values, np.float64), places), shape=(n, n)).tocsr()
    matrix.eliminate_zeros()
    return matrix


def pop_diagonal(matrix: Matrix) -> Floats:
    """Take the diagonal out of a matrix, in place."""
    diagonal = matrix.diagonal().copy()
    if isinstance(matrix, np.ndarray):
        np.fill_diagonal(matrix, 0)
    elif diagonal.any():
        matrix.data[matrix.indices == np.repeat(np.arange(len(diagonal)), np.diff(matrix.indptr))] = 0
        matrix.eliminate_zeros()
    return diagonal


def first_asymmetry(matrix: Matrix) -> tuple[int, int] | None:
    """The first place where a matrix differs from its transpose."""
    rows, columns = (matrix != matrix.T).nonzero()
    return (int(rows[0]), int(columns[0])) if len(rows) else None


def symmetric(name: str, matrix: Matrix, labels: Sequence[Any], fix: str = GRAPH_FIX) -> Matrix:
    """A matrix that is symmetric up to rounding, made exactly so."""
    if first_asymmetry(matrix) is None:
        return matrix
    half = matrix / 2
    rows, columns = (abs(half - half.T) > 1e-9 * abs(half)).nonzero()
    if len(rows):
        i, j = rows[0], columns[0]
        raise ValueError(
            f"{name} is not symmetric: from {labels[i]!r} to {labels[j]!r} it is {matrix[i, j]}, "
            f"and back it is {matrix[j, i]}. {fix}"
        )
    return plus_transpose(half)


def plus_transpose(matrix: Matrix) -> Matrix:
    with np.errstate(over="ignore"):  # A form refuses what overflows.
        return matrix + matrix.T
