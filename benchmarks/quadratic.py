"""Two-state instances, read and scored without mrem's code."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import networkx as nx
import numpy as np
from scipy import sparse

import mrem
from benchmarks import data


@dataclass
class Instance:
    """A max-cut (`upper` holds each edge once) or a QUBO to minimise. `cost` is least at the best."""

    name: str
    upper: sparse.csr_array
    is_cut: bool
    least: float = -np.inf  # The best known cost.

    def cost(self, bits: np.ndarray) -> float:
        entries, bits = self.upper.tocoo(), np.asarray(bits)
        first, second = bits[entries.row], bits[entries.col]
        return float(-entries.data @ (first != second) if self.is_cut else entries.data @ (first * second))

    def shown(self, cost: float) -> str:
        return f"{-cost if self.is_cut else cost:.7g}"

    def problem(self, k: int = 2):
        """A new problem, so that each `solve` pays for its own preparation."""
        matrix = self.upper + self.upper.T if self.is_cut else self.upper
        if self.upper.nnz > 0.2 * matrix.shape[0] ** 2:
            matrix = matrix.toarray()
        return mrem.problems.MaxCut(matrix, k) if self.is_cut else mrem.problems.Qubo(matrix)


def upper_triangle(rows, columns, values, n: int) -> sparse.csr_array:
    places = np.minimum(rows, columns).astype(int), np.maximum(rows, columns).astype(int)
    return sparse.csr_array((np.asarray(values, float), places), shape=(n, n))


def edge_file(path: Path) -> sparse.csr_array:
    n, (i, j, w) = int(path.read_text().split()[0]), np.loadtxt(path, skiprows=1).T
    return upper_triangle(i - 1, j - 1, w, n)


def gset(table: str = "best_known.csv") -> Iterator[Instance]:
    for path, record in data.records("gset", table).items():
        yield Instance(path.stem, edge_file(path), True, -record)


def qubo_files() -> Iterator[Instance]:
    """Each instance once: the files that repeat one in another format are left out."""
    for path, record in data.records("qubo").items():
        if path.suffix == ".sparse":
            upper = edge_file(path)
            yield Instance(path.stem, upper + sparse.triu(upper, 1), False, record)
        elif path.stem in ("bqp500_3", "bqp1000_1"):
            i, j, q = np.loadtxt(path, comments=("c", "p")).T
            yield Instance(path.stem, upper_triangle(i, j, -q, int(max(j)) + 1), False, -record)


def generated(seed: int) -> Iterator[Instance]:
    rng = np.random.default_rng(seed)

    def normal(count):
        return rng.normal(size=count)

    def weighted(name, graph, draw, is_cut=True):
        n = len(graph)
        i, j = np.array(nx.convert_node_labels_to_integers(graph).edges).T
        upper = upper_triangle(i, j, draw(len(i)), n)
        return Instance(name, upper if is_cut else upper + sparse.diags_array(draw(n)), is_cut)

    def full(name, matrix, is_cut=True):
        return Instance(name, sparse.csr_array(np.triu(matrix, int(is_cut))), is_cut)

    yield weighted("normal, degree 10", nx.gnm_random_graph(5000, 25000, seed), normal)
    yield weighted("normal, 3-D grid", nx.grid_graph([16, 16, 16], periodic=True), normal)
    yield weighted("uniform, degree 40", nx.gnm_random_graph(2000, 40000, seed), rng.random)
    yield weighted("normal QUBO, degree 20", nx.gnm_random_graph(4000, 40000, seed), normal, False)
    yield full("dense ±1", rng.choice([-1, 1], (1000, 1000)))
    yield full("dense normal", normal((1500, 1500)))
    yield full("dense uniform", rng.random((700, 700)))
    yield full("dense normal QUBO", normal((1500, 1500)), False)
    yield weighted("Cauchy, degree 10", nx.gnm_random_graph(4000, 20000, seed), rng.standard_cauchy)
    yield weighted(
        "log-normal, degree 30", nx.gnm_random_graph(2000, 30000, seed), lambda m: np.exp(2 * normal(m))
    )
    yield full("dense Cauchy", rng.standard_cauchy((600, 600)))
    yield weighted("hubs, unit", nx.barabasi_albert_graph(8000, 5, seed), np.ones)
    yield weighted("hubs, normal", nx.barabasi_albert_graph(5000, 8, seed), normal)
    yield weighted("hubs, clustered QUBO", nx.powerlaw_cluster_graph(6000, 6, 0.5, seed), normal, False)
