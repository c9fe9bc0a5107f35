"""Graphs in the Gset, DIMACS and Matrix Market formats."""

import numpy as np
from scipy import sparse

from mrem.checks import Codes, Floats
from mrem.io.numbers import Table
from mrem.io.text import Line, PathLike, Source, find_header
from mrem.network.matrices import first_asymmetry, from_entries

HEADERS = "'nodes edges' (Gset), 'p edge nodes edges' (DIMACS) or '%%MatrixMarket'"


def read_graph(path: PathLike) -> sparse.csr_array:
    """Read a graph as a symmetric sparse adjacency matrix. Node 1 of the file is row 0.

    The format follows from the content. Repeated Gset edges add; a repeated DIMACS edge counts once.

    Examples
    --------
    >>> _ = Path("path.col").write_text("p edge 3 2\\ne 1 2\\ne 2 3\\n")
    >>> read_graph("path.col").toarray()
    array([[0., 1., 0.],
           [1., 0., 1.],
           [0., 1., 0.]])
    """
    source = Source(path)
    header = find_header(source, HEADERS)
    for banner in source.raw[:10_000].lower().replace(",", " ").splitlines()[: header.number]:
        if "%matrixmarket" in banner:
            return _matrix_market(header, banner.split()[1:])
    if header.words[0] == "p":
        return _dimacs(source)
    n, count = header.counts("nodes edges")
    table = Table(source, header, "node node weight", (2, 3))
    table.check_count(count, "edges")
    return _both_ways(*_ends(table, n), table.weights(), n)


def _ends(table: Table, n: int) -> tuple[Codes, Codes]:
    return table.indices(0, 1, n, "node"), table.indices(1, 1, n, "node")


def _both_ways(heads: Codes, tails: Codes, weights: Floats, n: int) -> sparse.csr_array:
    half = from_entries(np.minimum(heads, tails), np.maximum(heads, tails), weights, n)
    return sparse.csr_array(half + (sparse.triu(half, 1) if (heads == tails).any() else half).T)


def _dimacs(source: Source) -> sparse.csr_array:
    """Lines that start with n, d, v or x describe the nodes, which no edge needs."""
    source.text = source.text.replace("\ne ", "\n  ")  # The usual form of what the next line removes.
    source.blank_out(r"(?:e\b|c.*|[ndvx][ \t].*)")
    header = find_header(source, HEADERS)
    if header.words[1:2] not in (["edge"], ["edges"], ["col"]):
        header.fail(f"this is not a graph; the data must start with {HEADERS}")
    n, count = header.counts("p edge nodes edges", skip=2)
    table = Table(source, header, "e node node", (3, 2))
    (heads, tails), weights = _ends(table, n), table.weights()
    keys = np.minimum(heads, tails).astype(np.int64) * n + np.maximum(heads, tails)
    if np.diff(np.sort(keys)).all():
        first = inverse = np.arange(len(keys))
    else:
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    if count not in (len(first), 2 * len(first)):  # Files differ on whether an edge counts both ways.
        table.check_count(count, "edges")
    table.check(weights == weights[first][inverse], "this edge came before with another weight; list it once")
    return _both_ways(heads[first], tails[first], weights[first], n)


def _matrix_market(header: Line, banner: list[str]) -> sparse.csr_array:
    """SciPy's reader names no line for most faults, and trusts the header's sizes."""
    source = header.source
    layout, field, symmetry = [*banner[1:4], "", "", ""][:3]
    if (
        layout not in ("coordinate", "array")
        or field not in ("real", "double", "integer", "pattern")
        or symmetry not in ("general", "symmetric")
    ):
        source.fail(1, f"a '{' '.join(banner)}' is no graph; it must be real, and general or symmetric")
    n, columns, *count = header.counts("rows columns entries" if layout == "coordinate" else "rows columns")
    if n != columns:
        header.fail(f"the matrix is {n}×{columns}; an adjacency matrix is square")
    if layout == "coordinate":
        table = Table(source, header, "row column value", (2,) if field == "pattern" else (3,))
        table.check_count(count[0], "entries")
        (heads, tails), weights = _ends(table, n), table.weights()
    else:
        table = Table(source, header, "value", (1,))
        table.check_count(n * n if symmetry == "general" else n * (n + 1) // 2, "entries")
        places = np.divmod(np.arange(n * n), max(n, 1)) if symmetry == "general" else np.triu_indices(n)
        heads, tails, weights = places[1].astype(np.int32), places[0].astype(np.int32), table.values[:, 0]
    if symmetry == "symmetric":
        check_one_triangle(table, heads, tails, n)
        return _both_ways(heads, tails, weights, n)
    matrix = from_entries(heads, tails, weights, n)
    if place := first_asymmetry(matrix):
        i, j = place
        table.check(
            ((heads != i) | (tails != j)) & ((heads != j) | (tails != i)),
            f"entries ({i + 1}, {j + 1}) and ({j + 1}, {i + 1}) differ; if each edge is listed once, "
            "write 'symmetric' in the first line",
        )
    return matrix


def check_one_triangle(table: Table, heads: Codes, tails: Codes, n: int) -> None:
    """Refuse a pair that is listed both ways round, in a format where each entry stands for both."""
    if (heads < tails).any() and (heads > tails).any():
        keys, mirrors = heads.astype(np.int64) * n + tails, tails.astype(np.int64) * n + heads
        table.check(
            (heads == tails) | ~np.isin(keys, mirrors),
            "this pair is also listed the other way round, but each entry stands for both; list it once",
        )
